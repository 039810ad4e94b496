/* Many guesses are tried on the landmarks, a few of them on a thinned set of the samples, and one on all. */
#include "pointcloud/align/pair.h"

#include "pointcloud/align/fit.h"
#include "pointcloud/align/slide.h"

#include <stdlib.h>

enum {
    GUESSES = 64,
    GUESS_ITERATIONS = 7,
    PLACING_SAMPLES = 1536,
    PLACING_ITERATIONS = 12,
    WALK_SAMPLES = 768,
    WALK_ITERATIONS = 3,
    FINAL_ITERATIONS = 25,
    VERDICT_SAMPLES = 8192,
    ROUGH_ITERATIONS = 60,
};

/* In voxels. */
static const double GUESS_WIDTH = 2.5;
static const double PLACING_WIDTH = 0.8;
static const double LEAST_DIFFERENCE = 1.5;
/* A rival with this share of the best pose's area, and hardly more conflict, could be the true one. */
static const double RIVAL_AREA = 0.5;
static const double RIVAL_CONFLICT = 0.004;

typedef struct {
    const Landmarks *fixed, *moving;
    Device *device;
    uint32_t count;
    Contact contacts[GUESSES];
    Fit fits[GUESSES];
    Evidence evidence[GUESSES];
} Search;

static bool fit_and_weigh(Search *search, double width, uint32_t iterations, Error *error) {
    for (uint32_t i = 0; i < search->count; i++) {
        search->fits[i] = fit_of(search->contacts[i], width * search->fixed->voxel);
    }
    if (search->count == 0 ||
        !fits_run(search->device, search->fits, search->count, iterations, STEP_UNTIL_DONE, error)) {
        return search->count == 0;
    }
    for (uint32_t i = 0; i < search->count; i++) {
        search->contacts[i] = search->fits[i].contact;
    }
    return views_weigh(search->fixed->view, search->moving->view, search->contacts, search->count,
                       search->evidence, error);
}

static double distance_across(const Contact *contact, Pose pose, Vec3d open_shift) {
    const double along = vec3d_dot(open_shift, vec3d_sub(contact->pose.translation, pose.translation));
    pose.translation = vec3d_add(pose.translation, vec3d_scale(open_shift, along));
    return contact_distance(contact, pose);
}

/* Lists the best contacts that differ from each other, and returns their number. `placings` may be NULL. */
static uint32_t rank_distinct(const Search *search, const Placing *placings, const double *scores,
                              uint32_t ranked[MOST_PLACINGS]) {
    bool is_out[GUESSES] = {false};
    for (uint32_t count = 0; count < MOST_PLACINGS; count++) {
        uint32_t best = GUESSES;
        for (uint32_t i = 0; i < search->count; i++) {
            best = !is_out[i] && (best == GUESSES || scores[i] > scores[best]) ? i : best;
        }
        if (best == GUESSES) {
            return count;
        }
        ranked[count] = best;
        for (uint32_t i = 0; i < search->count; i++) {
            const Vec3d open_shift = placings ? placings[i].open_shift : vec3d(0, 0, 0);
            is_out[i] |= !(distance_across(&search->contacts[i], search->contacts[best].pose, open_shift) >
                           LEAST_DIFFERENCE * search->fixed->voxel);
        }
    }
    return MOST_PLACINGS;
}

/* Keeps the best contacts, now of the full surfaces. */
static void shortlist(Search *search) {
    /* Rough poses have some conflict however right they are, so it weighs less than it will later. */
    double scores[GUESSES];
    for (uint32_t i = 0; i < search->count; i++) {
        scores[i] =
            search->evidence[i].agreeing_area / (1.0 + 20.0 * evidence_conflict(&search->evidence[i]));
    }
    uint32_t ranked[MOST_PLACINGS];
    search->count = rank_distinct(search, NULL, scores, ranked);
    for (uint32_t i = 0; i < search->count; i++) {
        Contact *contact = &search->contacts[i];
        *contact = search->fits[ranked[i]].contact;
        contact->fixed = search->fixed->view->surface;
        contact->moving = search->moving->view->surface;
        contact->samples = MIN(contact->moving.used_count, PLACING_SAMPLES);
    }
}

static double placing_score(const Placing *placing) {
    const double refused_share = 1e-6;
    return evidence_score(&placing->evidence) * (placing->grade == GRADE_REFUSED ? refused_share
                                                 : placing->slide_count          ? 0.5
                                                                                 : 1.0);
}

/* One that can slide fits more easily, so it must have clearly less conflict than a firm one. */
static bool is_rival(const Placing *other, const Placing *best) {
    const double conflict = evidence_conflict(&best->evidence);
    const double most_conflict = other->slide_count && !best->slide_count ? 0.5 * conflict - RIVAL_CONFLICT
                                                                          : 1.5 * conflict + RIVAL_CONFLICT;
    return other->grade != GRADE_REFUSED && evidence_conflict(&other->evidence) < most_conflict &&
           other->evidence.agreeing_area > RIVAL_AREA * best->evidence.agreeing_area;
}

/* `all` has a placing for each of the search's contacts. */
static void rank_placings(const Search *search, const Placing *all, const double *scores,
                          Placings *placings) {
    uint32_t ranked[MOST_PLACINGS];
    const uint32_t count = rank_distinct(search, all, scores, ranked);
    *placings = (Placings){.count = (int)count};
    for (uint32_t i = 0; i < count; i++) {
        placings->at[i] = all[ranked[i]];
        placings->is_ambiguous |= i > 0 && is_rival(&placings->at[i], &placings->at[0]);
    }
}

static Placing placing_of(const Search *search, uint32_t i) {
    const IcpResult fit = fit_result(&search->fits[i], search->fixed->view, search->moving->view);
    Vec3d shift;
    const bool can_be_seated = search->fixed->view->is_set && count_shifts(&fit, &shift) == 1;
    const int slides = can_be_seated ? 0 : fit.slide_count;
    return (Placing){fit.fixed_from_moving,
                     search->evidence[i],
                     evidence_grade(&search->evidence[i], slides),
                     slides,
                     fit.slides[0],
                     can_be_seated ? shift : vec3d(0, 0, 0)};
}

static bool place_shortlist(Search *search, Placings *placings, Error *error) {
    shortlist(search);
    if (!fit_and_weigh(search, PLACING_WIDTH, PLACING_ITERATIONS, error)) {
        return false;
    }
    Placing all[MOST_PLACINGS];
    double scores[MOST_PLACINGS] = {0};
    for (uint32_t i = 0; i < search->count; i++) {
        all[i] = placing_of(search, i);
        scores[i] = placing_score(&all[i]);
    }
    rank_placings(search, all, scores, placings);
    return true;
}

/* Takes the other placings in place of these if they are so many times better. */
static void prefer(Placings *placings, const Placings *other, double margin) {
    if (other->count > 0 &&
        (placings->count == 0 || placing_score(other->at) > margin * placing_score(placings->at))) {
        *placings = *other;
    }
}

/* By a share of a full turn, or of a shift past the end of the surface. */
static Pose slid(const Placing *placing, double share, double radius) {
    const Slip *slide = &placing->slide;
    Pose motion = {mat3d_identity(), vec3d_scale(slide->direction, 3.0 * radius * share)};
    if (slide->is_turn) {
        motion.rotation = mat3d_rotation(vec3d_scale(slide->direction, 2.0 * PI * share));
        motion.translation = vec3d_sub(slide->through, mat3d_apply(motion.rotation, slide->through));
    }
    return pose_multiply(motion, placing->fixed_from_moving);
}

/* Long flats and round walls fit in a whole line of poses. The small face that picks one of them is lost
 * among the landmarks, so the line is walked on the full surfaces. */
static bool walk_slide(Search *search, float sign, Placings *placings, Error *error) {
    const Placing *start = NULL;
    for (const Placing *placing = placings->at; !start && placing < placings->at + placings->count;
         placing++) {
        const Evidence *evidence = &placing->evidence;
        start = placing->slide_count == 1 && evidence->overlap > 0.25 && evidence_conflict(evidence) < 0.2
                    ? placing
                    : NULL;
    }
    if (!start || placings->at[0].grade == GRADE_GOOD) {
        return true;
    }
    const AlignView *moving = search->moving->view;
    search->count = GUESSES;
    for (uint32_t i = 0; i < GUESSES; i++) {
        const Pose pose = slid(start, (double)i / GUESSES - 0.5, moving->surface.radius);
        search->contacts[i] = contact_of(search->fixed->view, moving, pose, sign, WALK_SAMPLES);
    }
    Placings walked;
    if (!fit_and_weigh(search, PLACING_WIDTH, WALK_ITERATIONS, error) ||
        !place_shortlist(search, &walked, error)) {
        return false;
    }
    prefer(placings, &walked, 1.0);
    return true;
}

/* Keeps the best of both lists that differ from each other. */
static void pool(Search *search, Placings *placings, const Placings *more) {
    Placing all[2 * MOST_PLACINGS];
    double scores[2 * MOST_PLACINGS] = {0};
    const int count = placings->count + more->count;
    for (int i = 0; i < count; i++) {
        all[i] = i < placings->count ? placings->at[i] : more->at[i - placings->count];
        scores[i] = placing_score(&all[i]);
        search->contacts[i] =
            contact_of(search->fixed->view, search->moving->view, all[i].fixed_from_moving, 0.0f, 0);
    }
    search->count = (uint32_t)count;
    rank_placings(search, all, scores, placings);
}

static bool place_guesses(Search *search, Placings *placings, Error *error) {
    return fit_and_weigh(search, GUESS_WIDTH, GUESS_ITERATIONS, error) &&
           place_shortlist(search, placings, error);
}

static bool try_turned_over(Search *search, float sign, Placings *placings, Error *error) {
    if (!search->fixed->view->is_set) {
        return true;
    }
    Placings more;
    search->count = guess_turned_over(search->fixed, search->moving, sign, search->contacts, GUESSES);
    if (!place_guesses(search, &more, error)) {
        return false;
    }
    pool(search, placings, &more);
    return true;
}

static bool search_side(Search *search, float sign, Placings *placings, Error *error) {
    search->count = GUESSES;
    return guess_contacts(search->fixed, search->moving, sign, search->contacts, &search->count, error) &&
           place_guesses(search, placings, error) && try_turned_over(search, sign, placings, error) &&
           walk_slide(search, sign, placings, error);
}

/* Unless both views know their outsides, anything short of a good fit is tried with one turned inside out. */
static bool search_sides(Search *search, Placings *placings, Error *error) {
    if (!search_side(search, 1.0f, placings, error)) {
        return false;
    }
    if (placings->at[0].grade == GRADE_GOOD ||
        views_sign(search->fixed->view, search->moving->view) != 0.0f) {
        return true;
    }
    Placings turned;
    if (!search_side(search, -1.0f, &turned, error)) {
        return false;
    }
    prefer(placings, &turned, 1.5);
    return true;
}

/* If the best placing can only shift, the ends of the surfaces say how far. A narrow face may then hold it.
 */
static bool centre_best(Search *search, Placings *placings, Error *error) {
    Placing *best = placings->at;
    if (best->grade == GRADE_REFUSED || best->slide_count != 1 || best->slide.is_turn) {
        return true;
    }
    search->count = 1;
    search->contacts[0] = contact_of(search->fixed->view, search->moving->view, best->fixed_from_moving,
                                     best->evidence.sign, PLACING_SAMPLES);
    if (!centre_slide(search->device, search->contacts, best->slide.direction, error) ||
        !fit_and_weigh(search, 0.0, PLACING_ITERATIONS, error)) {
        return false;
    }
    const Placing centred = placing_of(search, 0);
    *best = centred.grade >= best->grade ? centred : *best;
    return true;
}

/* The smaller view moves, so that more of its samples meet the other. */
bool find_placings(const Landmarks *fixed, const Landmarks *moving, Placings *placings, Error *error) {
    Search *search = malloc(sizeof *search);
    if (!search) {
        return FAIL_MEMORY(error);
    }
    const bool is_swapped = moving->surface.area > fixed->surface.area;
    search->fixed = is_swapped ? moving : fixed;
    search->moving = is_swapped ? fixed : moving;
    search->device = fixed->memory.device;
    const bool done = search_sides(search, placings, error) && centre_best(search, placings, error);
    free(search);
    for (int i = 0; done && is_swapped && i < placings->count; i++) {
        placings->at[i].fixed_from_moving = pose_inverse(placings->at[i].fixed_from_moving);
    }
    return done;
}

AlignedPair pair_of(const IcpResult *fit, const Evidence *evidence) {
    AlignedPair pair = {.moving = 1, .fit = *fit, .conflict = evidence_conflict(evidence)};
    pair.fit.overlap = evidence->overlap;
    pair.fit.rms = evidence->rms;
    pair.grade = evidence_grade(evidence, fit->slide_count);
    return pair;
}

static bool finish_pair(const AlignView *fixed, const AlignView *moving, Fit fit, uint32_t iterations,
                        AlignedPair *pair, Error *error) {
    Device *device = fixed->memory.device;
    if (!fits_run(device, &fit, 1, iterations, STEP_UNTIL_DONE, error)) {
        return false;
    }
    const IcpResult result = fit_result(&fit, fixed, moving);
    fit.contact.samples = MIN(fit.contact.samples, VERDICT_SAMPLES);
    Evidence evidence;
    if (!views_weigh(fixed, moving, &fit.contact, 1, &evidence, error)) {
        return false;
    }
    *pair = pair_of(&result, &evidence);
    return true;
}

bool align_pair_from(const AlignView *fixed, const AlignView *moving, Pose start, AlignedPair *pair,
                     Error *error) {
    const Contact contact = contact_of(fixed, moving, start, views_sign(fixed, moving), UINT32_MAX);
    const double width = ROUGH_WIDTH * MIN(fixed->surface.radius, moving->surface.radius);
    return finish_pair(fixed, moving, fit_of(contact, width), ROUGH_ITERATIONS, pair, error);
}

bool search_views(const AlignView *fixed, const AlignView *moving, Placings *placings, Error *error) {
    const double voxel = landmarks_voxel((const AlignView *const[]){fixed, moving}, 2);
    Landmarks landmarks[2] = {0};
    const bool searched = landmarks_create(&landmarks[0], fixed, voxel, error) &&
                          landmarks_create(&landmarks[1], moving, voxel, error) &&
                          find_placings(&landmarks[0], &landmarks[1], placings, error);
    landmarks_free(&landmarks[0]);
    landmarks_free(&landmarks[1]);
    return searched;
}

bool align_pair(const AlignView *fixed, const AlignView *moving, AlignedPair *pair, Error *error) {
    Placings placings;
    const bool searched = search_views(fixed, moving, &placings, error);
    *pair = (AlignedPair){.moving = 1, .fit = {{mat3d_identity(), {0, 0, 0}}, .rms = NAN}, .conflict = 1.0};
    if (!searched || placings.count == 0) {
        return searched;
    }
    const Placing *best = &placings.at[0];
    const Contact contact =
        contact_of(fixed, moving, best->fixed_from_moving, best->evidence.sign, UINT32_MAX);
    if (!finish_pair(fixed, moving, fit_of(contact, 0.0), FINAL_ITERATIONS, pair, error)) {
        return false;
    }
    pair->is_ambiguous = placings.is_ambiguous && pair->fit.slide_count == 0;
    pair->grade = pair->is_ambiguous ? MIN(pair->grade, GRADE_FAIR) : pair->grade;
    return true;
}
