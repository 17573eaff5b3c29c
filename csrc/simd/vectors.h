/* The lanes of lanes.h as real vectors, of the instruction set named by TS_LEVEL. C's operators
 * work on them too. Only files named *_simd.c, which are compiled once per level, get these. */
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

/* Each level defines those functions of lanes.h that C has no operator for, and:
 *   sign_bits(x)       bit i is the sign of lane i
 *   compress(x, bits)  the lanes whose bits are set, moved to the front (wider levels only)
 *   stream(to, x)      an aligned store that may bypass the caches, until stream_fence() */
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
INLINE quad quad_choose(quad_mask mask, quad a, quad b) {
    return (quad)((mask & (quad_mask)a) | (~mask & (quad_mask)b));
}

/* Within each quad, lanes i, j, k, l: 0 to 3 are a's, 4 to 7 are b's. */
#define LANE_(first, i) ((first) + (i) % 4 + (i) / 4 * LANES)
#define FOUR_(first, i, j, k, l) LANE_(first, i), LANE_(first, j), LANE_(first, k), LANE_(first, l)
#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, PER_QUAD(FOUR_, __VA_ARGS__))
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (vi){PER_QUAD(FOUR_, __VA_ARGS__)})
#endif

INLINE vf add(vf a, vf b) { return a + b; }
INLINE vf sub(vf a, vf b) { return a - b; }
INLINE vf mul(vf a, vf b) { return a * b; }
INLINE vf quotient(vf a, vf b) { return a / b; }
INLINE vi below(vf a, vf b) { return a < b; }
INLINE vi at_most(vf a, vf b) { return a <= b; }
INLINE vi not_below(vf a, vf b) { return ~(a < b); }
INLINE vi not_at_most(vf a, vf b) { return ~(a <= b); }
INLINE vi equal(vf a, vf b) { return a == b; }
INLINE vi unequal(vf a, vf b) { return a != b; }
INLINE vi both(vi a, vi b) { return a & b; }
INLINE vi either(vi a, vi b) { return a | b; }
INLINE vi toggle(vi a, vi b) { return a ^ b; }
INLINE vi add_int(vi a, vi b) { return (vi)((vu)a + (vu)b); }
INLINE vi sub_int(vi a, vi b) { return (vi)((vu)a - (vu)b); }
INLINE vi above_int(vi a, vi b) { return a > b; }
INLINE vi equal_int(vi a, vi b) { return a == b; }
INLINE vi shift_left(vi x, int bits) { return (vi)((vu)x << bits); }
INLINE vf magnitude(vf x) { return (vf)((vi)x & INT32_MAX); }
INLINE vf minus(vf x) { return (vf)((vi)x ^ INT32_MIN); }

#define UNUSED __attribute__((unused))
INLINE float upper_bound(UNUSED vf x) { return INFINITY; }
INLINE vf promise(vf x, UNUSED float low, UNUSED float high, UNUSED vf like) { return x; }
INLINE vf unclamped(vf x) { return x; }
INLINE float uniform_value(vf x) { return x[0]; }

INLINE bool none(vi mask, UNUSED ts_bet bet) { return !any(mask); }
INLINE bool no_bits(vi x, int32_t bits, UNUSED ts_bet bet) { return all((x & bits) == 0); }

INLINE vf gather(const float *from, vi index) {
    vf x;
    UNROLLED for (int i = 0; i < LANES; i++) x[i] = from[index[i]];
    return x;
}
