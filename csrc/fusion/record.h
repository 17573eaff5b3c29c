/* Records a plan, with the reading of its inputs and the writing of its output, as a trace. */
#ifndef TS_RECORD_H
#define TS_RECORD_H

#include "engine/array.h"
#include "engine/plan.h"
#include "fusion/trace.h"
#include "simd/bet.h"

/* What a loop cannot read or write in place is converted, this many pixels at a time. */
enum { TS_STAGED_PIXELS = 2048 };

/* A varying input, and the register of each of its components, or TS_UNUSED. */
typedef struct {
    const ts_array *array;
    const ts_place *places;
    unsigned bets; /* on its length, where it is normalised */
    bool staged;   /* it comes as planes of TS_STAGED_PIXELS floats */
} ts_feed;

/* What a loop does. Its output is packed floats. */
typedef struct {
    const ts_plan *plan;
    ts_feed feeds[TS_MAX_FEEDS];
    size_t feed_count;
    int output_width;
    unsigned bets; /* that are worth making on these inputs */
    bool streamed; /* it may bypass the caches, so each group must start a cache line */
} ts_recipe;

/* Whether a loop can read an array in place, and whether it then reads into the pixel after a
 * group. */
bool ts_can_feed(const ts_array *array);
bool ts_reads_beyond(const ts_array *array);

/* Kernels may make the bets in `allowed`. Returns those that they have made. */
unsigned ts_record(ts_trace *trace, const ts_recipe *recipe, unsigned allowed);

#endif
