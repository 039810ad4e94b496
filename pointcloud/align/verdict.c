/* Putting an alignment's faults into words. */
#include "pointcloud/align/align.h"
#include "pointcloud/union_find.h"

#include <stdio.h>

static bool name_unplaced(const Alignment *alignment, const char *const *names, Error *error) {
    char list[MESSAGE_CAPACITY / 2] = "";
    int count = 0;
    for (int view = 0; view < alignment->view_count; view++) {
        const size_t length = strlen(list);
        if (!alignment->is_placed[view]) {
            snprintf(list + length, sizeof list - length, "%s%s", count++ ? ", " : "", names[view]);
        }
    }
    if (count == 0) {
        return true;
    }
    for (const Seam *seam = alignment->seams; seam < alignment->seams + alignment->seam_count; seam++) {
        if (seam->is_ambiguous && alignment->is_placed[seam->fixed] != alignment->is_placed[seam->moving]) {
            return FAIL(
                error,
                "the scans that go with %s fit those that go with %s in more than one way; add a scan "
                "with the part on its side, or give rough poses",
                names[seam->moving], names[seam->fixed]);
        }
    }
    const char *advice = "scan with more overlap, or give picked points or rough poses";
    if (count == alignment->view_count - 1) {
        return FAIL(error,
                    "%s and %s do not fit together: they overlap too little, show different things, or "
                    "differ in unit; %s",
                    names[0], count == 1 ? list : "the other scans", advice);
    }
    return FAIL(error,
                "no place beside the other scans was found for %s, which may overlap them too little or "
                "show something else; %s",
                list, advice);
}

static void warn_of_slide(const AlignedPair *pair, const char *const *names, Warnings *warnings) {
    const Slip *slide = &pair->fit.slides[0];
    warnings_add(
        warnings,
        "%s can slide on %s in %d of 6 ways, such as %s (%.2f, %.2f, %.2f): what they share is flat or "
        "symmetric, so check the pose, or scan more of the shape",
        names[pair->moving], names[pair->fixed], pair->fit.slide_count,
        slide->is_turn ? "a turn about" : "a shift along", slide->direction.x, slide->direction.y,
        slide->direction.z);
}

static void warn_of_seam(const Seam *seam, const char *const *names, Warnings *warnings) {
    if (seam->is_ambiguous && seam->hold != HELD_BY_NOTHING) {
        warnings_add(
            warnings,
            "the scans that go with %s fit those that go with %s in more than one pose, as a symmetric "
            "shape does; if this is the wrong one, give rough poses",
            names[seam->moving], names[seam->fixed]);
    }
    if (seam->hold == HELD_BY_EDGES) {
        warnings_add(
            warnings,
            "the scans that go with %s share only parallel walls with those that go with %s, so lengths "
            "along those walls rest on their edges, and may be off by the spacing of the points; add a "
            "scan with the part on its side",
            names[seam->moving], names[seam->fixed]);
    }
}

/* Lower is surer. */
static int doubt_of(const AlignedPair *pair) {
    return 2 * pair->fit.slide_count + (pair->grade == GRADE_POOR);
}

/* Links the views by their surest pairs, and warns of each doubtful one that is needed. */
static void warn_of_weak_links(const Alignment *alignment, const char *const *names, Warnings *warnings) {
    uint32_t parents[MAX_ALIGNED_VIEWS];
    for (uint32_t view = 0; view < MAX_ALIGNED_VIEWS; view++) {
        parents[view] = view;
    }
    for (int i = 0; i < alignment->seam_count; i++) {
        const Seam *seam = &alignment->seams[i];
        if (seam->hold != HELD_BY_NOTHING) {
            parents[find_root(parents, (uint32_t)seam->moving)] = find_root(parents, (uint32_t)seam->fixed);
        }
    }
    for (int doubt = 0; doubt <= 2 * 6 + 1; doubt++) {
        for (const AlignedPair *pair = alignment->pairs; pair < alignment->pairs + alignment->pair_count;
             pair++) {
            const uint32_t fixed = find_root(parents, (uint32_t)pair->fixed);
            const uint32_t moving = find_root(parents, (uint32_t)pair->moving);
            if (pair->grade == GRADE_REFUSED || doubt_of(pair) != doubt || fixed == moving) {
                continue;
            }
            parents[moving] = fixed;
            if (pair->fit.slide_count > 0) {
                warn_of_slide(pair, names, warnings);
            } else if (pair->grade == GRADE_POOR) {
                warnings_add(warnings,
                             "%s fits %s poorly, with %.0f%% overlap and %.0f%% conflict; check the result",
                             names[pair->moving], names[pair->fixed], 100.0 * pair->fit.overlap,
                             100.0 * pair->conflict);
            }
        }
    }
}

bool alignment_check(const Alignment *alignment, const char *const *names, Warnings *warnings, Error *error) {
    if (!name_unplaced(alignment, names, error)) {
        return false;
    }
    for (int i = 0; i < alignment->seam_count; i++) {
        warn_of_seam(&alignment->seams[i], names, warnings);
    }
    for (int i = 0; i < alignment->pair_count; i++) {
        const AlignedPair *pair = &alignment->pairs[i];
        if (pair->is_ambiguous) {
            warnings_add(warnings,
                         "%s fits %s in more than one pose, as a symmetric shape does; if this is the "
                         "wrong one, give picked points or rough poses",
                         names[pair->moving], names[pair->fixed]);
        } else if (pair->grade == GRADE_REFUSED) {
            warnings_add(warnings, "%s contradicts %s; the part may have changed, or a scan is misplaced",
                         names[pair->moving], names[pair->fixed]);
        }
    }
    warn_of_weak_links(alignment, names, warnings);
    return true;
}
