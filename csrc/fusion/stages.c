/* Cuts a trace into stages, and makes of it a body with two vectors a group. */
#include <stdlib.h>
#include <string.h>

#include "fusion/schedule.h"

enum { MAX_CYCLES = 1 << 14, MAX_GUARD_KINDS = 4 };
enum { FARTHEST_CUT = 40, CYCLES_PER_SAVE = 12 }; /* how far a cut moves to save fewer values */

typedef struct {
    const ts_listing *trace;
    ts_body *body;
    int cycles;                   /* from a group's first instruction to its last */
    bool uniform[TS_MAX_NODES];   /* the same for every group */
    int16_t cycle[TS_MAX_NODES];  /* when an instruction starts */
    int16_t needed[TS_MAX_NODES]; /* when its last reader does */
    int cuts[TS_MAX_STAGES];      /* the first cycle of each stage */
    /* For each vector of a group: a node's copy in the body, and the node that saves it. */
    ts_ref copy[2][TS_MAX_NODES], saved[2][TS_MAX_NODES];
    bool refused;
} cutter;

static bool is_work(const cutter *c, ts_ref ref) {
    return ref && !c->uniform[ref] && !ts_has(&c->trace->nodes[ref], TS_IN_MEMORY);
}

/* Starts each instruction as soon as its arguments are ready. Returns how many there are. */
static int time_early(cutter *c) {
    int work = 0;
    c->uniform[0] = true;
    for (ts_ref i = 1; i < c->trace->count; i++) {
        const ts_node *node = &c->trace->nodes[i];
        int cycle = 0;
        c->uniform[i] = node->code != TS_INPUT && !ts_has(node, TS_NO_RESULT);
        for (int k = 0; k < 3; k++) {
            ts_ref x = node->arguments[k];
            c->uniform[i] &= c->uniform[x];
            int ready = c->cycle[x] + ts_latency(&c->trace->nodes[x]);
            if (is_work(c, x) && ready > cycle) cycle = ready;
        }
        c->cycle[i] = (int16_t)(cycle < MAX_CYCLES ? cycle : MAX_CYCLES);
        if (c->cycle[i] >= c->cycles) c->cycles = c->cycle[i] + 1;
        work += is_work(c, i);
    }
    return work;
}

/* Whether waiting keeps no more values alive than starting would. Inputs are read in stage 0. */
static bool can_wait(const cutter *c, const ts_node *node, int until) {
    ts_ref freed = 0;
    for (int k = 0; k < 3; k++) {
        ts_ref x = node->arguments[k];
        if (x && c->trace->nodes[x].code == TS_INPUT) return false;
        if (!is_work(c, x) || x == freed || c->needed[x] >= until) continue;
        if (freed) return false;
        freed = x;
    }
    return true;
}

/* Moves what can wait up to its first reader, and the output to the end. */
static void time_late(cutter *c) {
    int16_t first_read[TS_MAX_NODES];
    for (int i = 0; i < c->trace->count; i++) first_read[i] = MAX_CYCLES;
    for (ts_ref i = c->trace->count; i-- > 1;) {
        const ts_node *node = &c->trace->nodes[i];
        if (!is_work(c, i)) continue;
        int latest = first_read[i] - ts_latency(node);
        if (node->code == TS_STORE) {
            c->cycle[i] = (int16_t)(c->cycles - 1);
        } else if (first_read[i] < MAX_CYCLES && latest > c->cycle[i] &&
                   can_wait(c, node, latest)) {
            c->cycle[i] = (int16_t)latest;
        }
        for (int k = 0; k < 3; k++) {
            ts_ref x = node->arguments[k];
            if (c->cycle[i] < first_read[x]) first_read[x] = c->cycle[i];
            if (c->cycle[i] > c->needed[x]) c->needed[x] = c->cycle[i];
        }
    }
}

/* The values that a cut before `cycle` would have to save, beyond those that earlier cuts do. */
static int crossing(const cutter *c, int stage_start, int cycle) {
    int count = 0;
    for (ts_ref i = 1; i < c->trace->count; i++) {
        count += is_work(c, i) && c->cycle[i] >= stage_start && c->cycle[i] < cycle &&
                 c->needed[i] >= cycle;
    }
    return count;
}

/* Each cut is near an even share of what is left, at a place that few values cross. */
static void place_cuts(cutter *c) {
    for (int stage = 1; stage < c->body->stages; stage++) {
        int start = c->cuts[stage - 1], share = (c->cycles - start) / (c->body->stages - stage + 1);
        int reach = share / 2 < FARTHEST_CUT ? share / 2 : FARTHEST_CUT, least = INT32_MAX;
        for (int off = -reach; off <= reach; off++) {
            int cost = CYCLES_PER_SAVE * crossing(c, start, start + share + off) + abs(off);
            if (cost >= least) continue;
            least = cost;
            c->cuts[stage] = start + share + off;
        }
    }
}

static int stage_of(const cutter *c, ts_ref ref) {
    int stage = 0;
    while (stage + 1 < c->body->stages && c->cycle[ref] >= c->cuts[stage + 1]) stage++;
    return stage;
}

static ts_ref append(cutter *c, ts_node node) {
    ts_ref ref = ts_listing_append(&c->body->listing, node);
    c->refused |= !ref;
    return ref;
}

/* What an input or an output is for the second vector of a group. */
static ts_node one_vector_on(const cutter *c, ts_node node) {
    if (node.code == TS_INPUT) node.offset += c->trace->strides[node.detail] * (TS_GROUP / 2);
    if (node.code == TS_STORE) node.offset += c->trace->output_stride * (TS_GROUP / 2);
    return node;
}

/* Whatever is uniform goes ahead of the loop, and becomes one more constant. */
static void hoist(cutter *c) {
    for (ts_ref i = 1; i < c->trace->count; i++) {
        ts_node node = c->trace->nodes[i];
        if (is_work(c, i)) continue;
        for (int k = 0; k < 3; k++) node.arguments[k] = c->copy[0][node.arguments[k]];
        ts_ref copy = append(c, node);
        if (!ts_has(&node, TS_IN_MEMORY)) {
            int32_t slot = c->body->listing.constant_count++;
            append(c, (ts_node){TS_HOIST, 0, {copy}, slot});
            copy = append(c, (ts_node){.code = TS_CONSTANT, .offset = slot});
        }
        c->copy[0][i] = copy;
        c->copy[1][i] = node.code == TS_INPUT ? append(c, one_vector_on(c, node)) : copy;
    }
}

/* A value of the trace, as `stage` finds it. */
static ts_ref fetch(cutter *c, int vector, ts_ref ref, int stage) {
    ts_ref *copy = &c->copy[vector][ref];
    int age = is_work(c, ref) ? stage - stage_of(c, ref) : 0;
    const ts_node *nodes = c->body->listing.nodes;
    c->refused |= stage && nodes[*copy].code == TS_INPUT; /* the feeds point at stage 0's group */
    if (age && (nodes[*copy].code != TS_CARRIED || nodes[*copy].detail != age)) {
        *copy = append(
            c, (ts_node){TS_CARRIED, (uint8_t)age, {0}, nodes[c->saved[vector][ref]].offset});
    }
    return *copy;
}

/* Guards that test the same bits become one. Returns false if there is no room for another kind. */
static bool merge_guard(cutter *c, ts_node *guards, ts_node guard) {
    for (ts_node *kind = guards; kind < guards + MAX_GUARD_KINDS; kind++) {
        if (kind->code == TS_GUARD && kind->arguments[1] != guard.arguments[1]) continue;
        if (kind->code == TS_GUARD) {
            guard.arguments[0] =
                append(c, (ts_node){TS_OR, 0, {kind->arguments[0], guard.arguments[0]}, 0});
        }
        *kind = guard;
        return true;
    }
    return false;
}

static void copy_vector(cutter *c, int stage, int vector, ts_node *guards) {
    int end = stage + 1 < c->body->stages ? c->cuts[stage + 1] : INT32_MAX;
    for (ts_ref i = 1; i < c->trace->count; i++) {
        if (!is_work(c, i) || stage_of(c, i) != stage) continue;
        ts_node node = vector ? one_vector_on(c, c->trace->nodes[i]) : c->trace->nodes[i];
        for (int k = 0; k < 3; k++) node.arguments[k] = fetch(c, vector, node.arguments[k], stage);
        if (node.code == TS_GUARD) node.detail = (uint8_t)stage;
        if (node.code == TS_GUARD && merge_guard(c, guards, node)) continue;
        ts_ref copy = c->copy[vector][i] = append(c, node);
        if (c->needed[i] >= end)
            c->saved[vector][i] = append(c, (ts_node){TS_SAVE, 0, {copy}, c->body->frame_slots++});
    }
}

static void copy_stage(cutter *c, int stage) {
    ts_node guards[MAX_GUARD_KINDS] = {0};
    for (int vector = 0; vector < 2; vector++) copy_vector(c, stage, vector, guards);
    for (int kind = 0; kind < MAX_GUARD_KINDS && guards[kind].code == TS_GUARD; kind++) {
        append(c, guards[kind]);
    }
}

/* A core overlaps about 32 cycles by itself. Beyond four stages, saving values costs more than it
 * gains, unless the trace is so narrow that a stage would still outlast a turn. */
static int count_stages(int cycles, int instructions) {
    int usual = cycles < 96 ? 1 + cycles / 32 : 4;
    int narrow = cycles > 160 ? 2 * cycles / (instructions + 1) : 0;
    return usual > narrow ? usual : narrow;
}

/* Whether memory takes about as long as the instructions do. */
static bool is_short(const ts_listing *trace, int instructions) {
    int bytes = trace->output_stride;
    for (int i = 0; i < trace->feed_count; i++) bytes += trace->strides[i];
    return instructions < 85 || 5 * instructions < 12 * bytes;
}

static void cut(cutter *c, int most_stages) {
    const ts_listing *trace = c->trace;
    ts_body *body = c->body;
    memcpy(&body->listing, trace, offsetof(ts_listing, nodes) + sizeof(ts_node));
    body->listing.count = 1;
    body->frame_slots = 0;
    int instructions = time_early(c), stages = count_stages(c->cycles, instructions);
    body->stages = stages < most_stages ? stages : most_stages;
    body->streamed = trace->streaming == TS_ALWAYS ||
                     (trace->streaming == TS_IF_SHORT && is_short(trace, instructions));
    time_late(c);
    place_cuts(c);
    hoist(c);
    for (int stage = 0; stage <= body->stages; stage++) {
        body->starts[stage] = body->listing.count;
        if (stage < body->stages) copy_stage(c, stage);
    }
}

bool ts_cut_stages(ts_body *body, const ts_listing *trace, int most_stages) {
    cutter *c = calloc(1, sizeof *c);
    if (!c) return false;
    c->trace = trace;
    c->body = body;
    cut(c, most_stages);
    bool done = !c->refused;
    free(c);
    return done;
}
