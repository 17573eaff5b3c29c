/* The lane types: LANES floats (vf) or integers (vi). A mask is a vi of 0 or -1. They are real
 * vectors (vectors.h) or, with TS_RECORDING, stand-ins that write down what is done to them
 * (fusion/recording.h). Code that keeps to these functions works on both:
 *
 *   add, sub, mul, quotient, minus, magnitude, root, round_down, round_even
 *   mad(a, b, c)          a * b + c, rounded once
 *   lesser, greater       a < b ? a : b and a > b ? a : b, so a NaN on either side gives b
 *   below, at_most, equal masks, false for a NaN
 *   not_below, not_at_most, unequal, either_nan: masks, true for a NaN
 *   choose(mask, a, b)    a where mask is -1, b where it is 0
 *   both, either, toggle  and, or and exclusive or, bit by bit
 *   add_int, sub_int, above_int, equal_int, lesser_int, greater_int, shift_left
 *   splat, splat_int, to_float, to_int
 *   uniform_value(x)      the float in every lane of a uniform
 *   pick(row, index)      row[index], for an index below 8 in a row of at least 8
 *   gather(row, index)    row[index], for any index
 *   load, load_quad, join, SHUFFLE
 *   none(mask, bet), no_bits(x, bits, bet): whether that holds in every lane. These are the only
 *                         ways to branch on a varying value.
 *
 * Each is exactly rounded or moves bits, so every level gives the same bytes. Three more cost
 * nothing, and let a recording drop work:
 *
 *   upper_bound(x)        infinity, unless every lane is known to be a number no greater
 *   promise(x, low, high, like)  x, which is within these, or a NaN where `like` is one
 *   unclamped(x)          x, or what it was before a clamp to [-1, 1], for a reader that gives the
 *                         same result for either */
#ifndef TS_LANES_H
#define TS_LANES_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "simd/bet.h"

#define INLINE static inline __attribute__((always_inline))
#ifdef TS_RECORDING
#define UNROLLED
#elif defined(__clang__) /* which takes a count as an order to unroll before bounds are known */
#define UNROLLED _Pragma("clang loop unroll(full)")
#else
#define UNROLLED _Pragma("GCC unroll 16")
#endif
#define RARELY(x) __builtin_expect(!!(x), 0)

#ifdef TS_RECORDING
#include "fusion/recording.h"
#else
#include "simd/vectors.h"
#endif

INLINE vf where(vi mask, vf x) { return (vf)both(mask, (vi)x); }
INLINE vi choose_int(vi mask, vi a, vi b) { return (vi)choose(mask, (vf)a, (vf)b); }
INLINE vf flip_sign(vf x, vi sign) { return (vf)toggle((vi)x, both(sign, splat_int(INT32_MIN))); }
/* These two keep a NaN... */
INLINE vf clamp(vf x, float low, float high) { return lesser(splat(high), greater(splat(low), x)); }
INLINE vf saturate(vf x) { return clamp(unclamped(x), 0, 1); }
/* ...and this one turns it into low, which makes the result safe to convert to an index. */
INLINE vf confine(vf x, vf low, vf high) {
#ifdef __aarch64__ /* clang would use FMAXNM, which lets a signalling NaN through */
    return choose(below(low, x), lesser(x, high), low);
#else
    return lesser(greater(x, low), high);
#endif
}
/* x, or a NaN where `from` is one. */
INLINE vf keep_nan(vf from, vf x) { return (vf)either((vi)x, unequal(from, from)); }
/* Adding 0 clears denormals and the sign of zero. */
INLINE vf one_zero(vf x) { return add(x, splat(0)); }
/* As a result is stored: with one NaN too. */
INLINE vf one_spelling(vf x) { return choose(unequal(x, x), splat(NAN), one_zero(x)); }
INLINE vf mix(vf a, vf b, vf t) { return mad(sub(b, a), t, a); }
INLINE void cross3(const vf a[3], const vf b[3], vf out[3]) {
    UNROLLED for (int k = 0; k < 3; k++) out[k] =
        mad(a[(k + 1) % 3], b[(k + 2) % 3], mul(minus(a[(k + 2) % 3]), b[(k + 1) % 3]));
}
INLINE vf dot3(const vf a[3], const vf b[3]) {
    return mad(a[2], b[2], mad(a[1], b[1], mul(a[0], b[0])));
}

#endif
