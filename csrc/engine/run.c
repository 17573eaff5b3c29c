#include "engine/run.h"

#include <stdatomic.h>
#include <string.h>

#include "engine/spans.h"
#include "platform/memory.h"

enum { TASK_WORK = 1 << 18 }; /* pixels times steps in one task: some tens of microseconds */

/* What one thread has to itself. Its tasks follow each other in memory, and are the same ones from
 * call to call, so it may find them in its cache. When they are done, it helps the others. */
typedef struct {
    _Alignas(64) atomic_size_t next_task;
    size_t end_task;
    ts_cascade cascade;
} share;

typedef struct {
    ts_plan plan;
    ts_blocks blocks;
    ts_spans spans;
    bool fused;
    int slots;
    share *shares;
    float *scratch;
    size_t scratch_floats, task_pixels;
    size_t lead; /* the pixels of the first task, after which the output is aligned if it can be */
} run;

/* The pool runs as many tasks as there are, so one is always left. */
static size_t claim_task(const run *r, int slot) {
    for (;; slot = (slot + 1) % r->slots) {
        share *s = &r->shares[slot];
        size_t task = s->next_task < s->end_task ? s->next_task++ : s->end_task;
        if (task < s->end_task) return task;
    }
}

static void run_task(void *context, __attribute__((unused)) size_t turn, int slot) {
    const run *r = context;
    float *scratch = r->scratch + (size_t)slot * r->scratch_floats;
    size_t task = claim_task(r, slot), first = task ? r->lead + (task - 1) * r->task_pixels : 0;
    size_t end = task ? first + r->task_pixels : r->lead;
    if (end > r->blocks.call->pixels) end = r->blocks.call->pixels;
    if (r->fused) {
        ts_spans_run(&r->spans, &r->shares[slot].cascade, scratch, first, end);
    } else {
        ts_blocks_run(&r->blocks, scratch, first, end);
    }
    if (r->blocks.streamed) r->plan.kernels->fence();
}

static bool plan_call(ts_plan *plan, const ts_call *call, const ts_kernels *kernels) {
    bool varying[TS_MAX_INPUTS];
    float values[TS_MAX_INPUTS];
    _Alignas(64) float planes[4 * TS_BLOCK];
    size_t input = 0;
    for (size_t i = 0; i < call->input_count; i++) {
        const ts_array *array = &call->inputs[i];
        bool uniform = ts_array_is_uniform(array);
        if (uniform) ts_array_read(array, kernels, 0, 1, 1, planes);
        for (size_t k = 0; k < (size_t)array->width; k++, input++) {
            varying[input] = !uniform;
            values[input] = uniform ? planes[k * TS_BLOCK] : 0;
        }
    }
    return ts_plan_build(plan, call->program, kernels, varying, values, UINT64_MAX);
}

/* Gives each thread its first loop. False if there is none, and the kernels do all the work. */
static bool start_loops(run *r, ts_level level) {
    bool started = ts_spans_prepare(&r->spans, &r->blocks, level) &&
                   ts_cascade_start(&r->shares[0].cascade, &r->spans.recipe);
    for (int slot = 1; started && slot < r->slots; slot++) {
        started = ts_cascade_copy(&r->shares[slot].cascade, &r->shares[0].cascade);
    }
    return started;
}

static size_t share_out(run *r) {
    const ts_call *call = r->blocks.call;
    size_t slots = (size_t)r->slots, span = (size_t)TS_SPAN_GROUPS * TS_GROUP;
    if (r->fused) { /* whole spans, unless that would leave a thread too few */
        size_t even = ts_round_up(call->pixels / (4 * slots) + 1, TS_STAGED_PIXELS);
        r->task_pixels = even < span ? even : span;
    }
    size_t unaligned = ts_pixels_to_line(call->output->data, call->output->width);
    r->lead = r->task_pixels - (TS_GROUP - unaligned) % TS_GROUP;
    size_t tasks = 1 + (call->pixels + r->task_pixels - r->lead - 1) / r->task_pixels;
    for (size_t slot = 0; slot < slots; slot++) {
        r->shares[slot].next_task = tasks * slot / slots;
        r->shares[slot].end_task = tasks * (slot + 1) / slots;
    }
    return tasks;
}

static ts_status run_shares(run *r, ts_level level, ts_interrupt *interrupt) {
    size_t slots = (size_t)r->slots;
    r->shares = ts_allocate(slots * sizeof(share));
    if (!r->shares) return TS_NO_MEMORY;
    memset(r->shares, 0, slots * sizeof(share));
    r->fused = start_loops(r, level);
    r->scratch_floats = r->blocks.scratch_floats + (r->fused ? r->spans.staged_floats : 0);
    r->scratch = ts_allocate(slots * r->scratch_floats * sizeof(float));
    ts_status status = TS_NO_MEMORY;
    if (r->scratch)
        status =
            ts_parallel(run_task, r, share_out(r), r->slots, interrupt) ? TS_OK : TS_INTERRUPTED;
    for (size_t slot = 0; slot < slots; slot++) ts_cascade_free(&r->shares[slot].cascade);
    ts_release(r->shares);
    ts_release(r->scratch);
    return status;
}

static ts_status run_plan(run *r, ts_level level, ts_interrupt *interrupt) {
    size_t pixels = r->blocks.call->pixels;
    r->task_pixels = ts_round_up(TASK_WORK / (r->plan.step_count + 8) + 1, TS_BLOCK);
    if (pixels > r->task_pixels) {
        size_t threads = (size_t)toonshade_get_num_threads(), tasks = pixels / r->task_pixels;
        r->slots = (int)(tasks < threads ? tasks : threads);
        return run_shares(r, level, interrupt);
    }
    float *scratch = ts_allocate(r->blocks.scratch_floats * sizeof(float));
    if (scratch) ts_blocks_run(&r->blocks, scratch, 0, pixels);
    ts_release(scratch);
    return scratch ? TS_OK : TS_NO_MEMORY;
}

ts_status ts_run(const ts_call *call, ts_level level, ts_interrupt *interrupt) {
    if (!call->pixels) return TS_OK;
    run r;
    ts_status status = TS_NO_MEMORY;
    uint64_t mode = ts_float_mode_enter();
    if (plan_call(&r.plan, call, ts_kernels_at(level))) {
        ts_blocks_prepare(&r.blocks, call, &r.plan);
        status = run_plan(&r, level, interrupt);
    }
    ts_plan_free(&r.plan);
    ts_float_mode_restore(mode);
    return status;
}
