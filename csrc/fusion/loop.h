/* Loops that are ready to run. The values of constants are no part of one, so calls with the same
 * formula and layouts can share it. */
#ifndef TS_LOOP_H
#define TS_LOOP_H

#include "fusion/emit.h"

typedef struct ts_loop ts_loop;

/* NULL without memory. */
ts_loop *ts_loop_make(const ts_listing *trace);
void ts_loop_free(ts_loop *loop);
bool ts_loop_is_of(const ts_loop *loop, const ts_listing *trace);

/* False if the trace was too long, or if the system does not let programs make code. */
bool ts_loop_can_run(const ts_loop *loop);
bool ts_loop_streams(const ts_loop *loop);
size_t ts_loop_arena_size(const ts_loop *loop);
/* Runs the first `count` groups of a list, which is at least one, and lists in `lost` those that
 * lose a bet. Returns how many. What the list holds after those groups is overwritten. The arena is
 * on a 32-byte boundary. */
size_t ts_loop_run(const ts_loop *loop, ts_arena *arena, ts_list *list, size_t count,
                   ts_list *lost);

#endif
