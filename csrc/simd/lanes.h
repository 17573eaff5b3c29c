/* The lane type: LANES floats (vf) or integers (vi, vu) of the instruction set that this file is
 * being compiled for, named by TS_LEVEL. C's operators work on them, and a comparison gives a vi of
 * 0 or -1. Each function here is exactly rounded or moves bits, so every level gives the same
 * bytes. Only files named *_simd.c, which are compiled once per level, include this. */
#ifndef TS_LANES_H
#define TS_LANES_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#if defined(TS_LEVEL_avx512)
#include <immintrin.h>
#define LANES 16
#define PER_QUAD(f, ...) f(0, __VA_ARGS__), f(4, __VA_ARGS__), f(8, __VA_ARGS__), f(12, __VA_ARGS__)
#elif defined(TS_LEVEL_avx2)
#include <immintrin.h>
#define LANES 8
#define PER_QUAD(f, ...) f(0, __VA_ARGS__), f(4, __VA_ARGS__)
#else
#ifdef TS_LEVEL_neon
#include <arm_neon.h>
#endif
#define LANES 4
#define PER_QUAD(f, ...) f(0, __VA_ARGS__)
#endif

#define QUADS (LANES / 4)
#define TS_PASTE_(a, b) a##_##b
#define TS_PASTE(a, b) TS_PASTE_(a, b)
#define LEVEL_NAME(name) TS_PASTE(name, TS_LEVEL) /* name_avx2, and so on */
#define INLINE static inline __attribute__((always_inline))
#ifdef __clang__ /* which would take a count as an order to unroll before the bounds are known */
#define UNROLLED _Pragma("clang loop unroll(full)")
#else
#define UNROLLED _Pragma("GCC unroll 16")
#endif
#define RARELY(x) __builtin_expect(!!(x), 0)

typedef float vf __attribute__((vector_size(4 * LANES)));
typedef int32_t vi __attribute__((vector_size(4 * LANES)));
typedef uint32_t vu __attribute__((vector_size(4 * LANES)));
typedef float quad __attribute__((vector_size(16)));
typedef int32_t quad_mask __attribute__((vector_size(16)));

#define REPEAT_(first, x) x, x, x, x
#define COUNT_(first, x) (first), (first) + 1, (first) + 2, (first) + 3
INLINE vf splat(float x) { return (vf){PER_QUAD(REPEAT_, x)}; }
INLINE vi splat_int(int32_t x) { return (vi){PER_QUAD(REPEAT_, x)}; }
INLINE vi lane_index(void) { return (vi){PER_QUAD(COUNT_, 0)}; }

/* Loads and stores need no alignment. */
typedef float loose_vf __attribute__((vector_size(4 * LANES), aligned(1), may_alias));
typedef float loose_quad __attribute__((vector_size(16), aligned(1), may_alias));
INLINE vf load(const void *from) { return *(const loose_vf *)from; }
INLINE vi load_int(const void *from) { return (vi)load(from); }
INLINE quad load_quad(const void *from) { return *(const loose_quad *)from; }
INLINE void store(void *to, vf x) { *(loose_vf *)to = x; }
INLINE void store_int(void *to, vi x) { store(to, (vf)x); }
INLINE void store_quad(void *to, quad x) { *(loose_quad *)to = x; }

INLINE vf to_float(vi x) { return __builtin_convertvector(x, vf); }
/* Truncates. The levels disagree outside the range of int32_t, so clamp first. */
INLINE vi to_int(vf x) { return __builtin_convertvector(x, vi); }

/* Each level defines:
 *   mad(a, b, c)       a * b + c, rounded once
 *   lesser, greater    a < b ? a : b and a > b ? a : b, so a NaN on either side gives b
 *   root, round_down, round_even
 *   choose(mask, a, b) a where mask is -1, b where it is 0
 *   sign_bits(x)       bit i is the sign of lane i
 *   join(quads)        a vector from QUADS quads
 *   pick(row, index)   row[index], for an index below 8 in a row of at least 8
 *   compress(x, bits)  the lanes whose bits are set, moved to the front (wider levels only)
 *   stream(to, x)      an aligned store that may bypass the caches, to be
 *                      followed by stream_fence() */
#if defined(TS_LEVEL_avx512)
#include "avx512.h"
#elif defined(TS_LEVEL_avx2)
#include "avx2.h"
#elif defined(TS_LEVEL_neon)
#include "neon.h"
#else
#include "baseline.h"
#endif

#if LANES == 4
INLINE vi compress(vi x, uint32_t bits) {
    vi packed = x;
    for (int to = 0; bits; bits &= bits - 1) packed[to++] = x[__builtin_ctz(bits)];
    return packed;
}
#endif

#ifndef TS_LEVEL_avx2
INLINE vi either_nan(vf a, vf b) { return (a != a) | (b != b); }
#endif

INLINE bool any(vi mask) { return sign_bits(mask) != 0; }
INLINE bool all(vi mask) { return sign_bits(mask) == (1U << LANES) - 1; }
INLINE vf where(vi mask, vf x) { return (vf)(mask & (vi)x); }
INLINE vi choose_int(vi mask, vi a, vi b) { return (vi)choose(mask, (vf)a, (vf)b); }
INLINE quad quad_choose(quad_mask mask, quad a, quad b) {
    return (quad)((mask & (quad_mask)a) | (~mask & (quad_mask)b));
}
INLINE vf magnitude(vf x) { return (vf)((vi)x & INT32_MAX); }
INLINE vf flip_sign(vf x, vi sign) { return (vf)((vi)x ^ (sign & INT32_MIN)); }
/* These two keep a NaN... */
INLINE vf clamp(vf x, float low, float high) { return lesser(splat(high), greater(splat(low), x)); }
INLINE vf saturate(vf x) { return clamp(x, 0, 1); }
/* ...and this one turns it into low, which makes the result safe to convert to an index. */
INLINE vf confine(vf x, vf low, vf high) {
#ifdef __aarch64__ /* clang would use FMAXNM, which lets a signalling NaN through */
    return choose(x > low, lesser(x, high), low);
#else
    return lesser(greater(x, low), high);
#endif
}
/* As a result is stored: with one NaN, one zero and no denormals. */
INLINE vf one_spelling(vf x) { return choose(x != x, splat(NAN), x + 0.0F); }
INLINE vf mix(vf a, vf b, vf t) { return mad(b - a, t, a); }
INLINE void cross3(const vf a[3], const vf b[3], vf out[3]) {
    UNROLLED for (int k = 0; k < 3; k++) out[k] =
        mad(a[(k + 1) % 3], b[(k + 2) % 3], -a[(k + 2) % 3] * b[(k + 1) % 3]);
}
INLINE vf dot3(const vf a[3], const vf b[3]) {
    return mad(a[2], b[2], mad(a[1], b[1], a[0] * b[0]));
}

#endif
