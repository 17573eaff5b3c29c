/* Keeps the loops that were used last. Any thread may call these. No lock is taken, so a fork can
 * at worst leave a place of the cache unusable. */
#ifndef TS_CACHE_H
#define TS_CACHE_H

#include "fusion/loop.h"

/* A loop that is in use. Starts zeroed. */
typedef struct {
    ts_loop *loop;
    struct ts_cache_place *place; /* NULL if the cache had no room for it */
} ts_lease;

/* Finds or makes the loop of a trace. Without memory, the lease has none. */
ts_lease ts_cache_borrow(const ts_listing *trace);
void ts_cache_give_back(ts_lease lease);

#endif
