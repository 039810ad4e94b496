/* Choosing the fringe orders by maximum likelihood. `count` is the number of frequencies: passed apart from
 * the code so that it can be a constant. Columns are measured from the centre of the window. */
#pragma once

#include "scanner/decode/code.h"

typedef struct {
    float turns[MAX_FREQUENCIES];
} Phases;

/* How well one column explains unwrapped phases. */
typedef struct {
    float column_px;
    float misfit_squared; /* Turns squared. */
} OrderFit;

typedef struct {
    Phases unwrapped;
    float misfit_squared; /* Infinite if no column within reach fits. */
    float rival_squared;  /* The misfit of the second best column, or a lower bound of it. */
} OrderChoice;

PORTABLE OrderFit fit_orders(const Code *code, uint32_t count, const Phases *unwrapped) {
    OrderFit fit = {0.0f, 0.0f};
    UNROLL
    for (uint32_t i = 0; i < count; i++) {
        fit.column_px += code->fringes[i].pull * unwrapped->turns[i];
    }
    UNROLL
    for (uint32_t i = 0; i < count; i++) {
        const Fringes *fringes = &code->fringes[i];
        fit.misfit_squared +=
            fringes->share * square(unwrapped->turns[i] - fringes->frequency * fit.column_px);
    }
    return fit;
}

/* Takes whole steps along the reduced basis from the phases. */
PORTABLE Phases subtract_steps(const Code *code, uint32_t count, const Phases *phases, const Phases *steps) {
    Phases result = {{0.0f}};
    UNROLL
    for (uint32_t i = 0; i < count; i++) {
        float orders = code->lattice.from_basis[i][0] * steps->turns[0];
        UNROLL
        for (uint32_t j = 1; j < count; j++) {
            orders += code->lattice.from_basis[i][j] * steps->turns[j];
        }
        result.turns[i] = phases->turns[i] - orders;
    }
    return result;
}

PORTABLE bool is_within_reach(const Code *code, OrderFit fit) {
    return fabsf(fit.column_px) <= code->lattice.reach_px;
}

/* Rounds in the reduced basis. When the misfit is under half the spacing, no other column can be as close. */
PORTABLE OrderChoice round_orders(const Code *code, uint32_t count, const Phases *wrapped) {
    Phases steps = {{0.0f}};
    UNROLL
    for (uint32_t i = 0; i < count; i++) {
        float coordinate = code->lattice.to_basis[i][0] * wrapped->turns[0];
        UNROLL
        for (uint32_t j = 1; j < count; j++) {
            coordinate += code->lattice.to_basis[i][j] * wrapped->turns[j];
        }
        steps.turns[i] = round_small(coordinate);
    }
    OrderChoice choice;
    choice.unwrapped = subtract_steps(code, count, wrapped, &steps);
    const OrderFit fit = fit_orders(code, count, &choice.unwrapped);
    const float to_rival = code->lattice.spacing_turns - square_root(fit.misfit_squared + TINY);
    choice.misfit_squared = is_within_reach(code, fit) ? fit.misfit_squared : INFINITY;
    choice.rival_squared = square(MAX(to_rival, 0.0f));
    return choice;
}

/* The lattice points one step or none away along each basis vector. */
PORTABLE uint32_t neighbour_count(uint32_t count) {
    uint32_t neighbours = 1;
    UNROLL
    for (uint32_t i = 0; i < count; i++) {
        neighbours *= 3;
    }
    return neighbours;
}

/* The digits of `first`, in base 3, are the first two steps; those of `rest` are the others. */
PORTABLE Phases neighbour_steps(uint32_t count, uint32_t first, uint32_t rest) {
    Phases steps = {{0.0f}};
    uint32_t digits = first;
    UNROLL
    for (uint32_t i = 0; i < count; i++) {
        digits = i == 2 ? rest : digits;
        steps.turns[i] = digits % 3 == 0 ? -1.0f : digits % 3 == 1 ? 0.0f : 1.0f;
        digits /= 3;
    }
    return steps;
}

/* A search among the neighbours of a rounded point, whose misfits follow from its own by a few sums. */
typedef struct {
    OrderFit rounded;
    float leanings[MAX_FREQUENCIES]; /* Twice the rounded point's misfit, dotted with each basis vector. */
    uint32_t best;
    float best_squared, rival_squared;
} OrderSearch;

/* A product that the compiler leaves out where it knows the step to be 0. */
PORTABLE float add_step(float sum, float step, float value) {
    return step != 0.0f ? sum + step * value : sum;
}

PORTABLE void try_neighbour(const Code *code, uint32_t count, const Phases *steps, uint32_t neighbour,
                            OrderSearch *search) {
    OrderFit fit = search->rounded;
    UNROLL
    for (uint32_t i = 0; i < count; i++) {
        float change = -search->leanings[i];
        UNROLL
        for (uint32_t j = count; j > 0; j--) {
            change = add_step(change, steps->turns[j - 1], code->lattice.overlaps[i][j - 1]);
        }
        fit.misfit_squared = add_step(fit.misfit_squared, steps->turns[i], change);
        fit.column_px = add_step(fit.column_px, -steps->turns[i], code->lattice.shifts_px[i]);
    }
    const float misfit_squared = is_within_reach(code, fit) ? fit.misfit_squared : INFINITY;
    const float loser_squared = MAX(misfit_squared, search->best_squared);
    search->rival_squared = MIN(search->rival_squared, loser_squared);
    search->best = misfit_squared < search->best_squared ? neighbour : search->best;
    search->best_squared = MIN(misfit_squared, search->best_squared);
}

/* The best and second best columns within reach, among the neighbours of a rounded point. */
PORTABLE OrderChoice compare_orders(const Code *code, uint32_t count, const Phases *rounded) {
    OrderSearch search = {fit_orders(code, count, rounded), {0.0f}, 0, INFINITY, INFINITY};
    UNROLL
    for (uint32_t i = 0; i < count; i++) {
        const Fringes *fringes = &code->fringes[i];
        const float misfit = rounded->turns[i] - fringes->frequency * search.rounded.column_px;
        UNROLL
        for (uint32_t j = 0; j < count; j++) {
            search.leanings[j] += 2.0f * fringes->share * misfit * code->lattice.from_basis[i][j];
        }
    }
    /* Unrolled, the first two steps are constants. All of them would be too much code for a GPU to fetch. */
    const uint32_t unrolled = neighbour_count(MIN(count, 2));
    const uint32_t rounds = neighbour_count(count) / unrolled;
    UNROLL_BY_3_ON_CPU
    for (uint32_t rest = 0; rest < rounds; rest++) {
        UNROLL
        for (uint32_t first = 0; first < unrolled; first++) {
            const Phases steps = neighbour_steps(count, first, rest);
            try_neighbour(code, count, &steps, rest * unrolled + first, &search);
        }
    }
    const Phases steps = neighbour_steps(count, search.best % unrolled, search.best / unrolled);
    const OrderChoice choice = {subtract_steps(code, count, rounded, &steps), search.best_squared,
                                search.rival_squared};
    return choice;
}

/* The odds against the rival must be this high, as a natural logarithm: a thousand to one. */
#define MIN_LOG_ODDS 6.9f
/* A misfit beyond both of these is not noise: the pixel mixes two surfaces, or light from elsewhere. */
#define MAX_MISFIT_SIGMAS 5.0f
#define MAX_MISFIT_SPACINGS 0.25f

/* `weight` is the inverse of a phase's variance in turns, averaged over the frequencies. */
PORTABLE bool orders_are_certain(const Code *code, const OrderChoice *choice, float weight) {
    const bool beats_rival = (choice->rival_squared - choice->misfit_squared) * weight >= 2.0f * MIN_LOG_ODDS;
    const bool is_noise = choice->misfit_squared * weight <= square(MAX_MISFIT_SIGMAS);
    const bool is_small = choice->misfit_squared <= square(MAX_MISFIT_SPACINGS * code->lattice.spacing_turns);
    return beats_rival & (is_noise | is_small);
}
