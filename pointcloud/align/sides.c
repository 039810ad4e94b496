/* Several ways to choose the normals' signs are tried, and judged by how seldom neighbours disagree. */
#include "pointcloud/align/sketch.h"

enum {
    DIRECTIONS = 96
};

/* A simpler explanation stands if its discord is within this of the best. */
static const float DISCORD_MARGIN = 0.004f;
/* Of the radius: less says nothing about which side is out. */
static const float LEAST_BULGE = 0.03f;

typedef struct {
    const Sketch *sketch;
    float agreements[SKETCH_SAMPLES][SKETCH_NEIGHBORS];
    float total;
} Graph;

typedef struct {
    bool flips[SKETCH_SAMPLES];
} Signs;

static void weigh_links(Graph *graph) {
    const Sketch *sketch = graph->sketch;
    for (uint32_t i = 0; i < sketch->count; i++) {
        for (int k = 1; k < SKETCH_NEIGHBORS; k++) {
            const uint32_t j = sketch->neighbors[i][k];
            graph->agreements[i][k] = side_agreement(vec3_sub(sketch->positions[j], sketch->positions[i]),
                                                     sketch->surfels[i].normal, sketch->surfels[j].normal);
            graph->total += fabsf(graph->agreements[i][k]);
        }
    }
}

/* The share of the links' weight that these signs go against. */
static float discord(const Graph *graph, const Signs *signs) {
    static const float relations[] = {1.0f, -1.0f};
    float kept = 0.0f;
    for (uint32_t i = 0; i < graph->sketch->count; i++) {
        float own = 0.0f;
        for (int k = 1; k < SKETCH_NEIGHBORS; k++) {
            own += graph->agreements[i][k] * relations[signs->flips[graph->sketch->neighbors[i][k]]];
        }
        kept += own * relations[signs->flips[i]];
    }
    return 0.5f * (1.0f - kept / graph->total);
}

/* Leaves in flips[i] whether i is turned against the root. */
static uint32_t root_of(uint32_t *parents, bool *flips, uint32_t i) {
    while (parents[parents[i]] != parents[i]) {
        flips[i] ^= flips[parents[i]];
        parents[i] = parents[parents[i]];
    }
    return parents[i];
}

/* Along the surest links first (Hoppe and others, 1992). Each separate piece then faces away from `middle`.
 */
static void propagate(const Graph *graph, Vec3 middle, Signs *signs) {
    static const float thresholds[] = {0.98f, 0.95f, 0.9f, 0.8f, 0.7f, 0.55f, 0.4f, 0.2f};
    const Sketch *sketch = graph->sketch;
    bool *flips = signs->flips;
    uint32_t parents[SKETCH_SAMPLES];
    for (uint32_t i = 0; i < SKETCH_SAMPLES; i++) {
        parents[i] = i;
        flips[i] = false;
    }
    for (size_t pass = 0; pass < COUNT_OF(thresholds); pass++) {
        for (uint32_t i = 0; i < sketch->count; i++) {
            for (int k = 1; k < SKETCH_NEIGHBORS; k++) {
                const float strength = fabsf(graph->agreements[i][k]);
                if (strength < thresholds[pass] || (pass > 0 && strength >= thresholds[pass - 1])) {
                    continue;
                }
                const uint32_t j = sketch->neighbors[i][k];
                const uint32_t a = root_of(parents, flips, i);
                const uint32_t b = root_of(parents, flips, j);
                if (a != b) {
                    flips[MAX(a, b)] = flips[i] ^ flips[j] ^ (graph->agreements[i][k] < 0.0f);
                    parents[MAX(a, b)] = MIN(a, b);
                }
            }
        }
    }
    float bulges[SKETCH_SAMPLES] = {0};
    for (uint32_t i = 0; i < sketch->count; i++) {
        const uint32_t root = root_of(parents, flips, i);
        const float bulge = vec3_dot(sketch->surfels[i].normal, vec3_sub(sketch->positions[i], middle));
        bulges[root] += flips[i] ? -bulge : bulge;
    }
    for (uint32_t i = 0; i < sketch->count; i++) {
        flips[i] ^= bulges[parents[i]] < 0.0f;
    }
}

/* Towards the distant eye that explains the normals best. Of equals, that which sees them most squarely. */
static void face_best_direction(const Graph *graph, Signs *best) {
    const Sketch *sketch = graph->sketch;
    const double golden_angle = PI * (3.0 - sqrt(5.0));
    float least_cost = INFINITY;
    for (int d = 0; d < DIRECTIONS; d++) {
        const double z = (d + 0.5) / DIRECTIONS;
        const double across = sqrt(1.0 - z * z);
        const Vec3 direction =
            vec3d_narrow(vec3d(across * cos(golden_angle * d), across * sin(golden_angle * d), z));
        Signs signs = {0};
        float squareness = 0.0f;
        for (uint32_t i = 0; i < sketch->count; i++) {
            const float cosine = vec3_dot(sketch->surfels[i].normal, direction);
            signs.flips[i] = cosine < 0.0f;
            squareness += fabsf(cosine);
        }
        const float cost = discord(graph, &signs) - DISCORD_MARGIN * squareness / (float)sketch->count;
        if (cost < least_cost) {
            least_cost = cost;
            *best = signs;
        }
    }
}

/* Positive if the normals seem to point outwards: up from the table, or else away from the middle. */
static float bulge_of(const Sketch *sketch, Backdrop backdrop) {
    const uint32_t flag = backdrop.thickness > 0.0f ? SURFEL_BACKDROP : 0;
    const Extent extent = sketch_extent(sketch, flag);
    float sum = 0.0f;
    for (uint32_t i = 0; i < sketch->count; i++) {
        const Vec3 away = vec3_scale(vec3_sub(sketch->positions[i], extent.middle), 1.0f / extent.radius);
        if (sketch->surfels[i].flags == flag) {
            sum += vec3_dot(sketch->surfels[i].normal, flag ? backdrop.normal : away);
        }
    }
    return sum / (float)extent.count;
}

Sides sketch_orient(Sketch *sketch, SideClaims claims, Backdrop backdrop) {
    Graph graph = {.sketch = sketch};
    weigh_links(&graph);
    Signs propagated;
    propagate(&graph, sketch_extent(sketch, 0).middle, &propagated);
    const float most_discord = discord(&graph, &propagated) + DISCORD_MARGIN;

    const Signs as_given = {0};
    Signs signs = {0};
    for (uint32_t i = 0; i < sketch->count; i++) {
        signs.flips[i] =
            vec3_dot(sketch->surfels[i].normal, vec3_sub(claims.eye, sketch->positions[i])) < 0.0f;
    }
    Sides sides = {.source = SIGNS_FROM_SKETCH, .sign = 1.0f};
    if (claims.is_scan && discord(&graph, &signs) <= most_discord) {
        sides.source = SIGNS_FROM_EYE;
    } else if (claims.has_normals && discord(&graph, &as_given) <= most_discord) {
        sides.source = SIGNS_AS_GIVEN;
        signs = as_given;
    } else {
        face_best_direction(&graph, &signs);
        signs = discord(&graph, &signs) <= most_discord ? signs : propagated;
    }
    for (uint32_t i = 0; i < sketch->count; i++) {
        sketch->surfels[i].normal = vec3_scale(sketch->surfels[i].normal, signs.flips[i] ? -1.0f : 1.0f);
    }
    const float bulge = bulge_of(sketch, backdrop);
    sides.is_sided = sides.source != SIGNS_FROM_SKETCH && bulge > LEAST_BULGE;
    sides.trusts_eye = sides.is_sided && sides.source == SIGNS_FROM_EYE;
    sides.sign = bulge < 0.0f && sides.source == SIGNS_FROM_SKETCH ? -1.0f : 1.0f;
    return sides;
}
