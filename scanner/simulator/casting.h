/* A part for scanning from all sides: a closed casting without symmetry, 150 mm long, with flats, bosses and
 * hollows. */
#pragma once

#include "pointcloud/cloud.h"

/* A closed, manifold mesh in millimetres, with its faces outwards. `cpu` is the CPU device. */
bool casting_create(Cloud *mesh, Device *cpu, Error *error);
