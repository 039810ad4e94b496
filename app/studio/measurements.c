#include "app/studio/measurements.h"

#include "app/studio/history.h"

#include <stdlib.h>

const Measurements NO_MEASUREMENTS = {.section.axis = NO_SECTION};

Measurements *measurements_copy(const Measurements *measurements) {
    Measurements *copy = malloc(sizeof *copy);
    if (copy) {
        *copy = measurements ? *measurements : NO_MEASUREMENTS;
        copy->references = 1;
    }
    return copy;
}

Measurements *measurements_retain(Measurements *measurements) {
    if (measurements) {
        measurements->references++;
    }
    return measurements;
}

void measurements_release(Measurements *measurements) {
    if (measurements && --measurements->references == 0) {
        free(measurements);
    }
}

void measured_scan_release(MeasuredScan *measured) {
    if (measured && --measured->references == 0) {
        section_free(&measured->section);
        free(measured);
    }
}

const KeptFeature *measurements_feature(const Measurements *measurements, uint32_t number) {
    for (int i = 0; measurements && i < measurements->feature_count; i++) {
        if (measurements->features[i].number == number) {
            return &measurements->features[i];
        }
    }
    return NULL;
}

const KeptComparison *measurements_comparison(const Measurements *measurements, uint32_t scan) {
    for (int i = 0; measurements && i < measurements->comparison_count; i++) {
        if (measurements->comparisons[i].scan == scan) {
            return &measurements->comparisons[i];
        }
    }
    return NULL;
}

int measurements_pair_index(const Measurements *measurements, KeptPair pair) {
    for (int i = 0; i < measurements->pair_count; i++) {
        const KeptPair kept = measurements->pairs[i];
        if ((kept.first == pair.first && kept.second == pair.second) ||
            (kept.first == pair.second && kept.second == pair.first)) {
            return i;
        }
    }
    return -1;
}

static void remove_item(void *item, size_t bytes, int index, int *count) {
    memmove(item, (char *)item + bytes, (size_t)(--*count - index) * bytes);
}

void measurements_remove_pair(Measurements *measurements, int index) {
    remove_item(&measurements->pairs[index], sizeof(KeptPair), index, &measurements->pair_count);
}

void measurements_remove_comparison(Measurements *measurements, int index) {
    remove_item(&measurements->comparisons[index], sizeof(KeptComparison), index,
                &measurements->comparison_count);
}

void measurements_remove_feature(Measurements *measurements, int index) {
    const uint32_t number = measurements->features[index].number;
    for (int i = measurements->pair_count - 1; i >= 0; i--) {
        if (measurements->pairs[i].first == number || measurements->pairs[i].second == number) {
            measurements_remove_pair(measurements, i);
        }
    }
    remove_item(&measurements->features[index], sizeof(KeptFeature), index, &measurements->feature_count);
}

static void follow_scan(KeptFeature *kept, const Entry *then, const Entry *now) {
    if (revision_unselected(then->revision) != revision_unselected(now->revision)) {
        kept->is_stale = true;
    } else if (!same_place(then->world_from_cloud, now->world_from_cloud)) {
        kept->feature = feature_moved(
            kept->feature, pose_multiply(now->world_from_cloud, pose_inverse(then->world_from_cloud)));
    }
}

void scan_list_carry_measurements(ScanList *list, const ScanList *before) {
    Measurements *carried = list->measurements ? measurements_copy(list->measurements) : NULL;
    if (!carried) {
        return;
    }
    for (int i = carried->feature_count - 1; i >= 0; i--) {
        const Entry *now = scan_list_find(list, carried->features[i].scan);
        const Entry *then = scan_list_find(before, carried->features[i].scan);
        if (!now) {
            measurements_remove_feature(carried, i);
        } else if (then) {
            follow_scan(&carried->features[i], then, now);
        }
    }
    for (int i = carried->comparison_count - 1; i >= 0; i--) {
        if (!scan_list_find(list, carried->comparisons[i].scan)) {
            measurements_remove_comparison(carried, i);
        }
    }
    measurements_release(list->measurements);
    list->measurements = carried;
}
