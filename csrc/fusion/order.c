/* Mixes the stages evenly through a turn, so that a core always has work for each of its ports, and
 * keeps an instruction away from those that it waits for. The core's own reordering does the rest.
 * The numbers were fitted on several looks; others nearby do about as well. */
#include <stdlib.h>
#include <string.h>

#include "fusion/schedule.h"

/* In hundredths of a cycle. */
enum {
    TIME_PER_INSTRUCTION = 25,
    WAIT_AFTER = 50,  /* for each cycle of latency, when an argument holds an instruction back */
    LEAD_BEFORE = 80, /* and when a reader brings it forward */
    FILLED_PERCENT = 90,
    LOOK_AHEAD = 16, /* instructions */
};

static bool is_instruction(const ts_node *node) { return !ts_has(node, TS_IN_MEMORY); }

static int count_instructions(const ts_node *nodes, int first, int end) {
    int count = 0;
    for (int i = first; i < end; i++) count += is_instruction(&nodes[i]);
    return count;
}

/* In the order of the trace, which keeps few values alive. */
static void spread_stage(const ts_body *body, int stage, int turn, int32_t *times) {
    const ts_node *nodes = body->listing.nodes;
    int first = body->starts[stage], end = body->starts[stage + 1];
    int count = count_instructions(nodes, first, end), done = 0;
    for (int i = first; i < end && count; i++) {
        if (!is_instruction(&nodes[i])) continue;
        times[i] = turn * FILLED_PERCENT / 100 * done++ / count;
        for (int k = 0; k < 3; k++) {
            ts_ref x = nodes[i].arguments[k];
            int ready = times[x] + ts_latency(&nodes[x]) * WAIT_AFTER;
            if (ready > times[i]) times[i] = ready;
        }
    }
}

/* Long chains start early enough to end with the turn. */
static void meet_deadline(const ts_body *body, int turn, int32_t *times) {
    const ts_node *nodes = body->listing.nodes;
    for (int i = body->listing.count - 1; i >= body->starts[0]; i--) {
        if (times[i] > turn) times[i] = turn;
        for (int k = 0; k < 3; k++) {
            ts_ref x = nodes[i].arguments[k];
            int latest = times[i] - ts_latency(&nodes[x]) * LEAD_BEFORE;
            if (latest < times[x]) times[x] = latest;
        }
    }
}

static int compare(const void *a, const void *b) {
    int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;
    return (x > y) - (x < y);
}

static void sort_by_time(ts_body *body, const int32_t *times, int64_t *keys) {
    int count = 0;
    for (int i = 1; i < body->listing.count; i++) {
        int64_t time = i < body->starts[0] ? 0 : (int64_t)times[i] + INT32_MAX;
        if (is_instruction(&body->listing.nodes[i])) keys[count++] = time << 16 | i;
    }
    qsort(keys, (size_t)count, sizeof *keys, compare);
    for (int i = 0; i < count; i++) body->order[i] = (ts_ref)keys[i];
    body->order_start = (uint16_t)count_instructions(body->listing.nodes, 1, body->starts[0]);
    body->order_count = (uint16_t)count;
}

typedef struct {
    const ts_node *nodes;
    uint16_t readers[TS_MAX_NODES]; /* that are yet to be placed */
    bool placed[TS_MAX_NODES];
} pressure;

/* Argument k, if it takes a register and is not also an earlier argument. Otherwise 0. */
static ts_ref held(const pressure *p, ts_ref ref, int k) {
    const ts_ref *x = p->nodes[ref].arguments;
    bool repeated = (k > 0 && x[k] == x[0]) || (k > 1 && x[k] == x[1]);
    return is_instruction(&p->nodes[x[k]]) && !repeated ? x[k] : 0;
}

/* The registers that an instruction would add to those in use. Many, if it cannot be placed yet. */
static int growth(const pressure *p, ts_ref ref) {
    int added = !ts_has(&p->nodes[ref], TS_NO_RESULT);
    for (int k = 0; k < 3; k++) {
        ts_ref x = held(p, ref, k);
        if (x) added += p->placed[x] ? -(p->readers[x] == 1) : TS_VECTOR_REGISTERS;
    }
    return added;
}

static size_t first_to_fit(const pressure *p, const ts_body *body, size_t next) {
    for (size_t i = next; i < body->order_count && i <= next + LOOK_AHEAD; i++) {
        if (growth(p, body->order[i]) <= 0) return i;
    }
    return next;
}

/* While the registers are full, lets instructions that need no new one go first. */
static void avoid_spills(ts_body *body) {
    pressure p = {.nodes = body->listing.nodes};
    ts_ref *order = body->order;
    for (ts_ref i = (ts_ref)body->starts[0]; i < body->listing.count; i++) {
        for (int k = 0; k < 3; k++) p.readers[held(&p, i, k)]++;
    }
    int live = 0;
    for (size_t next = body->order_start; next < body->order_count; next++) {
        size_t chosen = live < TS_VECTOR_REGISTERS - 1 ? next : first_to_fit(&p, body, next);
        ts_ref ref = order[chosen];
        memmove(order + next + 1, order + next, (chosen - next) * sizeof ref);
        order[next] = ref;
        live += growth(&p, ref);
        p.placed[ref] = true;
        for (int k = 0; k < 3; k++) p.readers[held(&p, ref, k)]--;
    }
}

bool ts_order(ts_body *body) {
    struct {
        int32_t times[TS_MAX_NODES];
        int64_t keys[TS_MAX_NODES];
    } *room = calloc(1, sizeof *room);
    if (!room) return false;
    int32_t *times = room->times;
    int turn = TIME_PER_INSTRUCTION *
               count_instructions(body->listing.nodes, body->starts[0], body->listing.count);
    for (int stage = 0; stage < body->stages; stage++) spread_stage(body, stage, turn, times);
    meet_deadline(body, turn, times);
    sort_by_time(body, times, room->keys);
    free(room);
    avoid_spills(body);
    return true;
}
