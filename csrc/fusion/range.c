/* Interval arithmetic. Rounding never changes the order of two numbers, so an instruction's own
 * arithmetic on the ends of its arguments gives the ends of its result. */
#include "fusion/range.h"

#include <math.h>

static const ts_range ANYTHING = {-INFINITY, INFINITY, true};

static float lower(float a, float b) { return a < b ? a : b; }
static float higher(float a, float b) { return a > b ? a : b; }
static bool is_bounded(ts_range r) { return r.low > -INFINITY && r.high < INFINITY; }
bool ts_is_finite(ts_range range) { return is_bounded(range) && !range.nan; }

static ts_range hull(ts_range a, ts_range b) {
    return (ts_range){lower(a.low, b.low), higher(a.high, b.high), a.nan || b.nan};
}

static ts_range just(float x) { return isnan(x) ? ANYTHING : (ts_range){x, x, false}; }
static ts_range negated(ts_range r) { return (ts_range){-r.high, -r.low, r.nan}; }

ts_range ts_range_of_constant(const ts_constant *constant) {
    ts_range all = just(constant->lanes[0]);
    for (int i = 1; i < 8; i++) all = hull(all, just(constant->lanes[i]));
    return all;
}

static ts_range sum(ts_range a, ts_range b) {
    if (!is_bounded(a) || !is_bounded(b)) return ANYTHING;
    return (ts_range){a.low + b.low, a.high + b.high, a.nan || b.nan};
}

static ts_range product(ts_range a, ts_range b, bool square) {
    if (!is_bounded(a) || !is_bounded(b)) return ANYTHING;
    ts_range r = hull(hull(just(a.low * b.low), just(a.low * b.high)),
                      hull(just(a.high * b.low), just(a.high * b.high)));
    return (ts_range){square ? higher(r.low, 0) : r.low, r.high, a.nan || b.nan};
}

/* With room for a product that is not rounded, or is flushed to 0 here alone. */
static ts_range widened(ts_range r, bool never_negative) {
    float low = r.low - (fabsf(r.low) * 0x1p-22F + 0x1p-125F);
    float high = r.high + (fabsf(r.high) * 0x1p-22F + 0x1p-125F);
    return is_bounded(r) ? (ts_range){never_negative ? higher(low, 0) : low, high, r.nan}
                         : ANYTHING;
}

static ts_range product_and_sum(ts_range a, ts_range b, ts_range c, bool square) {
    return sum(widened(product(a, b, square), square || (a.low >= 0 && b.low >= 0)), c);
}

static ts_range quotient(ts_range a, ts_range b) {
    if (!is_bounded(a) || b.low < 0x1p-126F) return ANYTHING;
    return (ts_range){lower(a.low / b.low, a.low / b.high), higher(a.high / b.low, a.high / b.high),
                      a.nan || b.nan};
}

/* Of min(a, b), which is b wherever either is a NaN. */
static ts_range least(ts_range a, ts_range b) {
    return (ts_range){lower(a.low, b.low), a.nan ? b.high : lower(a.high, b.high), b.nan};
}

ts_range ts_range_of(const ts_node *node, const ts_node *nodes, const ts_range *ranges) {
    const ts_ref *x = node->arguments;
    ts_range a = ranges[x[0]], b = ranges[x[1]];
    switch (node->code) {
    case TS_ADD:
        return sum(a, b);
    case TS_SUB:
        return sum(a, negated(b));
    case TS_MUL:
        return product(a, b, x[0] == x[1]);
    case TS_MAD:
        return product_and_sum(a, b, ranges[x[2]], x[0] == x[1]);
    case TS_DIVIDE:
        return quotient(a, b);
    case TS_ROOT:
        return a.low >= 0 ? (ts_range){sqrtf(a.low), sqrtf(a.high), a.nan} : ANYTHING;
    case TS_MIN:
        return least(a, b);
    case TS_MAX:
        return negated(least(negated(a), negated(b)));
    case TS_ROUND:
        return (ts_range){floorf(a.low), ceilf(a.high), a.nan};
    case TS_CHOOSE:
    case TS_SHUFFLE:
        return hull(a, b);
    case TS_PICK:
        return b;
    case TS_AND: /* with a mask, it is the other argument or 0 */
        if (nodes[x[0]].code == TS_COMPARE || nodes[x[0]].code == TS_ABOVE_INT)
            return hull(b, just(0));
        return ANYTHING;
    case TS_MAGNITUDE:
        return (ts_range){0, higher(-a.low, a.high), a.nan};
    case TS_NEGATE:
        return negated(a);
    default:
        return ANYTHING;
    }
}
