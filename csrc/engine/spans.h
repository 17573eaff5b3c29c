/* Runs a plan over large arrays with fused loops, and leaves to the kernels the ends of rows and
 * whatever the loops give up on. */
#ifndef TS_SPANS_H
#define TS_SPANS_H

#include "engine/blocks.h"
#include "fusion/cascade.h"

typedef struct {
    const ts_blocks *blocks;
    ts_recipe recipe;
    bool staged_output;
    size_t staged_floats; /* that each thread needs, after the scratch of `blocks` */
} ts_spans;

/* The packed float pixels from `at` up to the first that starts a cache line, or TS_GROUP if none
 * ever does. */
size_t ts_pixels_to_line(const char *at, int width);

/* False if loops cannot do this call, or would not repay their making. */
bool ts_spans_prepare(ts_spans *spans, const ts_blocks *blocks, ts_level level);
/* Like ts_blocks_run, with the calling thread's cascade, which has been started. */
void ts_spans_run(const ts_spans *spans, ts_cascade *cascade, float *scratch, size_t first,
                  size_t end);

#endif
