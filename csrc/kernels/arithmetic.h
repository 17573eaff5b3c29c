/* The ops of ordinary formulas. Truth is 1 or 0, and NaN passes through as it does in NumPy. */
#include <float.h>

#include "kernels/power.h"

INLINE vf truth(vi mask) { return where(mask, splat(1)); }
INLINE vf keep_nan(vf from, vf x) { return (vf)((vi)x | (from != from)); }

/* The sign of the divisor, as in NumPy, even where the quotient rounds up to a whole number. */
INLINE vf modulo(vf a, vf b) {
    vf r = mad(-b, round_down(a / b), a);
    return r + where(((r < 0) & (b > 0)) | ((r > 0) & (b < 0)), b);
}

INLINE vf logarithm(vf x) {
    vf y = choose(x < INFINITY, log2_positive(x) * TS_LN_2, x);
    return choose(x == 0, splat(-INFINITY), choose(x < 0, splat(NAN), y));
}

INLINE vf smooth(vf t) {
    t = saturate(t);
    return t * t * mad(t, splat(-2), splat(3));
}

/* clang-format off */
OP2(add, a + b, 0x2, 0)
OP2(subtract, a - b, 0x1, 0x2, 0)
OP2(multiply, a * b, 0x2, 0)
OP2(divide, a / b, 0x1, 0x2, 0)
OP3(mad, mad(a, b, c), 0x6, 0x2, 0x4, 0)
OP1(negative, -a)
OP1(absolute, magnitude(a))
OP1(sign, keep_nan(a, truth(a > 0) - truth(a < 0)))
OP2(minimum, keep_nan(a, lesser(a, b)), 0x2, 0)
OP2(maximum, keep_nan(a, greater(a, b)), 0x2, 0)
OP1(saturate, saturate(a))
OP1(floor, round_down(a))
OP1(ceil, -round_down(-a))
OP1(round, round_even(a))
OP1(frac, a - round_down(a))
OP2(mod, modulo(a, b), 0)
OP1(sqrt, root(a))
OP1(exp, exp2_lanes(a * TS_LOG2_E))
OP1(log, logarithm(a))
OP1(sin, sine(a, 0))
OP1(cos, sine(a, 0.5F))
OP1(arccos, arctangent(root((1.0F - a) * (1.0F + a)), a))
OP2(arctan2, arctangent(a, b), 0)
OP2(less, truth(a < b), 0x1, 0x2, 0)
OP2(less_equal, truth(a <= b), 0x1, 0x2, 0)
OP2(equal, truth(a == b), 0)
OP2(not_equal, truth(a != b), 0)
OP3(where, choose(a != 0, b, c), 0x4, 0)
OP3(lerp, mix(a, b, c), 0x3, 0)
/* clang-format on */

OP(power, 0x2, 0) { POWER(in[0], 1, out[0]); }

/* (low, high) to the (scale, bias) that smoothstep and rim take. It is an op of its own so that
 * uniform edges cost one division a call. Equal edges make a step that is 1 from the edge up. */
OP(edges, 0) {
    EACH {
        vf width = IN(1) - IN(0);
        OUT(0) = choose(width == 0, splat(FLT_MAX), 1.0F / width);
        OUT(1) = truth(width == 0);
    }
}

/* (x, low, scale, bias) */
OP(smoothstep, 0xe, 0) {
    EACH
        OUT(0) = smooth(mad(IN(0) - IN(1), IN(2), IN(3)));
}

/* IEC 61966-2-1, continued above 1 by the power and below 0 by the straight part. */
OP(srgb_to_linear, 0) {
    vf base[VECTORS], curve[VECTORS];
    EACH
        base[j] = mad(IN(0) - 1.0F, splat(1 / 1.055F), splat(1));
    uniform_power(base, 2.4F, curve);
    EACH
        OUT(0) = choose(IN(0) <= 0.04045F, IN(0) * (1 / 12.92F), curve[j]);
}

OP(linear_to_srgb, 0) {
    vf curve[VECTORS];
    uniform_power(in[0], 1 / 2.4F, curve);
    EACH
        OUT(0) = choose(IN(0) <= 0.0031308F, IN(0) * 12.92F,
                        mad(curve[j] - 1.0F, splat(1.055F), splat(1)));
}
