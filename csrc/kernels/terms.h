/* The lighting terms. Apart from dot, they take unit vectors or cosines. */
#ifndef TS_TERMS_H
#define TS_TERMS_H

#include "kernels/arithmetic.h"
#include "kernels/directions.h"
#include "kernels/gloss.h"

/* Below this squared length, L + V is the rounding error of opposite vectors. */
#define OPPOSITE 1e-12F

OP(dot, 0x7, 0x38, 0) {
    EACH
        OUT(0) = dot3(IN3(0), IN3(3));
}

/* NdotL and NdotV. Rounding can take the product of unit vectors just past 1. */
OP(cosine, 0x38, 0) {
    EACH
        OUT(0) = clamp(dot3(IN3(0), IN3(3)), -1, 1);
}

/* Sets sum to L + V, and returns its length, or infinity where H is zero. */
INLINE vf bisect(const vf light[3], const vf view[3], vf sum[3]) {
    UNROLLED for (int k = 0; k < 3; k++) sum[k] = add(light[k], view[k]);
    vf square = dot3(sum, sum);
    vf usable = choose(below(square, splat(OPPOSITE)), splat(INFINITY), square);
    return root(promise(usable, OPPOSITE, INFINITY, square));
}

/* Blinn 1977. (light, view) */
OP(half_vector, 0x7, 0) {
    EACH {
        vf sum[3], scale = quotient(splat(1), bisect(IN3(0), IN3(3), sum));
        UNROLLED for (int k = 0; k < 3; k++) OUT(k) = mul(sum[k], scale);
    }
}

INLINE vf half_cosine(const vf normal[3], const vf light[3], const vf view[3]) {
    vf sum[3], length = bisect(light, view, sum);
    return clamp(quotient(dot3(normal, sum), length), -1, 1);
}

/* (normal, light, view) */
OP(ndoth, 0x1f8, 0x38, 0) {
    EACH
        OUT(0) = half_cosine(IN3(0), IN3(3), IN3(6));
}

/* (cosine, exponent) */
OP(specular, 0x2, 0) { gloss_power(HELD(1), in[0], in[1], out[0]); }

/* pow(1 - NdotV, power), with NdotV as argument 0 and the power as argument k. */
INLINE void grazing_weight(const unsigned held, const vf *const *in, int k, vf weight[VECTORS]) {
    vf grazing[VECTORS];
    EACH
        grazing[j] = sub(splat(1), saturate(IN(0)));
    POWER(grazing, k, weight);
}

/* Schlick 1994. (NdotV, f0, power) */
OP(fresnel, 0x6, 0) {
    vf weight[VECTORS];
    grazing_weight(held, in, 2, weight);
    EACH
        OUT(0) = mix(IN(1), splat(1), weight[j]);
}

/* Smith 1978, with each channel as a trapezoid in the wrapped hue. */
INLINE void hsv_lanes(vf hue, vf saturation, vf value, vf *const *out, int j) {
    vf sixths = mul(sub(hue, round_down(hue)), splat(6)), chroma = mul(value, saturation);
    vf missing[3] = {sub(splat(2), magnitude(sub(sixths, splat(3)))),
                     sub(magnitude(sub(sixths, splat(2))), splat(1)),
                     sub(magnitude(sub(sixths, splat(4))), splat(1))};
    UNROLLED for (int k = 0; k < 3; k++) OUT(k) = mad(minus(chroma), saturate(missing[k]), value);
}

OP(hsv_to_rgb, 0x6, 0) {
    EACH
        hsv_lanes(IN(0), IN(1), IN(2), out, j);
}

/* (NdotV, power, bias, scale, saturation, value) */
OP(laser, 0x3e, 0) {
    vf weight[VECTORS];
    grazing_weight(held, in, 1, weight);
    EACH
        hsv_lanes(mul(add(weight[j], IN(2)), IN(3)), IN(4), IN(5), out, j);
}

#endif
