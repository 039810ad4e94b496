/* The triangles of marching cubes, for each way that a cube's corners can lie inside. */
#pragma once

#include <stdint.h>

enum {
    CUBE_CASES = 256,
    MAX_CUBE_TRIANGLES = 5,
};

/* An edge is 8 times its axis plus its lower corner. Triangles face away from the inside. */
typedef struct {
    uint8_t count;
    uint8_t edges[3 * MAX_CUBE_TRIANGLES];
} CubeCase;

/* By a mask of the corners inside. Neighbouring cubes agree along their face, and no triangles cross. */
void cube_cases_build(CubeCase cases[CUBE_CASES]);
