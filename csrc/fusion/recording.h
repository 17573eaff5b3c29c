/* The lanes of lanes.h as stand-ins: each function adds to this thread's trace what it would have
 * done. They are structs, so a kernel that uses one of C's operators on them does not compile. */
#include "fusion/trace.h"

#define LANES 8
#define QUADS 2

typedef struct {
    ts_ref ref;
} vf;
typedef vf vi;
typedef vf quad;

typedef struct {
    ts_trace *trace;
    unsigned allowed, placed; /* bets */
    unsigned doubles;         /* a bit for each feed of float64 */
} recorder;

static _Thread_local recorder *recording;

/* Addresses are made up: a feed's number, and an offset as if the feed held floats. */
enum { FEED_SPACING = 1 << 20 };
static inline char *feed_address(size_t feed) { return (char *)((feed + 1) * FEED_SPACING); }

static inline ts_node node_of(vf x) { return recording->trace->listing.nodes[x.ref]; }
static inline vf noted(ts_node node) { return (vf){ts_trace_add(recording->trace, node)}; }
static inline vf note(ts_code code, int detail, vf a, vf b, vf c) {
    return noted((ts_node){(uint8_t)code, (uint8_t)detail, {a.ref, b.ref, c.ref}, 0});
}

#define NOTHING ((vf){0})
#define UNARY(name, code, detail)                                                                  \
    static inline vf name(vf x) { return note(TS_##code, detail, x, NOTHING, NOTHING); }
#define BINARY(name, code)                                                                         \
    static inline vf name(vf a, vf b) { return note(TS_##code, 0, a, b, NOTHING); }
/* Only the second side can be read from memory, so a constant goes there. */
#define COMPARISON(name, predicate, mirrored)                                                      \
    static inline vi name(vf a, vf b) {                                                            \
        return node_of(a).code == TS_CONSTANT ? note(TS_COMPARE, mirrored, b, a, NOTHING)          \
                                              : note(TS_COMPARE, predicate, a, b, NOTHING);        \
    }

/* clang-format off */
UNARY(root, ROOT, 0)
UNARY(round_even, ROUND, 0)
UNARY(round_down, ROUND, 1)
UNARY(to_float, TO_FLOAT, 0)
UNARY(to_int, TO_INT, 0)
BINARY(add, ADD)
BINARY(sub, SUB)
BINARY(mul, MUL)
BINARY(quotient, DIVIDE)
BINARY(lesser, MIN)
BINARY(greater, MAX)
BINARY(both, AND)
BINARY(either, OR)
BINARY(toggle, XOR)
BINARY(add_int, ADD_INT)
BINARY(sub_int, SUB_INT)
BINARY(above_int, ABOVE_INT)
BINARY(equal_int, EQUAL_INT)
BINARY(lesser_int, MIN_INT)
BINARY(greater_int, MAX_INT)
COMPARISON(equal, 0x0, 0x0)
COMPARISON(below, 0x1, 0xe)
COMPARISON(at_most, 0x2, 0xd)
COMPARISON(either_nan, TS_UNORDERED, TS_UNORDERED)
COMPARISON(unequal, TS_UNEQUAL, TS_UNEQUAL)
COMPARISON(not_below, 0x5, 0xa)
COMPARISON(not_at_most, 0x6, 0x9)

static inline vf mad(vf a, vf b, vf c) { return note(TS_MAD, 0, a, b, c); }
/* clang-format on */
static inline vf choose(vi mask, vf a, vf b) { return note(TS_CHOOSE, 0, b, a, mask); }
static inline vi shift_left(vi x, int bits) {
    return note(TS_SHIFT_LEFT, bits, x, NOTHING, NOTHING);
}

static inline vf splat(float x) { return (vf){ts_trace_splat(recording->trace, x)}; }
static inline vi splat_int(int32_t x) {
    float same;
    memcpy(&same, &x, sizeof same);
    return splat(same);
}
static inline vf magnitude(vf x) { return note(TS_MAGNITUDE, 0, x, splat_int(INT32_MAX), NOTHING); }
static inline vf minus(vf x) { return note(TS_NEGATE, 0, x, splat_int(INT32_MIN), NOTHING); }

static inline float upper_bound(vf x) {
    ts_range known = recording->trace->ranges[x.ref];
    return known.nan ? INFINITY : known.high;
}
static inline vf promise(vf x, float low, float high, vf like) {
    ts_range *known = &recording->trace->ranges[x.ref];
    known->low = low > known->low ? low : known->low;
    known->high = high < known->high ? high : known->high;
    known->nan &= recording->trace->ranges[like.ref].nan;
    return x;
}
/* x, if `bounded` is min(bound, x) or max(bound, x) as `code` says. Otherwise `bounded` itself. */
static inline vf unbound(vf bounded, ts_code code, float bound) {
    ts_node node = node_of(bounded);
    float value;
    bool known = node.code == code && ts_trace_value(recording->trace, node.arguments[0], &value);
    return known && value == bound ? (vf){node.arguments[1]} : bounded;
}
static inline vf unclamped(vf x) { return unbound(unbound(x, TS_MIN, 1), TS_MAX, -1); }

static inline float uniform_value(vf x) {
    float value = 0;
    recording->trace->refused |= !ts_trace_value(recording->trace, x.ref, &value);
    return value;
}

static inline vf constant(const ts_constant *lanes) {
    return (vf){ts_trace_constant(recording->trace, lanes)};
}
static inline vf pick(const float *row, vi index) {
    ts_constant whole;
    memcpy(&whole, row, sizeof whole);
    return note(TS_PICK, 0, index, constant(&whole), NOTHING);
}
static inline vf gather(__attribute__((unused)) const float *row, vi index) {
    recording->trace->refused = true;
    return index;
}

static inline bool no_bits(vi x, int32_t bits, ts_bet bet) {
    if (!(recording->allowed & bet)) return false;
    recording->placed |= bet;
    note(TS_GUARD, 0, x, splat_int(bits), NOTHING);
    return true;
}
/* Any bit but the sign would do. These are the ones that other guards test, so they can share. */
static inline bool none(vi mask, ts_bet bet) { return no_bits(mask, -8, bet); }

static inline bool holds_doubles(const void *address) {
    return recording->doubles >> ((uintptr_t)address / FEED_SPACING - 1) & 1;
}
static inline vf read_as(ts_code code, const void *from) {
    ts_node input = {.code = TS_INPUT, .detail = (uint8_t)((uintptr_t)from / FEED_SPACING - 1)};
    input.offset = (int32_t)((uintptr_t)from % FEED_SPACING << holds_doubles(from));
    return note(code, 0, noted(input), NOTHING, NOTHING);
}
/* As the second source of an instruction, which can come straight from memory. */
static inline vf unloaded(vf x) {
    ts_node node = node_of(x);
    return node.code == TS_LOAD || node.code == TS_LOAD_QUAD ? (vf){node.arguments[0]} : x;
}
static inline quad load_quad(const void *from) {
    return read_as(holds_doubles(from) ? TS_NARROW : TS_LOAD_QUAD, from);
}
static inline vf join(const quad q[2]) { return note(TS_JOIN, 1, q[0], unloaded(q[1]), NOTHING); }
static inline vf load(const void *from) {
    if (!holds_doubles(from)) return read_as(TS_LOAD, from);
    return join((const quad[2]){load_quad(from), load_quad((const char *)from + 16)});
}

static inline vf halves(vf a, int a_half, vf b, int b_half) {
    ts_node left = node_of(a), right = node_of(b);
    if (left.code == TS_JOIN && right.code == TS_JOIN &&
        node_of((vf){left.arguments[0]}).code == TS_NARROW &&
        node_of((vf){right.arguments[0]}).code == TS_NARROW) {
        return join((const quad[2]){{left.arguments[a_half]}, {right.arguments[b_half]}});
    }
    if (!a_half && b_half && a.ref == b.ref) return a;
    if (!a_half && b_half) return note(TS_BLEND, 0xf0, a, unloaded(b), NOTHING);
    return note(TS_HALVES, a_half | (2 + b_half) << 4, a, unloaded(b), NOTHING);
}

/* Of the patterns that shuffle.h uses, all but the two zips take two lanes from a, then from b. */
static inline vf SHUFFLE(vf a, vf b, int i, int j, int k, int l) {
    if (j >= 4) return note(i ? TS_ZIP_HIGH : TS_ZIP_LOW, 0, a, b, NOTHING);
    return note(TS_SHUFFLE, i | j << 2 | (k - 4) << 4 | (l - 4) << 6, a, b, NOTHING);
}
