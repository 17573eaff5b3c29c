#include "fusion/trace.h"

#include <float.h>
#include <math.h>
#include <string.h>

void ts_trace_start(ts_trace *trace) {
    memset(&trace->listing, 0, offsetof(ts_listing, nodes) + sizeof(ts_node));
    memset(trace->known, 0, sizeof trace->known);
    trace->listing.count = 1;
    trace->ranges[0] = (ts_range){-INFINITY, INFINITY, true};
    trace->refused = false;
}

static bool same_bytes(const void *a, const void *b, size_t size) { return !memcmp(a, b, size); }

static ts_ref intern(ts_trace *trace, ts_node node) {
    enum { SLOTS = sizeof trace->known / sizeof(ts_ref) };
    uint64_t head;
    memcpy(&head, &node, sizeof head);
    uint64_t at = (head ^ (uint64_t)node.offset << 40) * 0x9e3779b97f4a7c15U >> 40;
    ts_ref *slot;
    for (; *(slot = &trace->known[at % SLOTS]); at++) {
        if (same_bytes(&trace->listing.nodes[*slot], &node, sizeof node)) return *slot;
    }
    *slot = ts_listing_append(&trace->listing, node);
    trace->refused |= !*slot;
    if (!*slot) return 0;
    trace->ranges[*slot] = node.code == TS_CONSTANT
                               ? ts_range_of_constant(&trace->constants[node.offset])
                               : ts_range_of(&node, trace->listing.nodes, trace->ranges);
    return *slot;
}

static bool same_constant(const ts_constant *a, const ts_constant *b) {
    return same_bytes(a, b, sizeof(float)) && same_bytes(a, b, sizeof *a);
}

ts_ref ts_trace_constant(ts_trace *trace, const ts_constant *constant) {
    uint16_t at = 0, *count = &trace->listing.constant_count;
    while (at < *count && !same_constant(&trace->constants[at], constant)) at++;
    if (at == TS_MAX_CONSTANTS) {
        trace->refused = true;
        return 0;
    }
    if (at == *count) trace->constants[(*count)++] = *constant;
    return intern(trace, (ts_node){.code = TS_CONSTANT, .offset = at});
}

ts_ref ts_trace_splat(ts_trace *trace, float x) {
    return ts_trace_constant(trace, &(ts_constant){{x, x, x, x, x, x, x, x}});
}

bool ts_trace_value(const ts_trace *trace, ts_ref ref, float *value) {
    const ts_node *node = &trace->listing.nodes[ref];
    if (!ref || node->code != TS_CONSTANT) return false;
    const float *lanes = trace->constants[node->offset].lanes;
    *value = lanes[0];
    return same_bytes(lanes, lanes + 1, 7 * sizeof(float));
}

/* Bit for bit. */
static bool holds(const ts_trace *trace, ts_ref ref, float wanted) {
    float value;
    return ts_trace_value(trace, ref, &value) && same_bytes(&value, &wanted, sizeof value);
}

static bool adds_zero(const ts_trace *trace, const ts_node *node) {
    return node->code == TS_ADD && holds(trace, node->arguments[1], 0);
}

/* A sum with a constant of ordinary size is too coarse to be -0 or denormal. */
static bool is_coarse(const ts_trace *trace, const ts_node *node) {
    float addend;
    ts_ref last = node->code == TS_MAD ? node->arguments[2] : node->arguments[1];
    return (node->code == TS_ADD || node->code == TS_MAD) && ts_trace_value(trace, last, &addend) &&
           fabsf(addend) > 0x1p-60F;
}

/* A multiply-add by 1, or whose product is a known zero, is a sum. */
static ts_node skip_product(ts_trace *trace, ts_node node) {
    const ts_ref *x = node.arguments;
    float a, b;
    if (holds(trace, x[1], 1)) return (ts_node){.code = TS_ADD, .arguments = {x[0], x[2]}};
    if (ts_trace_value(trace, x[0], &a) && ts_trace_value(trace, x[1], &b) && (a == 0 || b == 0))
        return (ts_node){.code = TS_ADD, .arguments = {x[2], ts_trace_splat(trace, a * b)}};
    return node;
}

/* Only the second source can be read from memory, so that is the place for a constant. A minimum or
 * a maximum minds the order where it meets a NaN, or two zeros. */
static ts_node with_constant_second(const ts_trace *trace, ts_node node, bool either_zero) {
    ts_ref first = node.arguments[0], second = node.arguments[1];
    const ts_node *nodes = trace->listing.nodes;
    if (nodes[first].code != TS_CONSTANT || nodes[second].code == TS_CONSTANT) return node;
    ts_range known = trace->ranges[first];
    bool same = (node.code == TS_MIN || node.code == TS_MAX) && !known.nan &&
                !trace->ranges[second].nan && (either_zero || known.low > 0 || known.high < 0);
    if (same || ts_has(&node, TS_COMMUTES)) {
        node.arguments[0] = second;
        node.arguments[1] = first;
    }
    return node;
}

/* The earlier node that this one is known to equal, or 0. */
static ts_ref foregone(ts_trace *trace, const ts_node *node) {
    const ts_ref *x = node->arguments;
    ts_range a = trace->ranges[x[0]], b = trace->ranges[x[1]];
    float left, right;
    if (ts_trace_value(trace, x[0], &left) && ts_trace_value(trace, x[1], &right)) {
        if (node->code == TS_SUB) return ts_trace_splat(trace, left - right);
        if (node->code == TS_MUL) return ts_trace_splat(trace, left * right);
    }
    switch (node->code) {
    case TS_OR:
        return holds(trace, x[1], 0) ? x[0] : 0;
    case TS_SUB:
        return x[0] == x[1] && ts_is_finite(a) ? ts_trace_splat(trace, 0) : 0;
    case TS_MIN:
        return b.high <= a.low ? x[1] : 0;
    case TS_MAX:
        return b.low >= a.high ? x[1] : 0;
    case TS_COMPARE: {
        bool for_nan = node->detail == TS_UNORDERED || (node->detail == TS_UNEQUAL && x[0] == x[1]);
        return for_nan && !a.nan && !b.nan ? ts_trace_splat(trace, 0) : 0;
    }
    case TS_CHOOSE:
        return holds(trace, x[2], 0) ? x[0] : 0;
    case TS_GUARD:
        return holds(trace, x[0], 0) ? x[0] : 0;
    default:
        return 0;
    }
}

ts_ref ts_trace_add(ts_trace *trace, ts_node node) {
    if (ts_has(&node, TS_COMMUTES)) node = with_constant_second(trace, node, false);
    if (node.code == TS_MAD) node = skip_product(trace, node);
    if (node.code == TS_CHOOSE && holds(trace, node.arguments[0], 0))
        node = (ts_node){.code = TS_AND, .arguments = {node.arguments[2], node.arguments[1]}};
    ts_ref same = foregone(trace, &node);
    return same ? same : intern(trace, node);
}

/* How much of a node its readers look at. */
typedef enum { UNREAD, ITS_VALUE, ITS_BITS } interest;

/* For a node whose zero may have either sign: adding 0 and multiplying by 1 change nothing else.
 * Returns whether the node is now just its first argument. */
static bool loosen(const ts_trace *trace, ts_node *node) {
    if (node->code == TS_MAD && holds(trace, node->arguments[2], 0)) {
        node->code = TS_MUL;
        node->arguments[2] = 0;
    }
    if (node->code == TS_MUL) return holds(trace, node->arguments[1], 1);
    return (node->code == TS_ADD || node->code == TS_SUB) && holds(trace, node->arguments[1], 0);
}

/* Whether a node adds 0 to what is neither -0 nor denormal. */
static bool is_spelt(const ts_trace *trace, const ts_node *node) {
    ts_ref x = node->arguments[0];
    return adds_zero(trace, node) &&
           (trace->ranges[x].low >= FLT_MIN || is_coarse(trace, &trace->listing.nodes[x]));
}

void ts_trace_finish(ts_trace *trace) {
    ts_listing *listing = &trace->listing;
    uint8_t read[TS_MAX_NODES] = {0};
    bool passed_on[TS_MAX_NODES] = {0};
    ts_ref renamed[TS_MAX_NODES] = {0}, kept = 1;
    for (int i = listing->count - 1; i > 0; i--) {
        ts_node *node = &listing->nodes[i];
        if (ts_has(node, TS_NO_RESULT)) read[i] = ITS_BITS;
        if (read[i] == UNREAD) continue;
        *node = with_constant_second(trace, *node, read[i] == ITS_VALUE);
        passed_on[i] = (read[i] == ITS_VALUE && loosen(trace, node)) || is_spelt(trace, node);
        bool blind = node->code == TS_COMPARE || adds_zero(trace, node) || is_coarse(trace, node);
        interest asked = blind ? ITS_VALUE : ts_has(node, TS_ARITHMETIC) ? read[i] : ITS_BITS;
        for (int k = 0; k < 3; k++) {
            if (read[node->arguments[k]] < asked) read[node->arguments[k]] = (uint8_t)asked;
        }
    }
    for (int i = 1; i < listing->count; i++) {
        ts_node node = listing->nodes[i];
        if (read[i] == UNREAD) continue;
        for (int k = 0; k < 3; k++) node.arguments[k] = renamed[node.arguments[k]];
        renamed[i] = passed_on[i] ? node.arguments[0] : kept++;
        if (!passed_on[i]) listing->nodes[renamed[i]] = node;
    }
    listing->count = kept;
}
