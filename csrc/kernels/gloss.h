/* pow(saturate(x), y) for a highlight, whose exponent is large. That is x^n, multiplied out, times
 * x^r for the fraction r that is left. Wherever x^n is not next to nothing, x is close to 1, so
 * the binomial series of x^r needs few terms. The series is within 3e-6,
 * and the products add up to 2e-8 * y, a third of what the rounding of x does. */
#ifndef TS_GLOSS_H
#define TS_GLOSS_H

#include "kernels/power.h"

enum { LEAST_GLOSS = 16, MOST_GLOSS = 1024 };

/* Exactly 1 for a whole y. */
INLINE vf fractional_power(vf x, vf y) {
    vf r = sub(y, round_down(y)), f = sub(x, splat(1));
    vf second = mul(r, mad(r, splat(0.5F), splat(-0.5F)));
    vf third = mul(second, mad(r, splat(1.0F / 3), splat(-2.0F / 3)));
    return mad(mad(mad(third, f, second), f, r), f, splat(1));
}

INLINE void uniform_gloss(const vf *restrict x, float y, vf *restrict result) {
    if (!(y >= LEAST_GLOSS && y <= MOST_GLOSS)) {
        uniform_power(x, y, result);
        return;
    }
    whole_power(x, (int)y, result);
    if (y == (float)(int)y) return;
    EACH
        result[j] = mul(result[j], fractional_power(x[j], splat(y)));
}

static void varying_gloss(const vf *restrict x, const vf *restrict y, vf *restrict result) {
    vi outside[VECTORS], some_outside = splat_int(0), some_inside = some_outside;
    EACH {
        outside[j] = either(not_at_most(splat(LEAST_GLOSS), y[j]), below(splat(MOST_GLOSS), y[j]));
        some_outside = either(some_outside, outside[j]);
        some_inside = either(some_inside, toggle(outside[j], splat_int(-1)));
    }
    if (none(some_inside, TS_NO_BET)) {
        varying_power(x, y, result);
        return;
    }
    varying_whole_power(x, y, VECTORS, MOST_GLOSS, result);
    EACH
        result[j] = mul(result[j], fractional_power(x[j], y[j]));
    if (none(some_outside, TS_BET_USUAL)) return;
    vf general[VECTORS];
    varying_power(x, y, general);
    EACH
        result[j] = choose(outside[j], general[j], result[j]);
}

/* With `one_y`, y is a single vector. */
INLINE void gloss_power(bool one_y, const vf *x, const vf *y, vf *result) {
    vf base[VECTORS];
    EACH
        base[j] = saturate(x[j]);
    one_y ? uniform_gloss(base, uniform_value(*y), result) : varying_gloss(base, y, result);
}

#endif
