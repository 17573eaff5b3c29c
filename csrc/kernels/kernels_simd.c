/* Wraps each op body in the loop over a block, and gathers one level's table. */
#include "kernels/mipmap.h"
#include "kernels/packing.h"
#include "kernels/piecewise.h"
#include "kernels/sample.h"
#include "kernels/terms.h"

#define DEFINE_KERNEL(name, argument_count, result_count, table)                                   \
    static void kernel_##name(const ts_step *step, const ts_frame *frame) {                        \
        const float *from[argument_count];                                                         \
        float *to[result_count];                                                                   \
        size_t mask[argument_count], count = frame->count, pace = frame->pace;                     \
        const char *ahead = frame->ahead;                                                          \
        UNROLLED for (int k = 0; k < (argument_count); k++) {                                      \
            from[k] = ts_locate(frame, step->arguments[k]);                                        \
            mask[k] = ts_index_mask(step->arguments[k]);                                           \
        }                                                                                          \
        UNROLLED for (int k = 0; k < (result_count); k++) to[k] =                                  \
            ts_locate(frame, step->results[k]);                                                    \
        for (size_t i = 0; i < count; i += CHUNK) {                                                \
            const vf *in[argument_count];                                                          \
            vf out[result_count][VECTORS];                                                         \
            for (size_t b = 0; b < CHUNK * pace; b += 64)                                          \
                __builtin_prefetch(ahead + i * pace + b, 0, 2);                                    \
            UNROLLED for (int k = 0; k < (argument_count); k++) in[k] =                            \
                (const vf *)(from[k] + (i & mask[k]));                                             \
            body_##name(step, in, out);                                                            \
            UNROLLED for (int k = 0; k < (result_count); k++) {                                    \
                EACH ((vf *)(to[k] + i)) [j] = out[k][j];                                          \
            }                                                                                      \
        }                                                                                          \
    }
TS_OPS(DEFINE_KERNEL)

#define KERNEL_ENTRY(name, argument_count, result_count, table) kernel_##name,
const ts_kernels LEVEL_NAME(ts_kernels) = {
    CHUNK, {TS_OPS(KERNEL_ENTRY)}, unpack, narrow, pack, fence, reduce,
};
