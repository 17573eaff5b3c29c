/* From a trace to the body of a loop that keeps a core busy.
 *
 * A group's instructions are a few long chains, each waiting for the one before, and a core looks
 * too short a way ahead to start on the next group meanwhile. So the trace is cut into stages, and
 * one turn of the loop runs stage 0 on the newest group, stage 1 on the one before, and so on.
 * Values pass from one turn to a later one through a ring of frames. */
#ifndef TS_SCHEDULE_H
#define TS_SCHEDULE_H

#include "fusion/listing.h"

enum { TS_MAX_STAGES = 6, TS_VECTOR_REGISTERS = 16 };

typedef struct {
    ts_listing listing;
    /* Each stage's first node, and the end. The nodes before those work out constants. */
    int starts[TS_MAX_STAGES + 1];
    int stages, frame_slots;
    bool streamed;
    /* Every instruction. Those before order_start go ahead of the loop. */
    ts_ref order[TS_MAX_NODES];
    uint16_t order_start, order_count;
} ts_body;

/* Fills in all but the order. False if the body would be too long, or without memory. */
bool ts_cut_stages(ts_body *body, const ts_listing *trace, int most_stages);
bool ts_order(ts_body *body);

#endif
