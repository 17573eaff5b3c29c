/* Records the writing of a vector of results. Part of record.c. */
#include "simd/shuffle.h"

/* base * factor + addend, for known numbers. */
typedef struct {
    vf base;
    float factor, addend;
} line;

static line line_of(vf x) {
    const ts_trace *trace = recording->trace;
    ts_node node = node_of(x);
    vf base = {node.arguments[0]};
    float second, third;
    if (ts_trace_value(trace, node.arguments[1], &second)) {
        if (node.code == TS_ADD) return (line){base, 1, second};
        if (node.code == TS_MUL) return (line){base, second, -0.0F};
        if (node.code == TS_MAD && ts_trace_value(trace, node.arguments[2], &third))
            return (line){base, second, third};
    }
    return (line){x, 1, -0.0F};
}

/* A colour is often one amount of light, tinted. Repeating the amount and then tinting it takes
 * half the shuffles of interleaving three channels. If `rgb` is such a colour, this makes of it
 * what order_records takes. */
static bool interleave_tinted(vf rgb[3]) {
    line lines[3] = {line_of(rgb[0]), line_of(rgb[1]), line_of(rgb[2])};
    vf x = lines[0].base;
    if (lines[1].base.ref != x.ref || lines[2].base.ref != x.ref) return false;
    vf quads[3] = {SHUFFLE(x, x, 0, 0, 4, 5), SHUFFLE(x, x, 1, 1, 6, 6), SHUFFLE(x, x, 2, 3, 7, 7)};
    for (int k = 0; k < 3; k++) {
        ts_constant factors, addends;
        for (int i = 0; i < LANES; i++) {
            factors.lanes[i] = lines[(k + i % 4) % 3].factor;
            addends.lanes[i] = lines[(k + i % 4) % 3].addend;
        }
        rgb[k] = mad(quads[k], constant(&factors), constant(&addends));
    }
    return true;
}

static void write_output(int width, vf v[4]) {
    bool interleaved = width == 3 && interleave_tinted(v);
    vi unordered = splat_int(0);
    for (int k = 0; k < width; k += 2) {
        unordered = either(unordered, either_nan(v[k], v[k + 1 < width ? k + 1 : k]));
    }
    bool numbers = none(unordered, TS_BET_USUAL);
    for (int k = 0; k < width; k++) v[k] = numbers ? one_zero(v[k]) : one_spelling(v[k]);
    vf records[4];
    interleaved ? order_records(v, width, records) : interleave(v, width, records);
    for (int k = 0; k < width; k++) {
        noted((ts_node){TS_STORE, 0, {records[k].ref}, k * (int32_t)sizeof(ts_constant)});
    }
}
