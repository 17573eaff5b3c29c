#include "fusion/cascade.h"

#include <string.h>

#include "platform/memory.h"

/* A loop costs about half as much as the next, so it has to win about half of its groups. */
enum { TOLERATED_PERCENT = 45, ENOUGH_TO_JUDGE = 32, LONGEST_REST = 32 };
enum { WORTH_RECORDING = 8 }; /* groups: the kernels do fewer in less time */

static const unsigned BETS[TS_CASCADE_LOOPS] = {~0U, ~(unsigned)TS_BET_FLAT, TS_BET_SANE};

/* Later loops write as the first does, or they would have to fetch what it has written. */
static ts_streaming streaming_of(const ts_cascade *cascade, const ts_recipe *recipe) {
    const ts_loop *first = cascade->attempts[0].loop;
    if (first) return ts_loop_streams(first) ? TS_ALWAYS : TS_NEVER;
    return recipe->streamed ? TS_IF_SHORT : TS_NEVER;
}

static void prepare(ts_cascade *cascade, int index, const ts_recipe *recipe) {
    ts_attempt *attempt = &cascade->attempts[index];
    attempt->recorded = true;
    attempt->bets = index ? attempt[-1].bets : ~0U;
    bool repeat = index && !(attempt->bets & ~BETS[index]);
    ts_trace *trace = repeat ? NULL : malloc(sizeof *trace);
    if (!trace) return;
    attempt->bets = ts_record(trace, recipe, recipe->bets & BETS[index]);
    trace->listing.streaming = (uint16_t)streaming_of(cascade, recipe);
    if (!trace->refused) attempt->lease = ts_cache_borrow(&trace->listing);
    if (attempt->lease.loop && ts_loop_can_run(attempt->lease.loop)) {
        attempt->loop = attempt->lease.loop;
        attempt->arena = ts_allocate(ts_loop_arena_size(attempt->loop));
    }
    if (attempt->arena) {
        memset(attempt->arena, 0, ts_loop_arena_size(attempt->loop));
        memcpy(attempt->arena->slots, trace->constants,
               (size_t)trace->listing.constant_count * sizeof(ts_constant));
    }
    free(trace);
}

/* A short loop waits for memory, which delivers more from two places at once than from one. */
static void list_span(ts_cascade *cascade, size_t count) {
    uint16_t *groups = cascade->lists[0].groups + TS_MAX_STAGES;
    size_t half = ts_loop_streams(cascade->attempts[0].loop) ? count / 2 : 0;
    for (size_t i = 0; i < count; i++)
        groups[i] = (uint16_t)(i < 2 * half ? i / 2 + i % 2 * half : i);
    cascade->listed = count;
}

static void judge(ts_attempt *attempt, size_t tried, size_t failed) {
    if (tried < ENOUGH_TO_JUDGE) return;
    int longer = 2 * attempt->last_rest + (10 * failed > 9 * tried ? 8 : 1);
    if (longer > LONGEST_REST) longer = LONGEST_REST;
    attempt->rest = attempt->last_rest = 100 * failed > TOLERATED_PERCENT * tried ? longer : 0;
}

bool ts_cascade_start(ts_cascade *cascade, const ts_recipe *recipe) {
    prepare(cascade, 0, recipe);
    return cascade->attempts[0].arena != NULL;
}

bool ts_cascade_copy(ts_cascade *cascade, const ts_cascade *started) {
    const ts_attempt *first = started->attempts;
    size_t size = ts_loop_arena_size(first->loop);
    ts_arena *arena = ts_allocate(size);
    if (arena) memcpy(arena, first->arena, size);
    cascade->attempts[0] =
        (ts_attempt){.loop = first->loop, .arena = arena, .recorded = true, .bets = first->bets};
    return arena != NULL;
}

const uint16_t *ts_cascade_run(ts_cascade *cascade, const ts_recipe *recipe,
                               const char *const *feeds, char *output, size_t *count) {
    ts_list *list = cascade->lists;
    if (cascade->listed != *count) list_span(cascade, *count);
    for (int index = 0; index < TS_CASCADE_LOOPS && *count; index++) {
        ts_attempt *attempt = &cascade->attempts[index];
        if (!attempt->recorded && *count >= WORTH_RECORDING) prepare(cascade, index, recipe);
        if (!attempt->arena) continue;
        if (attempt->rest) {
            attempt->rest--;
            continue;
        }
        size_t tried = *count;
        memcpy(attempt->arena->feeds, feeds, recipe->feed_count * sizeof *feeds);
        attempt->arena->output = output;
        *count = ts_loop_run(attempt->loop, attempt->arena, list, tried, list + 1);
        list++;
        judge(attempt, tried, *count);
    }
    return list->groups + TS_MAX_STAGES;
}

void ts_cascade_free(ts_cascade *cascade) {
    for (int i = 0; i < TS_CASCADE_LOOPS; i++) {
        ts_cache_give_back(cascade->attempts[i].lease);
        ts_release(cascade->attempts[i].arena);
    }
}
