#include "scanner/simulator/motion/wallpaper.h"

#include "base/random.h"

#include <stdlib.h>

enum {
    SIDE = 1024, /* The pattern repeats after so many texels. */
    LEVELS = 8,  /* Each is half the size of the one before. */
    STRIDE = SIDE + 1,
    PATCHES = 20000,
};

/* A level's value, and that of the next coarser level there: a pixel blends the two with half the loads. */
typedef struct {
    uint8_t fine, coarse;
} Texel;

/* The levels lie one below the other, each with its first row and column repeated after its last. */
struct Wallpaper {
    Texel texels[(2 * SIDE + LEVELS) * STRIDE];
    uint8_t plain[2][SIDE * SIDE]; /* Two levels, while they are made. */
};

static void scatter_patches(uint8_t *plain) {
    Random random = {7};
    memset(plain, 128, SIDE * SIDE);
    for (int patch = 0; patch < PATCHES; patch++) {
        /* Each octave of size covers the same area. They are translucent, so that small ones hide no large
         * one. */
        const double size = 560.0 / sqrt(patch + 8.0);
        const uint32_t width = 2 + (uint32_t)(size * (0.5 + 1.5 * random_uniform(&random)));
        const uint32_t height = 2 + (uint32_t)(size * (0.5 + 1.5 * random_uniform(&random)));
        const uint32_t left = random_below(&random, SIDE);
        const uint32_t top = random_below(&random, SIDE);
        const uint32_t slant = random_below(&random, 3); /* Left, upright or right. */
        const int change = (int)(15 + random_below(&random, 30)) * (patch % 2 * 2 - 1);
        for (uint32_t y = 0; y < height; y++) {
            const uint32_t start = SIDE + left + y * slant / 2 - y / 2;
            for (uint32_t x = 0; x < width; x++) {
                uint8_t *texel = &plain[(top + y) % SIDE * SIDE + (start + x) % SIDE];
                *texel = (uint8_t)CLAMP(*texel + change, 10, 255);
            }
        }
    }
}

/* Texel x of the half lies on texel 2x of the whole. */
static void halve(const uint8_t *whole, uint32_t side, uint8_t *half) {
    const uint32_t mask = side - 1;
    for (uint32_t y = 0; y < side; y += 2) {
        const uint8_t *rows[] = {whole + ((y - 1) & mask) * side, whole + y * side, whole + (y + 1) * side};
        for (uint32_t x = 0; x < side; x += 2) {
            uint32_t sum = 8;
            for (int i = 0; i < 3; i++) {
                sum += (i == 1 ? 2u : 1u) * (rows[i][(x - 1) & mask] + 2u * rows[i][x] + rows[i][x + 1]);
            }
            *half++ = (uint8_t)(sum / 16);
        }
    }
}

static void interleave(const uint8_t *whole, const uint8_t *half, uint32_t side, Texel *texels) {
    const uint32_t mask = side - 1;
    for (uint32_t y = 0; y <= side; y++) {
        const uint8_t *above = half + (y & mask) / 2 * (side / 2);
        const uint8_t *below = half + ((y + 1) & mask) / 2 * (side / 2);
        for (uint32_t x = 0; x <= side; x++) {
            const uint32_t left = (x & mask) / 2;
            const uint32_t right = ((x + 1) & mask) / 2;
            const int sum = above[left] + above[right] + below[left] + below[right];
            texels[y * STRIDE + x] = (Texel){whole[(y & mask) * side + (x & mask)], (uint8_t)((sum + 2) / 4)};
        }
    }
}

PORTABLE float first_row(float side, float level) {
    return 2.0f * (SIDE - side) + level;
}

Wallpaper *wallpaper_create(void) {
    Wallpaper *wallpaper = malloc(sizeof *wallpaper);
    if (!wallpaper) {
        return NULL;
    }
    scatter_patches(wallpaper->plain[0]);
    for (uint32_t level = 0; level < LEVELS; level++) {
        const uint32_t side = SIDE >> level;
        const uint8_t *whole = wallpaper->plain[level % 2];
        uint8_t *half = wallpaper->plain[1 - level % 2];
        halve(whole, side, half);
        interleave(whole, half, side,
                   wallpaper->texels + (size_t)first_row((float)side, (float)level) * STRIDE);
    }
    return wallpaper;
}

/* Where each ray's four texels lie, and how they are weighed. */
typedef struct {
    int32_t index[RAY_BATCH];
    float right[RAY_BATCH], down[RAY_BATCH], coarse[RAY_BATCH];
    uint32_t above[RAY_BATCH], below[RAY_BATCH]; /* Two texels each. */
} Lookups;

/* From 0 to just under 1, for positive and negative alike. */
PORTABLE float fraction(float value) {
    const float rest = value - (float)(int32_t)value;
    return MIN(rest < 0.0f ? rest + 1.0f : rest, 0x1.fffffep-1f);
}

static void locate(const RoomRays *rays, float texel_m, float spread, Lookups *restrict lookups) {
    const float repeats_per_m = 1.0f / (SIDE * texel_m);
    const float texels_per_m = spread / texel_m;
    const uint32_t mantissa_bits = 23;
    const uint32_t one = float_bits(1.0f);
    for (uint32_t i = 0; i < rays->count; i++) {
        const Vec3 ray = vec3(rays->x[i], rays->y[i], rays->z[i]);
        const Vec3 point = vec3_add(rays->origin, vec3_scale(ray, rays->distance[i]));
        const int32_t axis = rays->axis[i];
        const float facing = fabsf(axis == 0 ? ray.x : axis == 1 ? ray.y : ray.z);
        const float depth = axis == 0 ? point.x : axis == 1 ? point.y : point.z;
        /* At a slant the footprint is long and narrow; this is between its two widths. */
        const float footprint = rays->distance[i] * texels_per_m / sqrtf(MAX(facing, 0.01f));
        const float at_least_one = MAX(footprint, 1.0f);
        const uint32_t bits = float_bits(MIN(at_least_one, (1 << LEVELS) - 1.0f));
        const uint32_t level = (bits - one) >> mantissa_bits;
        const float side = float_from_bits(float_bits(SIDE) - (level << mantissa_bits));
        /* The surface's own place shifts the pattern, so that no two show the same. */
        const float u = side * fraction(((axis == 0 ? point.y : point.x) + 0.7f * depth) * repeats_per_m);
        const float v = side * fraction(((axis == 2 ? point.y : point.z) + 0.4f * depth) * repeats_per_m);
        const float column = (float)(int32_t)u;
        const float row = (float)(int32_t)v;
        lookups->index[i] = (int32_t)((first_row(side, (float)(int32_t)level) + row) * STRIDE + column);
        lookups->right[i] = u - column;
        lookups->down[i] = v - row;
        lookups->coarse[i] = float_from_bits(bits - (level << mantissa_bits)) - 1.0f;
    }
}

PORTABLE float mix(float from, float to, float share) {
    return from + (to - from) * share;
}

PORTABLE float mix_pair(uint32_t pair, float coarse, float right) {
    const float first = mix((float)(int32_t)(pair & 255), (float)(int32_t)(pair >> 8 & 255), coarse);
    const float second = mix((float)(int32_t)(pair >> 16 & 255), (float)(int32_t)(pair >> 24), coarse);
    return mix(first, second, right);
}

void wallpaper_shade(const Wallpaper *wallpaper, float texel_m, float spread, RoomRays *rays) {
    const uint32_t count = rays->count;
    Lookups lookups;
    locate(rays, texel_m, spread, &lookups);
    for (uint32_t i = 0; i < count; i++) {
        memcpy(&lookups.above[i], &wallpaper->texels[lookups.index[i]], sizeof(uint32_t));
        memcpy(&lookups.below[i], &wallpaper->texels[lookups.index[i] + STRIDE], sizeof(uint32_t));
    }
    for (uint32_t i = 0; i < count; i++) {
        const float level =
            mix(mix_pair(lookups.above[i], lookups.coarse[i], lookups.right[i]),
                mix_pair(lookups.below[i], lookups.coarse[i], lookups.right[i]), lookups.down[i]);
        /* The light comes from above, and more from one side. */
        const float light = rays->axis[i] == 0 ? 0.85f : rays->axis[i] == 1 ? 0.7f : 1.0f;
        rays->albedo[i] = level * light * (1.0f / 255.0f);
    }
}
