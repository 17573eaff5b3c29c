/* The highlight and the rim of a toon look. Each is exactly 0 or 1 nearly everywhere, and a rough
 * estimate tells which. The estimates count on unit vectors and on cosines, as the terms give. */
#include "kernels/terms.h"

/* The square of the NdotH * lit under which a highlight is 0, by ln x <= x - 1 and ln 0.005 > -5.4.
 * A NaN for a highlight that may be anywhere. */
INLINE vf highlight_start(vf exponent) {
    vf start = sub(splat(0.999995F), quotient(splat(5.4F), exponent));
    return choose(below(splat(6), exponent), mul(start, start), splat(NAN));
}

/* Compares (NdotL + NdotV)^2 with |L + V|^2, which takes no root, and reuses what a look has
 * already worked out. The margins cover the digits that these forms lose. */
INLINE vi may_shine(const vf normal[3], const vf light[3], const vf view[3], vf lit, vf start) {
    vf along = add(dot3(normal, light), dot3(normal, view)), square = dot3(view, view);
    vf known = sub(dot3(light, light), splat(3e-6F));
    if (upper_bound(minus(square)) <= -UNIT_LEAST) {
        known = add(known, splat(1));
        square = splat(0);
    }
    UNROLLED for (int k = 0; k < 3; k++) square = mad(view[k], add(light[k], light[k]), square);
    vf limit = mad(known, start, splat(-2e-6F));
    vf reach = mul(along, along);
    if (upper_bound(magnitude(lit)) > SMOOTH_MOST)
        reach = mul(add(reach, splat(2e-6F)), mul(lit, lit));
    return not_below(mad(square, minus(start), reach), limit);
}

/* (normal, light, view, lit, exponent): smoothstep(0.005, 0.01, pow(NdotH * lit, exponent)) */
OP(highlight, 0x5f8, 0x438, 0x400, 0) {
    vi near = splat_int(0);
    vf start = highlight_start(in[10][0]), base[VECTORS], spot[VECTORS];
    EACH {
        if (!HELD(10)) start = highlight_start(IN(10));
        near = either(near, may_shine(IN3(0), IN3(3), IN3(6), IN(9), start));
    }
    if (none(near, TS_BET_FLAT)) {
        EACH
            OUT(0) = splat(0);
        return;
    }
    FORGET_MEMORY();
    EACH
        base[j] = mul(half_cosine(IN3(0), IN3(3), IN3(6)), IN(9));
    gloss_power(HELD(10), base, in[10], spot);
    EACH
        OUT(0) = smooth(mad(spot[j], splat(200), splat(-1)));
}

/* A float's bits, as a number, are 2^23 * (127 + log2 x), less at most 2^23 * ROUGHNESS. For 0 and
 * what is negative they are lower than for any positive x. */
#define ROUGHNESS 0.0861F
INLINE vf rough_logarithm(vf x) { return to_float((vi)x); }

/* The sums of rough logarithms under which a rim is 0, and over which it is 1. */
typedef struct {
    vf dark, full;
} rim_band;

/* For edges out of the ordinary, the band takes in everything. Under a very small threshold it
 * has no upper end, as a NdotL of 0 would pass that. */
INLINE rim_band band_of_rim(vf threshold, vf low, vf scale, vf bias) {
    vi usual = both(at_most(splat(0), threshold), below(threshold, splat(16)));
    usual = both(usual, both(below(splat(0.02F), low), below(low, splat(4))));
    usual = both(usual, both(below(splat(0.25F), scale), at_most(splat(0), bias)));
    usual = both(usual, both(at_most(bias, splat(1)), at_most(bias, mul(scale, splat(1e-6F)))));
    vf weight = add(threshold, splat(1)), high = add(low, quotient(splat(1), scale));
    vf dark = mad(weight, splat(127 - ROUGHNESS - 0.001F), log2_positive(low));
    vf full = mad(weight, splat(127 + 0.001F), log2_positive(high));
    vi steep = both(usual, below(splat(0.06F), threshold));
    return (rim_band){choose(usual, mul(dark, splat(0x1p23F)), splat(-INFINITY)),
                      choose(steep, mul(full, splat(0x1p23F)), splat(INFINITY))};
}

/* Fills in the result, and returns true, if no lane is near the edge. */
INLINE bool rim_is_flat(const vf *const *in, vf *const *out) {
    rim_band band = band_of_rim(in[2][0], in[3][0], in[4][0], in[5][0]);
    vi near = splat_int(0);
    EACH {
        vf ndotl = unclamped(in[0][j]), ndotv = unclamped(in[1][j]);
        vf sum = mad(rough_logarithm(ndotl), in[2][0], rough_logarithm(sub(splat(1), ndotv)));
        vi full = below(band.full, sum);
        near =
            either(near, either(toggle(not_below(sum, band.dark), full), either_nan(ndotl, ndotv)));
        OUT(0) = truth(full);
    }
    return none(near, TS_BET_FLAT);
}

/* (NdotL, NdotV, threshold, then low, scale and bias as for smoothstep) */
OP(rim, 0x3c, 0) {
    if ((held & 0x3c) == 0x3c && rim_is_flat(in, out)) return;
    vf reach[VECTORS];
    POWER(in[0], 2, reach);
    EACH
        OUT(0) = smooth(mad(mad(sub(splat(1), IN(1)), reach[j], minus(IN(3))), IN(4), IN(5)));
}
