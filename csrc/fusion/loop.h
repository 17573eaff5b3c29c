/* Loops that are ready to run. The values of constants are no part of one, so every call with the
 * same formula and layouts shares it, whatever its parameters. */
#ifndef TS_LOOP_H
#define TS_LOOP_H

#include "fusion/emit.h"

typedef struct ts_loop ts_loop;

/* NULL if it is too long, if memory is short, or if the system does not let programs make code.
 * Any thread may ask. */
const ts_loop *ts_loop_acquire(const ts_listing *trace);
void ts_loop_release(const ts_loop *loop);

bool ts_loop_streams(const ts_loop *loop);
size_t ts_loop_arena_size(const ts_loop *loop);
/* Runs the first `count` groups of a list, which is at least one, and lists in `lost` those that
 * lose a bet. Returns how many. The arena is on a 32-byte boundary. */
size_t ts_loop_run(const ts_loop *loop, ts_arena *arena, ts_list *list, size_t count,
                   ts_list *lost);

#endif
