/* Wraps each op body in the loop over a block, and gathers one level's table. */
#include "kernels/hard_edges.h"
#include "kernels/mipmap.h"
#include "kernels/packing.h"
#include "kernels/piecewise.h"
#include "kernels/sample.h"
#include "kernels/terms.h"

#define DEFINE_KERNEL(name, argument_count, result_count, table)                                   \
    INLINE void run_##name(const ts_step *step, const ts_frame *frame, const unsigned held) {      \
        const vf *in[argument_count];                                                              \
        vf *out[result_count], values[argument_count];                                             \
        size_t advance[argument_count];                                                            \
        UNROLLED for (int k = 0; k < (argument_count); k++) {                                      \
            ts_place place = step->arguments[k];                                                   \
            if (HELD(k)) values[k] = *(const vf *)(frame->uniforms + place - TS_UNIFORM);          \
            in[k] = HELD(k) ? &values[k] : (const vf *)ts_locate(frame, place);                    \
            advance[k] = HELD(k) ? 0 : VECTORS & ts_index_mask(place);                             \
        }                                                                                          \
        UNROLLED for (int k = 0; k < (result_count); k++) out[k] =                                 \
            (vf *)ts_locate(frame, step->results[k]);                                              \
        size_t left = frame->count;                                                                \
        do {                                                                                       \
            body_##name(step, held, in, out);                                                      \
            UNROLLED for (int k = 0; k < (argument_count); k++) in[k] += advance[k];               \
            UNROLLED for (int k = 0; k < (result_count); k++) out[k] += VECTORS;                   \
        } while (left -= CHUNK);                                                                   \
    }                                                                                              \
    DEFINE_VARIANT(name, 0)                                                                        \
    DEFINE_VARIANT(name, 1)                                                                        \
    DEFINE_VARIANT(name, 2)                                                                        \
    DEFINE_VARIANT(name, 3) static ts_kernel kernel_for_##name(unsigned uniform) {                 \
        return FITS(name, 0)   ? name##_0                                                          \
               : FITS(name, 1) ? name##_1                                                          \
               : FITS(name, 2) ? name##_2                                                          \
                               : name##_3;                                                         \
    }
#define DEFINE_VARIANT(name, i)                                                                    \
    static void name##_##i(const ts_step *step, const ts_frame *frame) {                           \
        run_##name(step, frame, held_sets_##name[i]);                                              \
    }
#define FITS(name, i) ((uniform & held_sets_##name[i]) == held_sets_##name[i])
TS_OPS(DEFINE_KERNEL)

#define KERNEL_ENTRY(name, argument_count, result_count, table) kernel_for_##name,
const ts_kernels LEVEL_NAME(ts_kernels) = {
    CHUNK, {TS_OPS(KERNEL_ENTRY)}, unpack, unpack_unit, narrow, pack, fence, reduce,
};
