/* What an operator has measured. It goes with the scan list through undo, the journal and the project's file.
 */
#pragma once

#include "app/measuring/comparison.h"
#include "app/measuring/measure_words.h"
#include "app/studio/state.h"
#include "pointcloud/measure/mesh_size.h"

#include <cJSON.h>

enum {
    MAX_KEPT_PAIRS = 64,
    MAX_KEPT_COMPARISONS = 16,
    NO_SECTION = -1,
};

typedef struct {
    uint32_t number; /* From 1, and shown after its kind: "Plane 3". */
    uint32_t scan;
    PartFeature feature; /* In the world. It moves with its scan. */
    bool is_stale;       /* The scan's points have changed since. */
} KeptFeature;

/* Two features' numbers, whose distance and angle are shown. */
typedef struct {
    uint32_t first, second;
} KeptPair;

/* The figures follow from the deviation column of `scan`. */
typedef struct {
    uint32_t scan; /* The coloured copy. */
    char scan_name[LABEL_CAPACITY], reference_name[LABEL_CAPACITY];
    ComparisonSettings settings; /* With the range that the colours have. */
} KeptComparison;

typedef struct {
    int axis; /* Of the world, that the plane is across; or NO_SECTION. */
    double position;
} SectionChoice;

/* It never changes once a list has it. Only the worker counts references. */
struct Measurements {
    int references;
    KeptFeature features[MAX_PART_FEATURES];
    KeptPair pairs[MAX_KEPT_PAIRS];
    KeptComparison comparisons[MAX_KEPT_COMPARISONS];
    int feature_count, pair_count, comparison_count;
    SectionChoice section;
};

/* What follows from one scan as it is now, in the world. It is shared likewise. */
struct MeasuredScan {
    int references;
    uint32_t scan;
    uint64_t version;
    Pose world_from_cloud;
    Vec3d low, high; /* NaN without points. */
    MeshSize size;
    bool is_compared;
    DeviationSummary deviations;
    SectionChoice cut_at;
    Section section;
    Error failure; /* Why the rest is incomplete, if the message is not empty. */
};

extern const Measurements NO_MEASUREMENTS;

/* All of these take NULL for none. A copy is a new reference, or NULL if memory is short. */
Measurements *measurements_copy(const Measurements *measurements);
Measurements *measurements_retain(Measurements *measurements);
void measurements_release(Measurements *measurements);
void measured_scan_release(MeasuredScan *measured);

/* NULL if there is none. */
const KeptFeature *measurements_feature(const Measurements *measurements, uint32_t number);
const KeptComparison *measurements_comparison(const Measurements *measurements, uint32_t scan);
/* In either order; -1 if it is not kept. */
int measurements_pair_index(const Measurements *measurements, KeptPair pair);

/* With the pairs that it is in. */
void measurements_remove_feature(Measurements *measurements, int index);
void measurements_remove_pair(Measurements *measurements, int index);
void measurements_remove_comparison(Measurements *measurements, int index);

cJSON *measurements_to_json(const Measurements *measurements);
/* `measurements` starts empty. */
bool measurements_from_json(const cJSON *json, Measurements *measurements, Error *error);
