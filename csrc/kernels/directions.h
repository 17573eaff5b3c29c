/* Lengths and unit vectors, at any finite length. */
#ifndef TS_DIRECTIONS_H
#define TS_DIRECTIONS_H

#include "kernels/body.h"

/* Squared lengths between these neither overflow nor lose bits. */
#define SHORTEST 1e-30F
#define LONGEST 1e30F

/* Scales the vectors whose squares would overflow or vanish by a power of two, and returns what
 * undoes that. Arithmetic takes denormals for 0, so those of the caller's own numbers are read from
 * their bits. Whether one survives an op differs between CPUs, so any others stay 0. */
static vf bring_into_range(const ts_step *step, vf v[3]) {
    vf square = dot3(v, v);
    vi tiny = below(square, splat(SHORTEST)), huge = below(splat(LONGEST), square);
    for (int k = 0; k < 3; k++) {
        vi bits = (vi)magnitude(v[k]);
        vf denormal = flip_sign(mul(to_float(bits), splat(0x1p-49F)), (vi)v[k]);
        vf raised = mul(v[k], splat(0x1p100F));
        if (step->given >> k & 1)
            raised = choose(above_int(bits, splat_int(0x7fffff)), raised, denormal);
        v[k] = choose(tiny, raised, choose(huge, mul(v[k], splat(0x1p-75F)), v[k]));
    }
    return choose(tiny, splat(0x1p-100F), choose(huge, splat(0x1p75F), splat(1)));
}

/* Has a bit besides the sign where a vector needs bring_into_range. */
INLINE vi out_of_range(const vf v[3], vf square) {
    vi bits = either(either((vi)v[0], (vi)v[1]), (vi)v[2]);
    return either(both(below(square, splat(SHORTEST)), bits), below(splat(LONGEST), square));
}

/* Buffers mostly hold unit vectors already, and those are left as they are. A vector counts as one
 * if its square is within 3e-7 of 1, as normalising would leave it, which is when this has none of
 * NOT_UNIT's bits. */
enum { NOT_UNIT = -8 };
#define UNIT_LEAST 0.999999F
INLINE vi off_unit(vf square) { return sub_int((vi)square, splat_int(0x3f800000 - 5)); }

INLINE vf inverse_length(vf square) {
    vi unit = equal_int(both(off_unit(square), splat_int(NOT_UNIT)), splat_int(0));
    return choose(unit, splat(1), quotient(splat(1), root(greater(splat(1e-36F), square))));
}

INLINE void rescale(const vf v[3], vf scale, vf *const *out, int j) {
    UNROLLED for (int k = 0; k < 3; k++) OUT(k) = mul(v[k], scale);
}

/* Does again what normalize has got wrong, if anything. */
static void normalize_extremes(const ts_step *step, const vf *const *in, vf *const *out) {
    for (int j = 0; j < VECTORS; j++) {
        vf v[3] = {in[0][j], in[1][j], in[2][j]};
        if (no_bits(out_of_range(v, dot3(v, v)), INT32_MAX, TS_BET_SANE)) continue;
        bring_into_range(step, v);
        vf square = dot3(v, v);
        rescale(v, inverse_length(square), out, j);
    }
}

/* Whether normalising would leave every vector of a chunk as it is. */
INLINE bool all_settled(const vf *const *in, const vf *square) {
    vi astray = splat_int(0), astray_unless_zero = astray;
    EACH {
        vi bits = (vi)magnitude((vf)either(either((vi)in[0][j], (vi)in[1][j]), (vi)in[2][j]));
        astray = either(astray, off_unit(square[j]));
        astray_unless_zero =
            either(astray_unless_zero, both(above_int(bits, splat_int(0)), off_unit(square[j])));
    }
    if (!no_bits(astray, NOT_UNIT, TS_BET_UNIT))
        return RECORDING && no_bits(astray_unless_zero, NOT_UNIT, TS_BET_UNIT_OR_ZERO);
    promise(*square, UNIT_LEAST, 1.001F, splat(0));
    return true;
}

/* Whether every square is from 2^-64 up to 2^64. */
INLINE bool all_ordinary(const vf *square) {
    vi astray = splat_int(0);
    EACH
        astray = either(astray, sub_int((vi)square[j], (vi)splat(0x1p-64F)));
    return no_bits(astray, -(1 << 30), TS_BET_NOT_ZERO);
}

INLINE vf unit_component(vf x) { return promise(x, -1.001F, 1.001F, splat(0)); }

/* Each stage is short, so that the roots and divisions follow each other without a gap. */
OP(normalize, 0) {
    vf square[VECTORS], scale[VECTORS];
    EACH
        square[j] = dot3(IN3(0), IN3(0));
    FORGET_MEMORY();
    if (all_settled(in, square)) {
        UNROLLED for (int k = 0; k < 3; k++) {
            EACH
                OUT(k) = unit_component(IN(k));
        }
        return;
    }
    bool ordinary = all_ordinary(square);
    EACH
        scale[j] =
            inverse_length(ordinary ? promise(square[j], 0x1p-64F, 0x1p64F, splat(0)) : square[j]);
    FORGET_MEMORY();
    EACH
        rescale(IN3(0), scale[j], out, j);
    if (!ordinary) normalize_extremes(step, in, out);
    for (int k = 0; RECORDING && ordinary && k < 3; k++) unit_component(*out[k]);
}

OP(length, 0) {
    EACH {
        vf v[3] = {IN(0), IN(1), IN(2)}, square = dot3(v, v);
        OUT(0) = root(square);
        if (RARELY(!no_bits(out_of_range(v, square), INT32_MAX, TS_BET_SANE))) {
            vf undo = bring_into_range(step, v);
            OUT(0) = mul(root(dot3(v, v)), undo);
        }
    }
}

#endif
