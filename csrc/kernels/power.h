/* pow(max(x, 0), y) over a chunk, with pow(0, 0) = 1. Most of a look's time goes here. */
#ifndef TS_POWER_H
#define TS_POWER_H

#include "kernels/body.h"
#include "simd/elementary.h"

/* Whole exponents up to this one are multiplied out, which is faster and no less accurate. */
enum { MAX_WHOLE_EXPONENT = 64 };

INLINE vi is_whole(vf y) {
    return y == round_down(confine(y, splat(1), splat(MAX_WHOLE_EXPONENT)));
}

INLINE void power_by_squaring(const vf x[VECTORS], int exponent, vf result[VECTORS]) {
    vf product[VECTORS];
    EACH
        product[j] = x[j];
    for (int bit = 30 - __builtin_clz((unsigned)exponent); bit >= 0; bit--) {
        EACH
            product[j] *= product[j];
        if (exponent >> bit & 1) {
            EACH
                product[j] *= x[j];
        }
    }
    EACH
        result[j] = product[j];
}

/* Gives the lanes with a whole exponent the very products that power_by_squaring makes. */
static vf patch_whole_lanes(vf x, vf y, vf result) {
    vi exponent = to_int(confine(y, splat(1), splat(MAX_WHOLE_EXPONENT)));
    vf product = splat(1);
    for (int bit = MAX_WHOLE_EXPONENT; bit; bit >>= 1) {
        product *= product;
        product = choose((exponent & bit) != 0, product * x, product);
    }
    return choose(is_whole(y), product, result);
}

/* `uniform` promises that every y is the same. */
static void power_chunk(const vf *restrict base, const vf *restrict y, bool uniform,
                        vf *restrict result) {
    vf x[VECTORS];
    EACH
        x[j] = greater(splat(0), base[j]);
    float first = y[0][0];
    if (uniform && first >= 1 && first <= MAX_WHOLE_EXPONENT && first == (float)(int)first) {
        power_by_squaring(x, (int)first, result);
        return;
    }
    /* Stand-ins for the logarithms of 0 and infinity stay finite, so that y = 0 gives 1. */
    vf exponent[VECTORS];
    EACH {
        vf special = lesser(splat(1e30F), x[j] - 1e30F);
        exponent[j] = y[j] * choose((x[j] > 0) & (x[j] < INFINITY), log2_positive(x[j]), special);
    }
    EACH
        result[j] = exp2_lanes(exponent[j]);
    for (int j = 0; j < VECTORS && !uniform; j++) {
        if (any(is_whole(y[j]))) result[j] = patch_whole_lanes(x[j], y[j], result[j]);
    }
}

/* The power of a chunk, with the op's argument k as the exponent. */
#define POWER(base, k, result) power_chunk(base, in[k], step->arguments[k] & TS_UNIFORM, result)

INLINE void constant_power(const vf base[VECTORS], float exponent, vf result[VECTORS]) {
    vf y[VECTORS];
    EACH
        y[j] = splat(exponent);
    power_chunk(base, y, true, result);
}

#endif
