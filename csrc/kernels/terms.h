/* The lighting terms. Apart from normalize, length and dot, they take unit vectors or cosines.
 * A shortcut skips work for a chunk only where every lane would get the same bytes anyway. */
#include "kernels/arithmetic.h"
#include "simd/shuffle.h"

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
enum { NEARLY_ONE_SPAN = 4096, NEARLY_ONE_BITS = 0x3f800000 - NEARLY_ONE_SPAN / 2 };
INLINE vi nearly_unit(vf square) {
    return (((vu)square - NEARLY_ONE_BITS) & -(uint32_t)NEARLY_ONE_SPAN) == 0;
}
INLINE vf newton_from_one(vf square) { return mad(square, splat(-0.5F), splat(1.5F)); }
INLINE vf inverse_length(vf square) {
    return choose(nearly_unit(square), newton_from_one(square),
                  1.0F / root(greater(splat(1e-36F), square)));
}

/* Each stage is short, so that the roots and divisions follow each other without a gap. */
static void normalize_any(const vf *x, const vf *y, const vf *z, vf *restrict to_x,
                          vf *restrict to_y, vf *restrict to_z) {
    vf scale[VECTORS];
    vi least = splat_int(INT32_MAX), most = splat_int(0), extreme = splat_int(0);
    EACH {
        vf v[3] = {x[j], y[j], z[j]}, square = dot3(v, v);
        least = lesser_int(least, (vi)square);
        most = greater_int(most, (vi)square);
        scale[j] = inverse_length(square);
    }
    FORGET_MEMORY();
    EACH {
        to_x[j] = x[j] * scale[j];
        to_y[j] = y[j] * scale[j];
        to_z[j] = z[j] * scale[j];
    }
    if (!any((least < (vi)splat(SHORTEST)) | (most > (vi)splat(LONGEST)))) return;
    EACH {
        vf v[3] = {x[j], y[j], z[j]};
        extreme |= out_of_range(v, dot3(v, v));
    }
    for (int j = 0; RARELY(any(extreme)) && j < VECTORS; j++) {
        vf v[3] = {x[j], y[j], z[j]};
        bring_into_range(v);
        vf again = inverse_length(dot3(v, v));
        to_x[j] = v[0] * again;
        to_y[j] = v[1] * again;
        to_z[j] = v[2] * again;
    }
}

/* Bets that a chunk is nearly of unit length, and returns whether it was. It is in the planes `in`,
 * or else is packed xyz. */
INLINE bool normalize_nearly_unit(const vf *const *in, const char *packed, vf *const *out) {
    vu astray = {0};
    UNROLLED for (int first = 0; first < VECTORS; first += 4) {
        vf v[4][3], scale[4];
        UNROLLED for (int i = 0; i < 4; i++) {
            if (!in && i % 2 == 0)
                prefetch_ahead(packed + (size_t)(first + i) * 3 * sizeof(vf), 6 * sizeof(vf));
            if (!in) load3(packed + (size_t)(first + i) * 3 * sizeof(vf), v[i]);
            UNROLLED for (int k = 0; k < 3; k++) v[i][k] = in ? in[k][first + i] : v[i][k];
            vf square = dot3(v[i], v[i]);
            astray |= (vu)square - NEARLY_ONE_BITS;
            scale[i] = newton_from_one(square);
        }
        UNROLLED for (int i = 0; i < 12; i++) out[i % 3][first + i / 3] =
            v[i / 3][i % 3] * scale[i / 3];
    }
    return all((astray & -(uint32_t)NEARLY_ONE_SPAN) == 0);
}

INLINE bool worth_a_bet(float x, float y, float z) {
    return fabsf(x * x + y * y + z * z - 1) < 1e-3F;
}

OP(normalize, 0) {
    if (!worth_a_bet(in[0][0][0], in[1][0][0], in[2][0][0]) ||
        !normalize_nearly_unit(in, NULL, out)) {
        normalize_any(in[0], in[1], in[2], out[0], out[1], out[2]);
    }
}

static bool unpack_unit(const char *from, const ts_step *step, const ts_frame *frame) {
    quad lead = load_quad(from);
    vf *out[3];
    if (!worth_a_bet(lead[0], lead[1], lead[2])) return false;
    UNROLLED for (int k = 0; k < 3; k++) out[k] = (vf *)(frame->registers + step->results[k]);
    for (size_t left = frame->count; left; left -= CHUNK, from += sizeof(float) * 3 * CHUNK) {
        if (!normalize_nearly_unit(NULL, from, out)) return false;
        UNROLLED for (int k = 0; k < 3; k++) out[k] += VECTORS;
    }
    return true;
}

OP(length, 0) {
    EACH {
        vf v[3] = {IN(0), IN(1), IN(2)}, square = dot3(v, v);
        OUT(0) = root(square);
        if (RARELY(any(out_of_range(IN3(0), square)))) {
            vf undo = bring_into_range(v);
            OUT(0) = root(dot3(v, v)) * undo;
        }
    }
}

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
    UNROLLED for (int k = 0; k < 3; k++) sum[k] = light[k] + view[k];
    vf square = dot3(sum, sum);
    return choose(square < OPPOSITE, splat(INFINITY), root(square));
}

/* Blinn 1977. (light, view) */
OP(half_vector, 0x7, 0) {
    EACH {
        vf sum[3], scale = 1.0F / bisect(IN3(0), IN3(3), sum);
        UNROLLED for (int k = 0; k < 3; k++) OUT(k) = sum[k] * scale;
    }
}

/* (normal, light, view) */
OP(ndoth, 0x1f8, 0x38, 0) {
    EACH {
        vf sum[3], length = bisect(IN3(3), IN3(6), sum);
        OUT(0) = clamp(dot3(IN3(0), sum) / length, -1, 1);
    }
}

/* smoothstep(0.005, 0.01, pow(x, exponent)), the hard highlight of a toon look. As ln x <= x - 1,
 * it is 0 wherever exponent * (x - 1) < ln 0.005: nearly everywhere. */
OP(highlight, 0x2, 0) {
    vi dark = splat_int(-1);
    EACH
        dark &= (mad(IN(0), IN(1), -IN(1)) < -5.4F) & (IN(1) > 6.0F);
    if (all(dark)) {
        EACH
            OUT(0) = splat(0);
        return;
    }
    vf spot[VECTORS];
    POWER(in[0], 1, spot);
    EACH
        OUT(0) = smooth(mad(spot[j], splat(200), splat(-1)));
}

/* (NdotL, NdotV, threshold, then low, scale and bias as for smoothstep). The power is at most 1,
 * so there is no rim where 1 - NdotV alone is under the low edge. */
OP(rim, 0x3c, 0) {
    vi bare = splat_int(-1);
    vf reach[VECTORS];
    EACH {
        reach[j] = where(IN(0) > 0, 1.0F - IN(1)) * 1.001F + (IN(0) + IN(1)) * 0.0F;
        bare &= (reach[j] < IN(3)) & (IN(2) > 1e-6F) & (IN(4) > 0);
    }
    if (all(bare)) {
        EACH
            OUT(0) = splat(0);
        return;
    }
    POWER(in[0], 2, reach);
    EACH
        OUT(0) = smooth(mad(mad(1.0F - IN(1), reach[j], -IN(3)), IN(4), IN(5)));
}

/* pow(1 - NdotV, power), with NdotV as argument 0 and the power as argument k. */
INLINE void grazing_weight(const unsigned held, const vf *const *in, int k, vf weight[VECTORS]) {
    vf grazing[VECTORS];
    EACH
        grazing[j] = 1.0F - saturate(IN(0));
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
    vf sixths = (hue - round_down(hue)) * 6.0F, chroma = value * saturation;
    vf missing[3] = {2.0F - magnitude(sixths - 3.0F), magnitude(sixths - 2.0F) - 1.0F,
                     magnitude(sixths - 4.0F) - 1.0F};
    UNROLLED for (int k = 0; k < 3; k++) out[k][j] = mad(-chroma, saturate(missing[k]), value);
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
        hsv_lanes((weight[j] + IN(2)) * IN(3), IN(4), IN(5), out, j);
}
