/* Runs a plan over arrays with the kernels: a block of pixels at a time, one step after another.
 * This way takes any program and any layout, on any CPU. */
#ifndef TS_BLOCKS_H
#define TS_BLOCKS_H

#include "engine/run.h"

/* An array that is read for each block, and the register where its first plane goes. */
typedef struct {
    const ts_array *array;
    const ts_place *places;
    const ts_step *normalizer; /* a step that can read it straight from memory, or NULL */
    bool direct;               /* every plane is used, so the registers are adjacent */
    bool plain;                /* and it goes straight to the vector loader */
} ts_source;

typedef struct {
    const ts_call *call;
    const ts_plan *plan;
    ts_source sources[TS_MAX_ARRAYS];
    size_t source_count, prefetch_groups;
    size_t scratch_floats; /* that each thread needs */
    bool packed_output, streamed;
} ts_blocks;

void ts_blocks_prepare(ts_blocks *blocks, const ts_call *call, const ts_plan *plan);
/* Shades pixels [first, end). If `streamed`, the kernels' fence must follow. */
void ts_blocks_run(const ts_blocks *blocks, float *scratch, size_t first, size_t end);

#endif
