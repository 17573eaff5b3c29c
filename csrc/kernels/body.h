/* How an op is written. OP(name) { ... } computes one chunk: `in[k][j]` is vector j of argument k,
 * and `out[k][j]` of result k. EACH runs its statement for every j. Several vectors are in flight
 * at once because a single chain of dependent instructions leaves most of a core idle. */
#ifndef TS_BODY_H
#define TS_BODY_H

#include "kernels/kernels.h"
#include "simd/lanes.h"

enum { VECTORS = 4, CHUNK = VECTORS * LANES };

#define EACH UNROLLED for (int j = 0; j < VECTORS; j++)
#define OP(name)                                                                                   \
    INLINE void body_##name(__attribute__((unused)) const ts_step *step, const vf *const *in,      \
                            vf out[][VECTORS])
/* Three arguments from the k-th on, as one vector of vectors. */
#define IN3(k) ((const vf[3]){in[k][j], in[(k) + 1][j], in[(k) + 2][j]})

/* An op of one result that is an expression in its arguments a, b and c. */
#define OP1(name, value)                                                                           \
    OP(name) {                                                                                     \
        EACH {                                                                                     \
            vf a = in[0][j];                                                                       \
            out[0][j] = (value);                                                                   \
        }                                                                                          \
    }
#define OP2(name, value)                                                                           \
    OP(name) {                                                                                     \
        EACH {                                                                                     \
            vf a = in[0][j], b = in[1][j];                                                         \
            out[0][j] = (value);                                                                   \
        }                                                                                          \
    }
#define OP3(name, value)                                                                           \
    OP(name) {                                                                                     \
        EACH {                                                                                     \
            vf a = in[0][j], b = in[1][j], c = in[2][j];                                           \
            out[0][j] = (value);                                                                   \
        }                                                                                          \
    }

#endif
