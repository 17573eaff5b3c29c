#include "fusion/cache.h"

#include <stdatomic.h>

/* A trace's hash chooses a set of places. */
enum { SETS = 32, WAYS = 8, REPLACING = -1 };

typedef struct ts_cache_place {
    atomic_int users;
    atomic_uint hash, last_use;
    ts_loop *loop; /* which only a user may read */
} place;

static place places[SETS][WAYS];
static atomic_uint uses;

static unsigned hash_of(const ts_listing *trace) {
    uint32_t hash = trace->streaming + 3U * (uint32_t)trace->strides[0];
    for (ts_ref i = 1; i < trace->count; i++) {
        const ts_node *node = &trace->nodes[i];
        hash = (hash + node->code + (uint32_t)node->arguments[1] * 64 + (uint32_t)node->offset) *
               0x9e3779b1U;
    }
    return hash >> 8;
}

static bool enter(place *p) {
    int users = p->users;
    while (users != REPLACING) {
        if (atomic_compare_exchange_weak(&p->users, &users, users + 1)) return true;
    }
    return false;
}

static place *find(place *set, unsigned hash, const ts_listing *trace) {
    for (place *p = set; p < set + WAYS; p++) {
        if (p->hash != hash || !enter(p)) continue;
        if (p->loop && ts_loop_is_of(p->loop, trace)) return p;
        p->users--;
    }
    return NULL;
}

/* Takes the place that has been idle for longest. */
static place *keep(place *set, unsigned hash, ts_loop *loop) {
    place *oldest = NULL;
    unsigned now = uses;
    for (place *p = set; p < set + WAYS; p++) {
        if (!p->users && (!oldest || now - p->last_use > now - oldest->last_use)) oldest = p;
    }
    int idle = 0;
    if (!oldest || !atomic_compare_exchange_strong(&oldest->users, &idle, REPLACING)) return NULL;
    ts_loop_free(oldest->loop);
    oldest->loop = loop;
    oldest->hash = hash;
    oldest->users = 1;
    return oldest;
}

ts_lease ts_cache_borrow(const ts_listing *trace) {
    unsigned hash = hash_of(trace);
    place *set = places[hash % SETS], *p = find(set, hash, trace);
    ts_loop *loop = p ? p->loop : ts_loop_make(trace);
    if (!p && loop) p = keep(set, hash, loop);
    if (p) p->last_use = ++uses;
    return (ts_lease){loop, p};
}

void ts_cache_give_back(ts_lease lease) {
    if (lease.place) {
        lease.place->users--;
    } else {
        ts_loop_free(lease.loop);
    }
}
