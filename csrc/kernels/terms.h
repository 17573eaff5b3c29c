/* The lighting terms. Apart from normalize, length and dot, they take unit vectors or cosines.
 * A shortcut skips work for a chunk only where every lane would get the same bytes anyway. */
#include "kernels/arithmetic.h"

/* Squared lengths between these neither overflow nor lose bits. */
#define SHORTEST 1e-30F
#define LONGEST 1e30F
/* Below this squared length, L + V is the rounding error of opposite vectors. */
#define OPPOSITE 1e-12F

/* Scales the vectors whose squares would overflow or vanish by a power of two, and returns what
 * undoes that. Denormals are read from their bits, as arithmetic takes them for 0. */
static vf bring_into_range(vf v[3]) {
    vf square = dot3(v, v);
    vi tiny = square<SHORTEST, huge = square> LONGEST;
    for (int k = 0; k < 3; k++) {
        vi bits = (vi)magnitude(v[k]);
        vf denormal = flip_sign(to_float(bits) * 0x1p-49F, (vi)v[k]);
        vf raised = choose(bits < 0x800000, denormal, v[k] * 0x1p100F);
        v[k] = choose(tiny, raised, choose(huge, v[k] * 0x1p-75F, v[k]));
    }
    return choose(tiny, splat(0x1p-100F), choose(huge, splat(0x1p75F), splat(1)));
}

INLINE vi out_of_range(const vf v[3], vf square) {
    vi zero = (vi)magnitude((vf)((vi)v[0] | (vi)v[1] | (vi)v[2])) == 0;
    return ((square < SHORTEST) & ~zero) | (square > LONGEST);
}

/* Buffers mostly hold unit vectors already. For those, one Newton step from 1 is exact enough. */
INLINE vi nearly_unit(vf square) { return magnitude(square - 1.0F) < 0x1p-13F; }
INLINE vf newton_from_one(vf square) { return mad(square, splat(-0.5F), splat(1.5F)); }
INLINE vf inverse_length(vf square) {
    return choose(nearly_unit(square), newton_from_one(square),
                  1.0F / root(greater(splat(1e-36F), square)));
}

OP(normalize) {
    vf square[VECTORS], scale[VECTORS];
    vi unit = splat_int(-1), extreme = splat_int(0);
    EACH {
        square[j] = dot3(IN3(0), IN3(0));
        unit &= nearly_unit(square[j]);
    }
    if (all(unit)) {
        EACH
            scale[j] = newton_from_one(square[j]);
    } else {
        EACH
            scale[j] = inverse_length(square[j]);
        EACH
            extreme |= out_of_range(IN3(0), square[j]);
    }
    UNROLLED for (int k = 0; k < 3; k++) {
        EACH
            out[k][j] = in[k][j] * scale[j];
    }
    if (RARELY(any(extreme))) {
        EACH {
            vf v[3] = {in[0][j], in[1][j], in[2][j]};
            bring_into_range(v);
            UNROLLED for (int k = 0; k < 3; k++) out[k][j] = v[k] * inverse_length(dot3(v, v));
        }
    }
}

OP(length) {
    EACH {
        vf v[3] = {in[0][j], in[1][j], in[2][j]}, square = dot3(v, v);
        out[0][j] = root(square);
        if (RARELY(any(out_of_range(IN3(0), square)))) {
            vf undo = bring_into_range(v);
            out[0][j] = root(dot3(v, v)) * undo;
        }
    }
}

OP(dot) {
    EACH
        out[0][j] = dot3(IN3(0), IN3(3));
}

/* NdotL and NdotV. Rounding can take the product of unit vectors just past 1. */
OP(cosine) {
    EACH
        out[0][j] = clamp(dot3(IN3(0), IN3(3)), -1, 1);
}

/* Sets sum to L + V, and returns its length, or infinity where H is zero. */
INLINE vf bisect(const vf light[3], const vf view[3], vf sum[3]) {
    UNROLLED for (int k = 0; k < 3; k++) sum[k] = light[k] + view[k];
    vf square = dot3(sum, sum);
    return choose(square < OPPOSITE, splat(INFINITY), root(square));
}

/* Blinn 1977. (light, view) */
OP(half_vector) {
    EACH {
        vf sum[3], scale = 1.0F / bisect(IN3(0), IN3(3), sum);
        UNROLLED for (int k = 0; k < 3; k++) out[k][j] = sum[k] * scale;
    }
}

/* (normal, light, view) */
OP(ndoth) {
    EACH {
        vf sum[3], length = bisect(IN3(3), IN3(6), sum);
        out[0][j] = clamp(dot3(IN3(0), sum) / length, -1, 1);
    }
}

/* smoothstep(0.005, 0.01, pow(x, exponent)), the hard highlight of a toon look. As ln x <= x - 1,
 * it is 0 wherever exponent * (x - 1) < ln 0.005: nearly everywhere. */
OP(highlight) {
    vi dark = splat_int(-1);
    EACH
        dark &= (mad(in[0][j], in[1][j], -in[1][j]) < -5.4F) & (in[1][j] > 6.0F);
    EACH
        out[0][j] = splat(0);
    if (all(dark)) return;
    vf spot[VECTORS];
    POWER(in[0], 1, spot);
    EACH
        out[0][j] = smooth(mad(spot[j], splat(200), splat(-1)));
}

/* (NdotL, NdotV, threshold, then low, scale and bias as for smoothstep). The power is at most 1,
 * so there is no rim where 1 - NdotV alone is under the low edge. */
OP(rim) {
    vi bare = splat_int(-1);
    vf reach[VECTORS];
    EACH {
        reach[j] = where(in[0][j] > 0, 1.0F - in[1][j]) * 1.001F + (in[0][j] + in[1][j]) * 0.0F;
        bare &= (reach[j] < in[3][j]) & (in[2][j] > 1e-6F) & (in[4][j] > 0);
    }
    EACH
        out[0][j] = splat(0);
    if (all(bare)) return;
    POWER(in[0], 2, reach);
    EACH
        out[0][j] = smooth(mad(mad(1.0F - in[1][j], reach[j], -in[3][j]), in[4][j], in[5][j]));
}

/* Schlick 1994. (NdotV, f0, power) */
OP(fresnel) {
    vf grazing[VECTORS], weight[VECTORS];
    EACH
        grazing[j] = 1.0F - saturate(in[0][j]);
    POWER(grazing, 2, weight);
    EACH
        out[0][j] = mix(in[1][j], splat(1), weight[j]);
}

/* Smith 1978, with each channel as a trapezoid in the wrapped hue. */
INLINE void hsv_lanes(vf hue, vf saturation, vf value, vf out[][VECTORS], int j) {
    vf sixths = (hue - round_down(hue)) * 6.0F, chroma = value * saturation;
    vf missing[3] = {2.0F - magnitude(sixths - 3.0F), magnitude(sixths - 2.0F) - 1.0F,
                     magnitude(sixths - 4.0F) - 1.0F};
    UNROLLED for (int k = 0; k < 3; k++) out[k][j] = mad(-chroma, saturate(missing[k]), value);
}

OP(hsv_to_rgb) {
    EACH
        hsv_lanes(in[0][j], in[1][j], in[2][j], out, j);
}

/* (NdotV, power, bias, scale, saturation, value) */
OP(laser) {
    vf grazing[VECTORS], weight[VECTORS];
    EACH
        grazing[j] = 1.0F - saturate(in[0][j]);
    POWER(grazing, 1, weight);
    EACH
        hsv_lanes((weight[j] + in[2][j]) * in[3][j], in[4][j], in[5][j], out, j);
}
