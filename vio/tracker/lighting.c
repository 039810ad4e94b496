#include "vio/tracker/lighting.h"

enum {
    DIRECTIONS = 8, /* Of stripes, over half a turn. */
    MIN_STRIPED_TILES = 3,
    MIN_RELIT_FEATURES = 5,
};

static const float MIN_GRAIN = 0.45f;
static const float MIN_GRAIN_UNCOMPARED = 0.7f;
static const float MIN_RISE = 0.35f;
static const float MIN_STRIPED_SHARE = 0.03f;
static const float MIN_STRIPED_SHARE_UNCOMPARED = 0.5f;
/* How far parallax may move a part of the scene, in focal lengths. */
static const double MAX_PARALLAX_PER_S = 1.0;

static const float MIN_RELIGHTING = 1.3f;
static const float MIN_RELIT_SHARE = 0.05f;

typedef struct {
    const FrameLayout *layout;
    const Tile *earlier;
    const TrackingLens *lens;
    Mat3d earlier_from_later;
    float reach_px;
} Comparison;

/* The most grain along `direction` that the earlier frame had near the same part of the scene. Infinite if
 * that was out of its view. */
static float earlier_grain(const Comparison *with, int32_t level, Vec2 pixel, Vec2 direction) {
    const Vec2 ray = tracking_lens_unproject(with->lens, pixel);
    const Vec2 was =
        tracking_lens_project(with->lens, mat3d_apply(with->earlier_from_later, vec3d(ray.x, ray.y, 1.0)));
    if (!(was.x >= 0.0f && was.y >= 0.0f && was.x < (float)with->layout->width &&
          was.y < (float)with->layout->height)) {
        return INFINITY;
    }
    /* The camera's roll turns the grain by twice its angle. */
    const Vec3d *rows = with->earlier_from_later.rows;
    const float roll = 2.0f * (float)atan2(rows[1].x - rows[0].y, rows[0].x + rows[1].y);
    const Vec2 rolled = mat2_apply((Mat2){cosf(roll), -sinf(roll), sinf(roll), cosf(roll)}, direction);

    const TileGrid *grid = &with->layout->grids[level];
    const float side = (float)frame_tile_side(with->layout, level);
    const float reach = 0.3f * side + with->reach_px;
    const int left = MIN((int)(MAX(was.x - reach, 0.0f) / side), grid->columns - 1);
    const int top = MIN((int)(MAX(was.y - reach, 0.0f) / side), grid->rows - 1);
    float most = 0.0f;
    for (int row = top; row <= MIN((int)((was.y + reach) / side), grid->rows - 1); row++) {
        for (int column = left; column <= MIN((int)((was.x + reach) / side), grid->columns - 1); column++) {
            const Vec2 grain = with->earlier[grid->first + row * grid->columns + column].grain;
            most = MAX(most, grain.x * rolled.x + grain.y * rolled.y);
        }
    }
    return most;
}

/* The most tiles of a level whose stripes are new and run about the same way. */
static uint32_t count_new_stripes(const Comparison *with, const Tile *later, int32_t level) {
    const TileGrid *grid = &with->layout->grids[level];
    const float side = (float)frame_tile_side(with->layout, level);
    uint32_t by_direction[DIRECTIONS] = {0};
    for (int row = 0; row < grid->rows; row++) {
        for (int column = 0; column < grid->columns; column++) {
            const Vec2 grain = later[grid->first + row * grid->columns + column].grain;
            const float strength = sqrtf(vec2_length_squared(grain));
            if (strength < (with->earlier ? MIN_GRAIN : MIN_GRAIN_UNCOMPARED)) {
                continue;
            }
            const Vec2 centre = vec2(((float)column + 0.5f) * side, ((float)row + 0.5f) * side);
            const Vec2 direction = vec2(grain.x / strength, grain.y / strength);
            if (!with->earlier || strength - earlier_grain(with, level, centre, direction) > MIN_RISE) {
                by_direction[(int)((atan2_turns(grain.y, grain.x) + 1.0f) * DIRECTIONS) % DIRECTIONS]++;
            }
        }
    }
    uint32_t most = 0;
    for (int i = 0; i < DIRECTIONS; i++) {
        most = MAX(most, by_direction[i] + by_direction[(i + 1) % DIRECTIONS]);
    }
    return most;
}

float lighting_new_stripes(const FrameLayout *layout, const Tile *earlier, const Tile *later,
                           const TrackingLens *lens, const CameraStep *step) {
    const Comparison with = {layout, earlier, lens, mat3d_transpose(step->later_from_earlier),
                             (float)(MAX_PARALLAX_PER_S * MIN(step->seconds, 0.2) * lens->fx)};
    const float min_share = earlier ? MIN_STRIPED_SHARE : MIN_STRIPED_SHARE_UNCOMPARED;
    float most = 0.0f;
    for (int32_t level = 0; level < STRIPE_LEVELS; level++) {
        const TileGrid *grid = &layout->grids[level];
        const uint32_t striped = count_new_stripes(&with, later, level);
        if (striped >= MIN_STRIPED_TILES) {
            most = MAX(most, (float)striped / (float)(grid->columns * grid->rows));
        }
    }
    return most >= min_share ? most : 0.0f;
}

float lighting_grain(const FrameLayout *layout, const Tile *tiles) {
    float most = 0.0f;
    for (int32_t level = 0; level < STRIPE_LEVELS; level++) {
        const TileGrid *grid = &layout->grids[level];
        Vec2 sum = {0};
        for (int32_t i = 0; i < grid->columns * grid->rows; i++) {
            sum = vec2_add(sum, tiles[grid->first + i].grain);
        }
        most = MAX(most, sqrtf(vec2_length_squared(sum)) / (float)(grid->columns * grid->rows));
    }
    return most;
}

/* Light scales a patch's mean and its contrast alike, whereas blur and clipping change mostly one of them. */
bool lighting_is_uneven(const KltResult *results, uint32_t count) {
    float log_gain = 0.0f;
    float log_brightening = 0.0f;
    uint32_t found = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (results[i].is_found) {
            log_gain += logf(results[i].gain);
            log_brightening += logf(results[i].brightening);
            found++;
        }
    }
    const float gain = expf(log_gain / (float)MAX(found, 1));
    const float brightening = expf(log_brightening / (float)MAX(found, 1));
    uint32_t relit = 0;
    for (uint32_t i = 0; i < count; i++) {
        const float of_contrast = results[i].gain / gain;
        const float of_mean = results[i].brightening / brightening;
        relit += results[i].is_found && (MIN(of_contrast, of_mean) > MIN_RELIGHTING ||
                                         MAX(of_contrast, of_mean) < 1.0f / MIN_RELIGHTING);
    }
    return relit >= MIN_RELIT_FEATURES && (float)relit >= MIN_RELIT_SHARE * (float)found;
}
