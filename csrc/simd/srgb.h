/* The sRGB curve (IEC 61966-2-1) on [0, 1] alone, for texels and for 8-bit pixels. Each polynomial
 * is a minimax fit, with its largest error beside it. */
#ifndef TS_SRGB_H
#define TS_SRGB_H

#include "simd/elementary.h"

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
