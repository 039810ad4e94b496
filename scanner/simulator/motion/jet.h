/* A quantity with its first two derivatives in time, which arithmetic carries along exactly. */
#pragma once

#include "base/portable.h"

typedef struct {
    double value, rate, acceleration;
} Jet;

static inline Jet jet_constant(double value) {
    return (Jet){value, 0.0, 0.0};
}

static inline Jet jet_add(Jet a, Jet b) {
    return (Jet){a.value + b.value, a.rate + b.rate, a.acceleration + b.acceleration};
}

static inline Jet jet_scale(Jet a, double factor) {
    return (Jet){a.value * factor, a.rate * factor, a.acceleration * factor};
}

static inline Jet jet_multiply(Jet a, Jet b) {
    return (Jet){a.value * b.value, a.rate * b.value + a.value * b.rate,
                 a.acceleration * b.value + 2.0 * a.rate * b.rate + a.value * b.acceleration};
}

static inline Jet jet_sin(Jet a) {
    const double sine = sin(a.value);
    const double cosine = cos(a.value);
    return (Jet){sine, cosine * a.rate, cosine * a.acceleration - sine * a.rate * a.rate};
}

/* amplitude * sin(2 pi frequency t + phase) */
static inline Jet jet_wave(double time_s, double amplitude, double frequency_hz, double phase) {
    const double rate = 2.0 * PI * frequency_hz;
    return jet_scale(jet_sin((Jet){rate * time_s + phase, rate, 0.0}), amplitude);
}

/* 0 before `start_s` and 1 from `duration_s` later, with no jump in speed or acceleration. */
static inline Jet jet_ramp(double time_s, double start_s, double duration_s) {
    const double x = CLAMP((time_s - start_s) / duration_s, 0.0, 1.0);
    return (Jet){x * x * x * (10.0 + x * (6.0 * x - 15.0)), 30.0 * x * x * (1.0 - x) * (1.0 - x) / duration_s,
                 60.0 * x * (1.0 - x) * (1.0 - 2.0 * x) / (duration_s * duration_s)};
}
