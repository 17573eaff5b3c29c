/* A trace: the listing that a plan comes to for one vector of pixels, with its constants. It is
 * simplified as it grows, in ways that change no stored bit. */
#ifndef TS_TRACE_H
#define TS_TRACE_H

#include "fusion/range.h"

typedef struct {
    ts_listing listing;
    ts_constant constants[TS_MAX_CONSTANTS];
    ts_range ranges[TS_MAX_NODES];
    bool refused;       /* too long, or it needs what a loop cannot do */
    ts_ref known[4096]; /* a hash table of the nodes */
} ts_trace;

void ts_trace_start(ts_trace *trace);
ts_ref ts_trace_constant(ts_trace *trace, const ts_constant *constant);
ts_ref ts_trace_splat(ts_trace *trace, float x);
/* Returns a node with the very bits of this one, which may be an earlier or a simpler one. */
ts_ref ts_trace_add(ts_trace *trace, ts_node node);
/* Whether a node is the same known float in every lane. */
bool ts_trace_value(const ts_trace *trace, ts_ref ref, float *value);
/* Drops whatever does not change what is stored. Nothing may be added after this. */
void ts_trace_finish(ts_trace *trace);

#endif
