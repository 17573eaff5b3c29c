/* One thread's loops for one call. The first makes every bet, and is the shortest. The groups that
 * lose one go on to loops that make fewer. */
#ifndef TS_CASCADE_H
#define TS_CASCADE_H

#include "fusion/cache.h"
#include "fusion/record.h"

enum { TS_CASCADE_LOOPS = 3 };

typedef struct {
    ts_lease lease;
    const ts_loop *loop;
    ts_arena *arena; /* NULL if there is no loop, or an earlier one is the same */
    bool recorded;
    unsigned bets;       /* that it makes */
    int rest, last_rest; /* in spans: a loop that has lost too often is left out for a while */
} ts_attempt;

/* Starts zeroed. */
typedef struct {
    ts_attempt attempts[TS_CASCADE_LOOPS];
    /* Every group of a span, and then what each loop has left. */
    ts_list lists[1 + TS_CASCADE_LOOPS];
    size_t listed; /* the length of the first list */
} ts_cascade;

/* Makes the first loop, and returns whether there is one. Only then can the cascade run. */
bool ts_cascade_start(ts_cascade *cascade, const ts_recipe *recipe);
/* Starts another thread's cascade for the same call, on the loop that `started` holds. */
bool ts_cascade_copy(ts_cascade *cascade, const ts_cascade *started);
/* Shades a span of `*count` groups. Returns the list of those that are left for the kernels, and
 * sets `*count` to its length. The output must not overlap a feed. */
const uint16_t *ts_cascade_run(ts_cascade *cascade, const ts_recipe *recipe,
                               const char *const *feeds, char *output, size_t *count);
void ts_cascade_free(ts_cascade *cascade);

#endif
