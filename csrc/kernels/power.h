/* pow(max(x, 0), y) over a chunk, with pow(0, 0) = 1. Most of a look's time goes here. */
#ifndef TS_POWER_H
#define TS_POWER_H

#include "kernels/body.h"
#include "simd/elementary.h"

/* Whole exponents up to this one are multiplied out, which is faster and no less accurate. */
enum { MAX_WHOLE_EXPONENT = 128 };
#define MAX_ORDINARY_EXPONENT 16384.0F

#define HORNER(sum, x, c, scale)                                                                   \
    EACH (sum) [j] = splat((c)[COUNT(c) - 1] * (scale));                                           \
    UNROLLED for (int k = COUNT(c) - 2; k >= 0; k--) {                                             \
        EACH (sum) [j] = mad((sum)[j], (x)[j], splat((c)[k] * (scale)));                           \
    }

/* Right for a finite x and a y in (0, MAX_ORDINARY_EXPONENT]. Whatever can be is done in integers,
 * which leaves the multipliers to the polynomials. `step` is 0 if there is only one y. */
INLINE void ordinary_power(const vf *x, const vf *y, ptrdiff_t step, vf *result) {
    vf f[VECTORS], square[VECTORS], sum[VECTORS];
    EACH {
        f[j] = log2_ratio(x[j]);
        square[j] = mul(f[j], f[j]);
    }
    HORNER(sum, square, LOG2_TERMS, 0x1p23F)
    FORGET_MEMORY();
    EACH {
        vf logarithm = mad(sum[j], f[j], to_float(log2_whole(x[j])));
        vf factor = mul(y[j * step], splat(0x1p-23F));
        vf biased = mad(logarithm, factor, splat(EXP2_SHIFT));
        f[j] = mad(logarithm, factor, sub(splat(EXP2_SHIFT), biased));
        vi exponent = greater_int((vi)biased, (vi)splat(EXP2_SHIFT - 127));
        bool may_overflow = upper_bound(x[j]) > 4 || upper_bound(y[j * step]) > 32;
        if (may_overflow) exponent = lesser_int(exponent, (vi)splat(EXP2_SHIFT + 128));
        result[j] = where(above_int((vi)x[j], splat_int(0x7fffff)), (vf)shift_left(exponent, 23));
    }
    FORGET_MEMORY();
    HORNER(sum, f, EXP2_TERMS, 1)
    EACH
        result[j] = mul(result[j], sum[j]);
}

/* For an x that is not negative, and an exponent of 1 or more. */
INLINE void whole_power(const vf *x, int exponent, vf *result) {
    vf product[VECTORS];
    EACH
        product[j] = x[j];
    for (int bit = 30 - __builtin_clz((unsigned)exponent); bit >= 0; bit--) {
        EACH
            product[j] = mul(product[j], product[j]);
        if (exponent >> bit & 1) {
            EACH
                product[j] = mul(product[j], x[j]);
        }
    }
    EACH
        result[j] = product[j];
}

INLINE vf whole_part(vf y, int most) {
    return round_down(confine(y, splat(1), splat((float)most)));
}

/* The very products of whole_power, for `count` vectors whose exponents vary. `most` is a power of
 * two. */
INLINE void varying_whole_power(const vf *x, const vf *y, int count, int most, vf *result) {
    vi exponent[VECTORS], bits = splat_int(0);
    vf product[VECTORS];
    UNROLLED for (int j = 0; j < count; j++) {
        exponent[j] = to_int(whole_part(y[j], most));
        bits = either(bits, exponent[j]);
        product[j] = splat(1);
    }
    while (no_bits(bits, most, TS_NO_BET)) most >>= 1;
    for (int bit = most; bit; bit >>= 1) {
        UNROLLED for (int j = 0; j < count; j++) {
            vf square = mul(product[j], product[j]);
            vi clear = equal_int(both(exponent[j], splat_int(bit)), splat_int(0));
            product[j] = choose(clear, square, mul(square, x[j]));
        }
    }
    UNROLLED for (int j = 0; j < count; j++) result[j] = product[j];
}

INLINE vi is_whole(vf y) { return equal(y, whole_part(y, MAX_WHOLE_EXPONENT)); }
INLINE vi is_unusual(vf x, vf y) {
    vi outside = either(not_below(splat(0), y), not_at_most(y, splat(MAX_ORDINARY_EXPONENT)));
    return either(not_below(magnitude(x), splat(INFINITY)), either(outside, is_whole(y)));
}

/* The lanes that ordinary_power cannot do. */
static vf unusual_power(vf base, vf y) {
    vf x = greater(splat(0), base);
    /* Stand-ins for the logarithms of 0 and infinity stay finite, so that y = 0 gives 1. */
    vf special = lesser(splat(1e30F), sub(x, splat(1e30F)));
    vi usual = both(below(splat(0), x), below(x, splat(INFINITY)));
    vf general = exp2_lanes(mul(y, choose(usual, log2_positive(x), special)));
    vf whole;
    varying_whole_power(&x, &y, 1, MAX_WHOLE_EXPONENT, &whole);
    return choose(is_whole(y), whole, general);
}

static void varying_power(const vf *restrict x, const vf *restrict y, vf *restrict result) {
    ordinary_power(x, y, 1, result);
    for (int j = 0; j < VECTORS; j++) {
        vi unusual = is_unusual(x[j], y[j]);
        if (none(unusual, TS_BET_SANE)) continue;
        result[j] = choose(unusual, unusual_power(x[j], y[j]), result[j]);
    }
}

/* For a y that ordinary_power can do. Returns false, having done nothing, if an x is infinite. */
INLINE bool finite_power(const vf *restrict x, vf y, vf *restrict result) {
    vi bits = splat_int(0), astray = bits, infinite = bits;
    EACH {
        bits = either(bits, (vi)x[j]);
        astray = either(astray, (vi)sub(x[j], x[j]));
    }
    if (no_bits(bits, -1, TS_NO_BET)) { /* a background, or a part that is masked off */
        EACH
            result[j] = splat(0);
        return true;
    }
    bool finite = no_bits(astray, -1, TS_BET_USUAL);
    for (int j = 0; RARELY(!finite) && j < VECTORS; j++) {
        infinite = either(infinite, equal(magnitude(x[j]), splat(INFINITY)));
    }
    if (RARELY(!finite) && !none(infinite, TS_BET_SANE)) return false;
    ordinary_power(x, &y, 0, result);
    for (int j = 0; RARELY(!finite) && j < VECTORS; j++) result[j] = keep_nan(x[j], result[j]);
    float base = upper_bound(x[0]);
    float most = base <= 1 ? 1.001F : base <= 4 && uniform_value(y) <= 4 ? 257 : INFINITY;
    EACH
        result[j] = promise(result[j], 0, most, finite ? splat(0) : x[j]);
    return true;
}

static void uniform_power(const vf *restrict x, float y, vf *restrict result) {
    vf each[VECTORS];
    if (y >= 1 && y <= MAX_WHOLE_EXPONENT && y == (float)(int)y) {
        EACH
            each[j] = greater(splat(0), x[j]);
        whole_power(each, (int)y, result);
    } else if (RARELY(!(y > 0 && y <= MAX_ORDINARY_EXPONENT))) {
        for (int j = 0; j < VECTORS; j++) result[j] = unusual_power(x[j], splat(y));
    } else if (RARELY(!finite_power(x, splat(y), result))) {
        EACH
            each[j] = splat(y);
        varying_power(x, each, result);
    }
}

/* The power of a chunk, with the op's argument k as the exponent. */
#define POWER(x, k, result)                                                                        \
    (HELD(k) ? uniform_power(x, uniform_value(in[k][0]), result) : varying_power(x, in[k], result))

#endif
