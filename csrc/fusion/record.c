/* The op bodies, compiled once more, on lanes that record. */
#define TS_RECORDING
#include "fusion/record.h"

#include "fusion/reading.h"
#include "fusion/writing.h"
#include "kernels/hard_edges.h"
#include "kernels/piecewise.h"
#include "kernels/terms.h"

enum { MAX_REGISTERS = 128 };

/* A texture look-up branches on every lane, so its programs stay with the kernels. */
OP(sample, 0) {
    recording->trace->refused = true;
    for (int k = 0; k < 4; k++) out[k][0] = in[0][0];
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
    write_output(recipe->output_width, results);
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
            feed->staged ? (int32_t)sizeof(float) : (int32_t)ts_array_stride(feed->array);
        state.doubles |= (unsigned)(!feed->staged && feed->array->type == TS_FLOAT64) << i;
    }
    recording = &state;
    record_vector(recipe);
    recording = NULL;
    if (!trace->refused) ts_trace_finish(trace);
    return state.placed;
}
