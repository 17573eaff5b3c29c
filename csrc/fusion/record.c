/* The op bodies, compiled once more, on lanes that record. */
#define TS_RECORDING
#include "fusion/record.h"

#include "kernels/hard_edges.h"
#include "kernels/piecewise.h"
#include "kernels/terms.h"
#include "simd/shuffle.h"

enum { MAX_REGISTERS = 128, MAX_STRIDE = 4096 };

/* A texture look-up branches on every lane, so its programs stay with the kernels. */
OP(sample, 0) {
    recording->trace->refused = true;
    for (int k = 0; k < 4; k++) out[k][0] = in[0][0];
}

static ptrdiff_t stride_of(const ts_array *array) { return array->strides[array->axes - 1]; }

/* From one pixel to the next, in numbers. */
static ptrdiff_t pitch_of(const ts_array *array) {
    return stride_of(array) / (ptrdiff_t)ts_type_size(array->type);
}

static bool is_packed(const ts_array *array) {
    return pitch_of(array) == array->width && array->width != 2;
}

bool ts_can_feed(const ts_array *array) {
    ptrdiff_t size = (ptrdiff_t)ts_type_size(array->type), stride = stride_of(array);
    if ((array->type != TS_FLOAT32 && array->type != TS_FLOAT64) || array->swapped) return false;
    if (array->meaning == TS_DIRECTION && array->width != 3) return false;
    return (array->width == 1 || array->component_stride == size) && stride % size == 0 &&
           stride > 0 && stride <= MAX_STRIDE &&
           (is_packed(array) || pitch_of(array) >= 4 - array->width);
}

bool ts_reads_beyond(const ts_array *array) { return array->width < 4 && !is_packed(array); }

static void read_in_place(const ts_array *array, const char *from, vf v[4]) {
    if (is_packed(array) && array->width == 1) {
        v[0] = load(from);
    } else if (is_packed(array) && array->width == 3) {
        load3(from, v);
    } else {
        load4(from, 4 * pitch_of(array), v);
    }
    if (array->type == TS_FLOAT64 && array->meaning == TS_DIRECTION) { /* no float may hold it */
        vf square = dot3(v, v);
        none(either(below(square, splat(SHORTEST)), below(splat(LONGEST), square)), TS_BET_SANE);
    }
}

/* Returns the first component. */
static vf read_feed(const ts_feed *feed, const char *from, vf *registers) {
    const ts_array *array = feed->array;
    vf v[4] = {0};
    if (!feed->staged) read_in_place(array, from, v);
    for (size_t k = 0; feed->staged && k < (size_t)array->width; k++) {
        v[k] = load(from + k * TS_STAGED_PIXELS * sizeof(float));
    }
    for (int k = 0; k < array->width; k++) {
        if (feed->places[k] != TS_UNUSED) registers[feed->places[k] / TS_BLOCK] = v[k];
    }
    return v[0];
}

static vf value_at(const ts_plan *plan, const vf *registers, ts_place place) {
    return place & TS_UNIFORM ? splat(plan->uniforms[place - TS_UNIFORM])
                              : registers[place / TS_BLOCK];
}

static void record_step(const ts_plan *plan, const ts_step *step, vf *registers) {
    const ts_op_info *info = &ts_op_infos[step->op];
    vf arguments[TS_MAX_ARGUMENTS] = {0}, results[TS_MAX_RESULTS] = {0}, *out[TS_MAX_RESULTS];
    const vf *in[TS_MAX_ARGUMENTS];
    unsigned held = 0;
    for (int k = 0; k < TS_MAX_ARGUMENTS; k++) in[k] = &arguments[k];
    for (int k = 0; k < TS_MAX_RESULTS; k++) out[k] = &results[k];
    for (int k = 0; k < info->arguments; k++) {
        arguments[k] = value_at(plan, registers, step->arguments[k]);
        held |= (step->arguments[k] & TS_UNIFORM) << k;
    }
#define RECORD_OP(name, ...)                                                                       \
    case TS_OP_##name:                                                                             \
        body_##name(step, held, in, out);                                                          \
        break;
    switch (step->op) {
        TS_OPS(RECORD_OP)
    default:
        break;
    }
    for (int k = 0; k < info->results; k++) registers[step->results[k] / TS_BLOCK] = results[k];
}

static void write_output(const ts_recipe *recipe, vf v[4]) {
    int width = recipe->output_width;
    vf records[4];
    vi unordered = splat_int(0);
    for (int k = 0; k < width; k += 2) {
        unordered = either(unordered, either_nan(v[k], v[k + 1 < width ? k + 1 : k]));
    }
    bool numbers = none(unordered, TS_BET_USUAL);
    for (int k = 0; k < width; k++) v[k] = numbers ? one_zero(v[k]) : one_spelling(v[k]);
    interleave(v, width, records);
    for (int k = 0; k < width; k++) write_result(k, records[k]);
}

/* The bets for a step with this first argument. A vector that a formula has made has any length. */
static unsigned bets_on(const ts_recipe *recipe, const vf *firsts, vf argument) {
    unsigned length = TS_BET_NOT_ZERO;
    for (size_t i = 0; i < recipe->feed_count; i++) {
        if (firsts[i].ref == argument.ref) length = recipe->feeds[i].bets;
    }
    return TS_BET_SANE | TS_BET_USUAL | TS_BET_FLAT | length;
}

static void record_vector(const ts_recipe *recipe) {
    const ts_plan *plan = recipe->plan;
    vf registers[MAX_REGISTERS] = {0}, results[4] = {0}, firsts[TS_MAX_FEEDS];
    unsigned allowed = recording->allowed;
    for (size_t i = 0; i < recipe->feed_count; i++) {
        firsts[i] = read_feed(&recipe->feeds[i], feed_address(i), registers);
    }
    for (size_t i = 0; i < plan->step_count && !recording->trace->refused; i++) {
        const ts_step *step = &plan->steps[i];
        recording->allowed =
            allowed & bets_on(recipe, firsts, value_at(plan, registers, step->arguments[0]));
        record_step(plan, step, registers);
    }
    for (int k = 0; k < recipe->output_width; k++) {
        results[k] = value_at(plan, registers, plan->outputs[k]);
    }
    write_output(recipe, results);
}

unsigned ts_record(ts_trace *trace, const ts_recipe *recipe, unsigned allowed) {
    recorder state = {.trace = trace, .allowed = allowed};
    ts_trace_start(trace);
    trace->refused = recipe->plan->register_count > MAX_REGISTERS;
    if (trace->refused) return 0;
    trace->listing.feed_count = (uint16_t)recipe->feed_count;
    trace->listing.output_stride = recipe->output_width * (int32_t)sizeof(float);
    for (size_t i = 0; i < recipe->feed_count; i++) {
        const ts_feed *feed = &recipe->feeds[i];
        trace->listing.strides[i] =
            feed->staged ? (int32_t)sizeof(float) : (int32_t)stride_of(feed->array);
        state.doubles |= (unsigned)(!feed->staged && feed->array->type == TS_FLOAT64) << i;
    }
    recording = &state;
    record_vector(recipe);
    recording = NULL;
    if (!trace->refused) ts_trace_finish(trace);
    return state.placed;
}
