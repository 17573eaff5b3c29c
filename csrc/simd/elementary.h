/* Logarithm, exponential, trigonometry and the sRGB curve. The C library's differ from one
 * platform to the next. Each polynomial is a minimax fit, with its largest error beside it. */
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
    vf square = x * x, sum[2] = {splat(c[count - 1]), splat(c[count - 2])};
    UNROLLED for (int i = 2; i < count; i++) sum[i % 2] =
        mad(sum[i % 2], square, splat(c[count - 1 - i]));
    return mad(sum[count % 2], x, sum[1 - count % 2]);
}

/* A positive x is 2^whole * (1 + fraction), with 1 + fraction between the roots of 1/2 and 2. */
enum { ROOT_HALF_BITS = 0x3f3504f3 };
INLINE vf log2_whole(vf x) { return to_float((vi)((vu)x - ROOT_HALF_BITS) >> 23); }
INLINE vf log2_fraction(vf x) {
    return (vf)((((vu)x - ROOT_HALF_BITS) & 0x7fffff) + ROOT_HALF_BITS) - 1.0F;
}

/* log2(1 + f) / f (2.5e-7), so that the relative error stays small near 1. */
static const float LOG2_TERMS[] = {1.4426949F, -0.721352458F, 0.480931163F, -0.360263467F,
                                   0.2868689F, -0.248322845F, 0.235709563F, -0.149733081F};
/* 2^f, for f within 1/2 of 0 (9.1e-8). */
static const float EXP2_TERMS[] = {
    1, 0.693147004F, 0.240222424F, 0.0555073358F, 0.00967151299F, 0.00132647273F};
/* Adding this rounds to a whole number, and leaves it in the low bits as a float's exponent. */
#define EXP2_SHIFT (0x1.8p23F + 127)

/* For a positive, finite x. */
INLINE vf log2_positive(vf x) {
    vf f = log2_fraction(x);
    return mad(POLYNOMIAL(f, LOG2_TERMS), f, log2_whole(x));
}

/* Exactly 0 from -127 down, and infinite from 127.5 up. */
INLINE vf exp2_lanes(vf x) {
    x = clamp(x, -127, 128);
    vf biased = x + EXP2_SHIFT, f = x - (biased - EXP2_SHIFT);
    return POLYNOMIAL(f, EXP2_TERMS) * (vf)((vu)biased << 23);
}

/* sin(x + pi * phase), for a phase of 0 or 1/2 (5.3e-9). */
INLINE vf sine(vf x, float phase) {
    static const float c[] = {-0.166666597F, 0.008333073F, -0.000198099166F, 2.60607408e-06F};
    vf turns = round_even(mad(x, splat(1 / TS_PI), splat(phase))), k = turns - phase;
    vf r = mad(k, splat(8.74227766e-08F), mad(k, splat(-TS_PI), x));
    r = clamp(r, -1.6F, 1.6F); /* beyond 2^24 the reduction fails; keep the result within 1 */
    vf square = r * r, half = turns * 0.5F;
    vf y = clamp(mad(POLYNOMIAL(square, c) * square, r, r), -1, 1);
    return flip_sign(y, half != round_down(half));
}

/* atan2 (1.5e-8), blind to the sign of zero; (0, 0) gives 0. */
INLINE vf arctangent(vf y, vf x) {
    static const float c[] = {-0.333331674F,  0.199941367F,  -0.142142087F,  0.106789395F,
                              -0.0758057609F, 0.0435535163F, -0.0165811684F, 0.00297458656F};
    vf ax = magnitude(x), ay = magnitude(y);
    vi steep = ay > ax;
    vf t = choose(steep, ax, ay) / choose(steep, ay, ax);
    t = choose(ax == ay, where(ax != 0, splat(1)), t);
    vf square = t * t, angle = mad(POLYNOMIAL(square, c) * square, t, t);
    angle = choose(steep, TS_PI / 2 - angle, angle);
    return flip_sign(choose(x < 0, TS_PI - angle, angle), y < 0);
}

/* The sRGB curve (IEC 61966-2-1) on [0, 1] alone, for texels and for 8-bit pixels. */
#define DECODE_TERMS_AT(s)                                                                         \
    {(float)(-2.27454281 * (s)),                                                                   \
     (float)(1.50341344 * (s) * (s)),                                                              \
     (float)(-0.156162277 * (s) * (s) * (s)),                                                      \
     (float)(-0.115643062 * (s) * (s) * (s) * (s)),                                                \
     (float)(0.0974867269 * (s) * (s) * (s) * (s) * (s)),                                          \
     (float)(-0.0536409542 * (s) * (s) * (s) * (s) * (s) * (s))}
/* In powers of 1 - x, and of 255 - byte. */
static const float DECODE_TERMS[] = DECODE_TERMS_AT(1),
                   DECODE_BYTE_TERMS[] = DECODE_TERMS_AT(1.0 / 255);
INLINE vf decode_unit(vf x) { /* 6e-6, and 1 gives 1 */
    vf t = 1.0F - x;
    return choose(x > 0.04045F, mad(POLYNOMIAL(t, DECODE_TERMS), t, splat(1)), x * (1 / 12.92F));
}

INLINE vf encode_unit(vf x) { /* 1.8e-5, or 1/200 of a level */
    static const float c[] = {0.537082016F,  0.986965656F, -0.161013186F, 0.117902011F,
                              -0.249890581F, 0.399322212F, 0.931913853F,  -1.6717571F,
                              -4.79182386F,  7.84667492F};
    return choose(x > 0.0031308F, POLYNOMIAL(root(x) - 0.5F, c), x * 12.92F);
}

#endif
