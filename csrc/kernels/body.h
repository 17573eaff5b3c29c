/* How an op is written. OP(name, ...) { ... } computes one chunk. EACH runs its statement for every
 * vector j of the chunk, in which IN(k) is argument k and OUT(k) result k. Many vectors are in
 * flight at once because a single chain of dependent instructions leaves most of a core idle.
 *
 * After the name come up to three sets of arguments that are often uniform, as bit masks, then 0.
 * The body is compiled once for each, with those arguments held in registers.
 *
 * A body that keeps to the functions of lanes.h can also be recorded into a fused loop. */
#ifndef TS_BODY_H
#define TS_BODY_H

#include "kernels/kernels.h"
#include "simd/lanes.h"

#ifdef TS_RECORDING
enum { RECORDING = 1, VECTORS = 1 };
#else
enum { RECORDING = 0, VECTORS = LANES == 16 ? 4 : 8, CHUNK = VECTORS * LANES };
#endif

#define EACH UNROLLED for (int j = 0; j < VECTORS; j++)
/* The same as a loop, over the j whose bits are set. */
#define EACH_OF(bits)                                                                              \
    for (uint32_t left_ = (bits), j; left_ && (j = (uint32_t)__builtin_ctz(left_), 1);             \
         left_ &= left_ - 1)
/* Has the compiler load again what it has loaded, where it would otherwise spill it. */
#define FORGET_MEMORY() __asm__ volatile("" ::: "memory")
#define HELD(k) (held >> (k) & 1)
#define IN(k) in[k][HELD(k) ? 0 : j]
#define OUT(k) out[k][j]
/* Three arguments from the k-th on, as one vector of vectors. */
#define IN3(k) ((const vf[3]){IN(k), IN((k) + 1), IN((k) + 2)})

#define OP(name, ...)                                                                              \
    __attribute__((unused)) static const unsigned held_sets_##name[4] = {__VA_ARGS__};             \
    INLINE void body_##name(__attribute__((unused)) const ts_step *step,                           \
                            __attribute__((unused)) const unsigned held, const vf *const *in,      \
                            vf *const *out)

/* An op of one result that is an expression in its arguments a, b and c. */
#define OP1(name, value)                                                                           \
    OP(name, 0) {                                                                                  \
        EACH {                                                                                     \
            vf a = IN(0);                                                                          \
            OUT(0) = (value);                                                                      \
        }                                                                                          \
    }
#define OP2(name, value, ...)                                                                      \
    OP(name, __VA_ARGS__) {                                                                        \
        EACH {                                                                                     \
            vf a = IN(0), b = IN(1);                                                               \
            OUT(0) = (value);                                                                      \
        }                                                                                          \
    }
#define OP3(name, value, ...)                                                                      \
    OP(name, __VA_ARGS__) {                                                                        \
        EACH {                                                                                     \
            vf a = IN(0), b = IN(1), c = IN(2);                                                    \
            OUT(0) = (value);                                                                      \
        }                                                                                          \
    }

#endif
