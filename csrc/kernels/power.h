/* pow(max(x, 0), y) over a chunk, with pow(0, 0) = 1. Most of a look's time goes here. */
#ifndef TS_POWER_H
#define TS_POWER_H

#include "kernels/body.h"
#include "simd/elementary.h"

/* Whole exponents up to this one are multiplied out, which is faster and no less accurate. */
enum { MAX_WHOLE_EXPONENT = 128 };
#define MAX_ORDINARY_EXPONENT 16384.0F

#define HORNER(sum, x, c)                                                                          \
    EACH (sum) [j] = splat((c)[COUNT(c) - 1]);                                                     \
    UNROLLED for (int k = COUNT(c) - 2; k >= 0; k--) {                                             \
        EACH (sum) [j] = mad((sum)[j], (x)[j], splat((c)[k]));                                     \
    }

/* Right for a finite x and a y in (0, MAX_ORDINARY_EXPONENT]. Whatever can be is done in integers,
 * which leaves the multipliers to the polynomials. `step` is 0 if there is only one y. */
INLINE void ordinary_power(const vf *x, const vf *y, int step, vf *result) {
    vf f[VECTORS], sum[VECTORS], biased[VECTORS];
    EACH
        f[j] = log2_fraction(x[j]);
    HORNER(sum, f, LOG2_TERMS)
    FORGET_MEMORY();
    EACH {
        vf logarithm = mad(sum[j], f[j], log2_whole(x[j]));
        biased[j] = mad(logarithm, y[j * step], splat(EXP2_SHIFT));
        f[j] = mad(logarithm, y[j * step], EXP2_SHIFT - biased[j]);
        vi zero = (vi)splat(EXP2_SHIFT - 127);
        vi exponent = lesser_int(greater_int((vi)biased[j], zero), zero + 255);
        result[j] = (vf)((vu)exponent << 23 & (vu)((vi)x[j] > 0x7fffff));
    }
    FORGET_MEMORY();
    HORNER(sum, f, EXP2_TERMS)
    EACH
        result[j] *= sum[j];
}

INLINE void whole_power(const vf *x, int exponent, vf *result) {
    vf product[VECTORS];
    EACH
        product[j] = greater(splat(0), x[j]);
    for (int bit = 30 - __builtin_clz((unsigned)exponent); bit >= 0; bit--) {
        EACH
            product[j] *= product[j];
        if (exponent >> bit & 1) {
            EACH
                product[j] *= magnitude(x[j]);
        }
    }
    EACH
        result[j] = product[j];
}

INLINE vf whole_part(vf y) { return round_down(confine(y, splat(1), splat(MAX_WHOLE_EXPONENT))); }
INLINE vi is_ordinary(vf x, vf y) {
    return (magnitude(x) < INFINITY) & (y > 0) & (y <= MAX_ORDINARY_EXPONENT) &
           (y != whole_part(y));
}

/* The lanes that ordinary_power cannot do. Whole exponents get whole_power's very products. */
static vf other_power(vf base, vf y) {
    vf x = greater(splat(0), base), product = splat(1);
    vi exponent = to_int(whole_part(y));
    for (int bit = MAX_WHOLE_EXPONENT; bit; bit >>= 1) {
        product *= product;
        vf factor = choose(exponent >= 2 * bit, magnitude(base), x);
        product = choose((exponent & bit) != 0, product * factor, product);
    }
    /* Stand-ins for the logarithms of 0 and infinity stay finite, so that y = 0 gives 1. */
    vf special = lesser(splat(1e30F), x - 1e30F);
    vf general = exp2_lanes(y * choose((x > 0) & (x < INFINITY), log2_positive(x), special));
    return choose(y == whole_part(y), product, general);
}

static void varying_power(const vf *restrict x, const vf *restrict y, vf *restrict result) {
    ordinary_power(x, y, 1, result);
    for (int j = 0; j < VECTORS; j++) {
        vi ordinary = is_ordinary(x[j], y[j]);
        if (!all(ordinary)) result[j] = choose(ordinary, result[j], other_power(x[j], y[j]));
    }
}

INLINE bool all_zero(const vf *x) {
    vi bits = splat_int(0);
    EACH
        bits |= (vi)x[j];
    return all(bits == 0);
}

static void uniform_power(const vf *restrict x, float y, vf *restrict result) {
    if (y >= 1 && y <= MAX_WHOLE_EXPONENT && y == (float)(int)y) {
        whole_power(x, (int)y, result);
        return;
    }
    vf sums[2] = {x[0], x[1]}; /* not finite if any x is not */
    UNROLLED for (int j = 2; j < VECTORS; j++) sums[j % 2] += x[j];
    vf sum = magnitude(sums[0] + sums[1]);
    if (RARELY(!(y > 0 && y <= MAX_ORDINARY_EXPONENT) || !all(sum < INFINITY))) {
        vf exponents[VECTORS];
        EACH
            exponents[j] = splat(y);
        varying_power(x, exponents, result);
    } else if (all(sum == 0) &&
               all_zero(x)) { /* a background, or a part that the formula has masked off */
        EACH
            result[j] = splat(0);
    } else {
        ordinary_power(x, (vf[1]){splat(y)}, 0, result);
    }
}

/* The power of a chunk, with the op's argument k as the exponent. */
#define POWER(x, k, result)                                                                        \
    (HELD(k) ? uniform_power(x, in[k][0][0], result) : varying_power(x, in[k], result))

#endif
