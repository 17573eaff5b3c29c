/* The ops of ordinary formulas. Truth is 1 or 0, and NaN passes through as it does in NumPy. */
#ifndef TS_ARITHMETIC_H
#define TS_ARITHMETIC_H

#include <float.h>

#include "kernels/power.h"

INLINE vf truth(vi mask) { return where(mask, splat(1)); }
INLINE vi is_positive(vf x) { return below(splat(0), x); }
INLINE vi is_negative(vf x) { return below(x, splat(0)); }

/* The sign of the divisor, as in NumPy, even where the quotient rounds up to a whole number. */
INLINE vf modulo(vf a, vf b) {
    vf r = mad(minus(b), round_down(quotient(a, b)), a);
    vi opposed = either(both(is_negative(r), is_positive(b)), both(is_positive(r), is_negative(b)));
    return add(r, where(opposed, b));
}

INLINE vf logarithm(vf x) {
    vf y = choose(below(x, splat(INFINITY)), mul(log2_positive(x), splat(TS_LN_2)), x);
    return choose(equal(x, splat(0)), splat(-INFINITY), choose(is_negative(x), splat(NAN), y));
}

#define SMOOTH_MOST 1.000001F
INLINE vf smooth(vf t) {
    t = saturate(t);
    vf square = mul(t, t);
    return promise(mul(square, mad(t, splat(-2), splat(3))), 0, SMOOTH_MOST, t);
}

/* clang-format off */
OP2(add, add(a, b), 0x2, 0)
OP2(subtract, sub(a, b), 0x1, 0x2, 0)
OP2(multiply, mul(a, b), 0x2, 0)
OP2(divide, quotient(a, b), 0x1, 0x2, 0)
OP3(mad, mad(a, b, c), 0x6, 0x2, 0x4, 0)
OP1(negative, minus(a))
OP1(absolute, magnitude(a))
OP1(sign, keep_nan(a, sub(truth(is_positive(a)), truth(is_negative(a)))))
OP2(minimum, keep_nan(a, lesser(a, b)), 0x2, 0)
OP2(maximum, keep_nan(a, greater(a, b)), 0x2, 0)
OP1(saturate, saturate(a))
OP1(floor, round_down(a))
OP1(ceil, minus(round_down(minus(a))))
OP1(round, round_even(a))
OP1(frac, sub(a, round_down(a)))
OP2(mod, modulo(a, b), 0)
OP1(sqrt, root(a))
OP1(exp, exp2_lanes(mul(a, splat(TS_LOG2_E))))
OP1(log, logarithm(a))
OP1(sin, sine(a, 0))
OP1(cos, sine(a, 0.5F))
OP1(arccos, arctangent(root(mul(sub(splat(1), a), add(splat(1), a))), a))
OP2(arctan2, arctangent(a, b), 0)
OP2(less, truth(below(a, b)), 0x1, 0x2, 0)
OP2(less_equal, truth(at_most(a, b)), 0x1, 0x2, 0)
OP2(equal, truth(equal(a, b)), 0)
OP2(not_equal, truth(unequal(a, b)), 0)
OP3(where, choose(unequal(a, splat(0)), b, c), 0x4, 0)
OP3(lerp, mix(a, b, c), 0x3, 0)
/* clang-format on */

OP(power, 0x2, 0) { POWER(in[0], 1, out[0]); }

/* (low, high) to the (scale, bias) that smoothstep and rim take. It is an op of its own so that
 * uniform edges cost one division a call. Equal edges make a step that is 1 from the edge up. */
OP(edges, 0) {
    EACH {
        vf width = sub(IN(1), IN(0));
        vi sharp = equal(width, splat(0));
        OUT(0) = choose(sharp, splat(FLT_MAX), quotient(splat(1), width));
        OUT(1) = truth(sharp);
    }
}

/* Whether uniform edges are well inside [-1, 1], so that it makes no odds if x was clamped. */
INLINE bool is_inside_unit(const vf *const *edges) {
    float low = uniform_value(*edges[0]), scale = uniform_value(*edges[1]);
    float bias = uniform_value(*edges[2]);
    return scale > 0 && bias >= 0 && (1 - low) * scale > 1.01F && (1 + low) * scale > 1.01F * bias;
}

/* (x, low, scale, bias) */
OP(smoothstep, 0xe, 0) {
    bool inside = (held & 0xe) == 0xe && upper_bound(in[0][0]) <= 1 && is_inside_unit(in + 1);
    EACH
        OUT(0) = smooth(mad(sub(inside ? unclamped(IN(0)) : IN(0), IN(1)), IN(2), IN(3)));
}

/* IEC 61966-2-1, continued above 1 by the power and below 0 by the straight part. */
OP(srgb_to_linear, 0) {
    vf base[VECTORS], curve[VECTORS];
    EACH
        base[j] = mad(sub(IN(0), splat(1)), splat(1 / 1.055F), splat(1));
    uniform_power(base, 2.4F, curve);
    EACH
        OUT(0) = choose(at_most(IN(0), splat(0.04045F)), mul(IN(0), splat(1 / 12.92F)), curve[j]);
}

OP(linear_to_srgb, 0) {
    vf curve[VECTORS];
    uniform_power(in[0], 1 / 2.4F, curve);
    EACH
        OUT(0) = choose(at_most(IN(0), splat(0.0031308F)), mul(IN(0), splat(12.92F)),
                        mad(sub(curve[j], splat(1)), splat(1.055F), splat(1)));
}

#endif
