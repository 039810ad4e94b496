#include "pointcloud/align/evidence.h"

#include "gpu/kernel.h"
#include "pointcloud/align/fit.h"

#include <stdlib.h>

BLOCK_KERNEL(align_fit, tally_block, TallyArgs, TallyLanes)

/* What each grade asks for. A small patch fits by chance more easily, and so does one that can slide. */
static const struct {
    double least_overlap, least_sliding_overlap;
    double most_conflict; /* At full overlap, and less in proportion. */
    double most_rms;      /* In tolerances. Residuals that are spread evenly have 0.58. */
} GRADES[] = {
    [GRADE_POOR] = {0.12, 0.4, 0.1, 0.52},
    [GRADE_FAIR] = {0.2, 0.5, 0.05, 0.48},
    [GRADE_GOOD] = {0.3, INFINITY, 0.025, 0.44},
};

/* What a loose tolerance adds to the overlap that each grade asks for. */
static const double LOOSE_OVERLAP = 0.2;
/* About what sound scans show. */
static const double USUAL_CONFLICT = 0.01;

const char *align_grade_name(AlignGrade grade) {
    static const char *const names[] = {"refused", "poor", "fair", "good"};
    return names[grade];
}

bool contacts_tally(Device *device, const Contact *contacts, uint32_t count, float slack, Tally *tallies,
                    Error *error) {
    Scratch scratch = {.device = device};
    TallyArgs args = {
        .contacts = scratch_upload(&scratch, contacts, count * sizeof *contacts),
        .tallies = scratch_zeroed(&scratch, count * sizeof *tallies),
        .slack = slack,
    };
    for (uint32_t i = 0; i < count; i++) {
        assert(contacts[i].samples <= MAX_TALLIED_SAMPLES);
        args.blocks_per_contact =
            MAX(args.blocks_per_contact, divide_up(contacts[i].samples, THREADS_PER_BLOCK));
    }
    const uint32_t blocks = args.blocks_per_contact * count;
    for (; args.first_block < blocks; args.first_block += MOST_BLOCKS_AT_ONCE) {
        LAUNCH_BLOCKS(tally_block, device, MIN(blocks - args.first_block, MOST_BLOCKS_AT_ONCE), &args);
    }
    device_download(device, tallies, args.tallies, count * sizeof *tallies);
    scratch_release(&scratch);
    return device_check(device, error);
}

static double share_of(const Tally *tally, TallyKind kind) {
    return (double)tally->of[kind] / MAX(tally->of[TALLY_TESTED], 1);
}

double tally_overlap(const Tally *tally) {
    return share_of(tally, TALLY_AGREEING);
}

double tally_rms(const Tally *tally, const Contact *contact) {
    const uint32_t count = tally->of[TALLY_AGREEING];
    return count ? contact_tolerance(contact) * sqrt((double)tally->of[TALLY_SQUARES] / SQUARE_STEPS / count)
                 : NAN;
}

static Contact reversed(const Contact *contact) {
    Contact back = {.fixed = contact->moving, .moving = contact->fixed, .sign = contact->sign};
    back.samples = MIN(contact->samples, back.moving.used_count);
    const Pose inverse = pose_inverse(contact->pose);
    const Vec3d middle = pose_apply(inverse, vec3_widen(back.moving.middle));
    contact_place(&back, (Pose){inverse.rotation, vec3d_add(middle, vec3_widen(back.fixed.middle))});
    return back;
}

static Evidence evidence_of(const Contact both[2], const Tally tallies[2]) {
    Evidence evidence = {.tolerance = contact_tolerance(both)};
    evidence.looseness = CLAMP(4.0 * evidence.tolerance / contact_grain(both) - 0.5, 0.0, 1.0);
    Tally total = {{0}};
    for (int way = 0; way < 2; way++) {
        evidence.overlap = MAX(evidence.overlap, tally_overlap(&tallies[way]));
        evidence.agreeing_area += both[way].moving.area * tally_overlap(&tallies[way]);
        evidence.conflicting_area += both[way].moving.area * share_of(&tallies[way], TALLY_CONFLICTING);
        for (int kind = 0; kind < TALLY_COUNT; kind++) {
            total.of[kind] += tallies[way].of[kind];
        }
    }
    evidence.rms = tally_rms(&total, both);
    evidence.sign = 2 * total.of[TALLY_OPPOSED] > total.of[TALLY_AGREEING] ? -1.0f : 1.0f;
    return evidence;
}

bool contacts_weigh(Device *device, const Contact *contacts, uint32_t count, float slack, Evidence *evidence,
                    Error *error) {
    if (count == 0) {
        return true;
    }
    Contact(*both)[2] = malloc(count * sizeof *both);
    Tally(*tallies)[2] = malloc(count * sizeof *tallies);
    bool done = (both && tallies) || FAIL_MEMORY(error);
    bool lacks_signs = false;
    for (uint32_t i = 0; done && i < count; i++) {
        both[i][0] = contacts[i];
        both[i][0].samples = MIN(contacts[i].samples, MAX_TALLIED_SAMPLES / 2);
        both[i][1] = reversed(both[i]);
        lacks_signs |= contacts[i].sign == 0.0f;
    }
    /* Without signs, the far side of a thin wall would conflict. A first pass finds them. */
    for (int pass = 0; done && pass <= (int)lacks_signs; pass++) {
        done = contacts_tally(device, both[0], 2 * count, slack, tallies[0], error);
        for (uint32_t i = 0; done && i < count; i++) {
            evidence[i] = evidence_of(both[i], tallies[i]);
            both[i][0].sign = both[i][1].sign =
                contacts[i].sign != 0.0f ? contacts[i].sign : evidence[i].sign;
        }
    }
    free(both);
    free(tallies);
    return done;
}

bool views_weigh(const AlignView *fixed, const AlignView *moving, const Contact *contacts, uint32_t count,
                 Evidence *evidence, Error *error) {
    if (!contacts_weigh(fixed->memory.device, contacts, count, 1.0f, evidence, error)) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        evidence[i].conflicting_area += trespassing_area(&fixed->bounds, &moving->bounds, &contacts[i]);
    }
    return true;
}

double evidence_conflict(const Evidence *evidence) {
    return evidence->agreeing_area > 0.0 ? evidence->conflicting_area / evidence->agreeing_area : 1.0;
}

bool is_contradiction(double overlap, double conflict) {
    return overlap > GRADES[GRADE_FAIR].least_overlap && conflict > GRADES[GRADE_POOR].most_conflict;
}

double evidence_score(const Evidence *evidence) {
    return evidence->agreeing_area / (1.0 + evidence_conflict(evidence) / USUAL_CONFLICT);
}

AlignGrade evidence_grade(const Evidence *evidence, int slide_count) {
    const double overlap = evidence->overlap - LOOSE_OVERLAP * evidence->looseness;
    AlignGrade grade = GRADE_GOOD;
    while (grade != GRADE_REFUSED &&
           !(overlap >= (slide_count ? GRADES[grade].least_sliding_overlap : GRADES[grade].least_overlap) &&
             evidence_conflict(evidence) <= GRADES[grade].most_conflict * evidence->overlap &&
             evidence->rms <= GRADES[grade].most_rms * evidence->tolerance)) {
        grade--;
    }
    return grade;
}
