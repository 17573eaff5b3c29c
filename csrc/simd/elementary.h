/* Logarithm, exponential and trigonometry. The C library's differ from one platform to the next.
 * Each polynomial is a minimax fit, with its largest error beside it. */
#ifndef TS_ELEMENTARY_H
#define TS_ELEMENTARY_H

#include "simd/lanes.h"

#define TS_PI 3.14159274F
#define TS_LOG2_E 1.44269502F
#define TS_LN_2 0.693147182F

#define COUNT(c) ((int)(sizeof(c) / sizeof((c)[0])))
#define POLYNOMIAL(x, c) polynomial(x, c, COUNT(c))

/* Horner's rule on the even and the odd powers side by side, which halves the latency. */
INLINE vf polynomial(vf x, const float *c, int count) {
    vf square = mul(x, x), sum[2] = {splat(c[count - 1]), splat(c[count - 2])};
    UNROLLED for (int i = 2; i < count; i++) sum[i % 2] =
        mad(sum[i % 2], square, splat(c[count - 1 - i]));
    return mad(sum[count % 2], x, sum[1 - count % 2]);
}

/* A positive x is 2^whole * m, with m between the roots of 1/2 and 2. The
 * whole part comes times 2^23, where it stands in a float's bits. */
enum { ROOT_HALF_BITS = 0x3f3504f3, EXPONENT_STEP = 1 << 23 };
INLINE vi log2_whole(vf x) {
    return both(sub_int((vi)x, splat_int(ROOT_HALF_BITS)), splat_int(-EXPONENT_STEP));
}
/* (m - 1) / (m + 1), whose odd powers make a short series for the logarithm of m. */
INLINE vf log2_ratio(vf x) {
    vf m = (vf)sub_int((vi)x, log2_whole(x));
    return quotient(sub(m, splat(1)), add(m, splat(1)));
}

/* log2(m) / ratio, in the ratio's square (1.2e-7), so that the relative error stays small near 1.
 */
static const float LOG2_TERMS[] = {2.88539052F, 0.961588323F, 0.595781744F};
/* 2^f, for f within 1/2 of 0 (9.1e-8). */
static const float EXP2_TERMS[] = {
    1, 0.693147004F, 0.240222424F, 0.0555073358F, 0.00967151299F, 0.00132647273F};
/* Adding this rounds to a whole number, and leaves it in the low bits as a float's exponent. */
#define EXP2_SHIFT (0x1.8p23F + 127)

/* For a positive, finite x. */
INLINE vf log2_positive(vf x) {
    vf ratio = log2_ratio(x);
    return mad(POLYNOMIAL(mul(ratio, ratio), LOG2_TERMS), ratio,
               mul(to_float(log2_whole(x)), splat(0x1p-23F)));
}

/* Exactly 0 from -127 down, and infinite from 127.5 up. */
INLINE vf exp2_lanes(vf x) {
    x = clamp(x, -127, 128);
    vf biased = add(x, splat(EXP2_SHIFT)), f = sub(x, sub(biased, splat(EXP2_SHIFT)));
    return mul(POLYNOMIAL(f, EXP2_TERMS), (vf)shift_left((vi)biased, 23));
}

/* sin(x + pi * phase), for a phase of 0 or 1/2 (5.3e-9). */
INLINE vf sine(vf x, float phase) {
    static const float c[] = {-0.166666597F, 0.008333073F, -0.000198099166F, 2.60607408e-06F};
    vf turns = round_even(mad(x, splat(1 / TS_PI), splat(phase))), k = sub(turns, splat(phase));
    vf r = mad(k, splat(8.74227766e-08F), mad(k, splat(-TS_PI), x));
    r = clamp(r, -1.6F, 1.6F); /* beyond 2^24 the reduction fails; keep the result within 1 */
    vf square = mul(r, r), half = mul(turns, splat(0.5F));
    vf y = clamp(mad(mul(POLYNOMIAL(square, c), square), r, r), -1, 1);
    return flip_sign(y, unequal(half, round_down(half)));
}

/* atan2 (1.5e-8), blind to the sign of zero; (0, 0) gives 0. */
INLINE vf arctangent(vf y, vf x) {
    static const float c[] = {-0.333331674F,  0.199941367F,  -0.142142087F,  0.106789395F,
                              -0.0758057609F, 0.0435535163F, -0.0165811684F, 0.00297458656F};
    vf ax = magnitude(x), ay = magnitude(y), zero = splat(0);
    vi steep = below(ax, ay);
    vf t = quotient(choose(steep, ax, ay), choose(steep, ay, ax));
    t = choose(equal(ax, ay), where(unequal(ax, zero), splat(1)), t);
    vf square = mul(t, t), angle = mad(mul(POLYNOMIAL(square, c), square), t, t);
    angle = choose(steep, sub(splat(TS_PI / 2), angle), angle);
    return flip_sign(choose(below(x, zero), sub(splat(TS_PI), angle), angle), below(y, zero));
}

#endif
