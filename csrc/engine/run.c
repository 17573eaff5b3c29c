#include "engine/run.h"

#include <string.h>

#include "platform/memory.h"

enum {
    TASK_WORK = 1 << 17,      /* pixels times steps in one task: some tens of microseconds */
    STREAMED_BYTES = 6 << 20, /* a larger output would only push the inputs out of the cache */
    PREFETCHED_PIXELS = 1 << 16,
};

/* An array that is read for each block, and the register where its first plane goes. */
typedef struct {
    const ts_array *array;
    const ts_place *places;
    bool direct; /* every plane is used, so the registers are adjacent */
} source;

typedef struct {
    const ts_call *call;
    ts_plan plan;
    source sources[TS_MAX_ARRAYS];
    size_t source_count, task_pixels, slot_floats;
    float *scratch;
    bool packed_output, streamed;
} run;

static void read_source(const run *r, const source *from, size_t first, size_t count,
                        float *registers, float *spare) {
    const ts_kernels *kernels = r->plan.kernels;
    size_t padded = ts_round_up(count, kernels->chunk);
    ts_array_read(from->array, kernels, first, count, padded,
                  from->direct ? registers + from->places[0] : spare);
    for (size_t k = 0; !from->direct && k < (size_t)from->array->width; k++) {
        if (from->places[k] == TS_UNUSED) continue;
        memcpy(registers + from->places[k], spare + k * TS_BLOCK, padded * sizeof(float));
    }
}

/* The steps share out the prefetching of the next block, so that memory and arithmetic overlap. */
static ts_frame run_steps_ahead(const run *r, float *registers, size_t next) {
    const ts_plan *plan = &r->plan;
    ts_frame frame = {registers, plan->uniforms, TS_BLOCK, NULL, 0};
    size_t total = 0, left = 0, taken = 0;
    for (size_t i = 0; i < r->source_count; i++) {
        const ts_array *array = r->sources[i].array;
        ptrdiff_t stride = array->strides[array->axes - 1];
        total += stride > 0 && stride <= 32 ? (size_t)stride : 0;
    }
    size_t pace = ts_round_up((total + plan->step_count - 1) / plan->step_count, 2);
    for (size_t i = 0; i < plan->step_count; i++) {
        while (!left && taken < r->source_count) {
            const ts_array *array = r->sources[taken++].array;
            ptrdiff_t stride = array->strides[array->axes - 1];
            size_t row;
            frame.ahead = ts_array_locate(array, next, &row);
            left = stride > 0 && stride <= 32 ? (size_t)stride : 0;
        }
        frame.pace = left < pace ? left : pace;
        plan->steps[i].run(&plan->steps[i], &frame);
        frame.ahead += frame.pace * TS_BLOCK;
        left -= frame.pace;
    }
    return frame;
}

static void run_task(void *context, size_t index, int slot) {
    const run *r = context;
    const ts_array *output = r->call->output;
    const ts_kernels *kernels = r->plan.kernels;
    float *spare = r->scratch + (size_t)slot * r->slot_floats;
    float *registers = spare + (size_t)4 * TS_BLOCK;
    size_t pixels = r->call->pixels, first = index * r->task_pixels;
    size_t end = pixels - first < r->task_pixels ? pixels : first + r->task_pixels;
    bool prefetch = pixels >= PREFETCHED_PIXELS && r->plan.step_count;
    for (; first < end; first += TS_BLOCK) {
        size_t count = end - first < TS_BLOCK ? end - first : TS_BLOCK, row = 0;
        for (size_t i = 0; i < r->source_count; i++) {
            read_source(r, &r->sources[i], first, count, registers, spare);
        }
        ts_frame frame = prefetch && first + (size_t)2 * TS_BLOCK <= end
                             ? run_steps_ahead(r, registers, first + TS_BLOCK)
                             : ts_plan_run(&r->plan, registers, count);
        char *to = r->packed_output ? ts_array_locate(output, first, &row) : NULL;
        if (count == frame.count && row >= count) {
            bool streamed = r->streamed && (uintptr_t)to % 16 == 0;
            kernels->pack(&frame, r->plan.outputs, output->width, streamed, to);
        } else {
            kernels->pack(&frame, r->plan.outputs, output->width, false, spare);
            ts_array_write(output, first, count, spare);
        }
    }
    if (r->streamed) kernels->fence();
}

static bool plan_call(run *r, const ts_kernels *kernels) {
    const ts_call *call = r->call;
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
    if (!ts_plan_build(&r->plan, call->program, kernels, varying, values, UINT64_MAX)) return false;
    const ts_place *places = r->plan.inputs;
    r->source_count = 0;
    for (size_t i = 0; i < call->input_count; places += call->inputs[i++].width) {
        int used = 0, width = call->inputs[i].width;
        for (int k = 0; k < width; k++) used += places[k] != TS_UNUSED;
        if (used) r->sources[r->source_count++] = (source){&call->inputs[i], places, used == width};
    }
    return true;
}

static ts_status run_plan(run *r, ts_interrupt *interrupt) {
    const ts_call *call = r->call;
    const ts_array *output = call->output;
    ptrdiff_t pixel_bytes = (ptrdiff_t)sizeof(float) * output->width;
    r->packed_output = output->type == TS_FLOAT32 && !output->swapped &&
                       output->strides[output->axes - 1] == pixel_bytes &&
                       (output->width == 1 || output->component_stride == sizeof(float));
    r->streamed = !call->fresh_output && call->pixels * (size_t)pixel_bytes >= STREAMED_BYTES;
    r->task_pixels = ts_round_up(TASK_WORK / (r->plan.step_count + 8) + 1, TS_BLOCK);
    int slots = call->pixels > 2 * r->task_pixels ? toonshade_get_num_threads() : 1;
    if (call->pixels / r->task_pixels > (size_t)slots * 32) r->task_pixels *= 4;
    r->slot_floats = (r->plan.register_count + 4) * TS_BLOCK;
    r->scratch = ts_allocate((size_t)slots * r->slot_floats * sizeof(float));
    if (!r->scratch) return TS_NO_MEMORY;
    size_t tasks = (call->pixels + r->task_pixels - 1) / r->task_pixels;
    bool finished = true;
    if (tasks == 1) {
        run_task(r, 0, 0);
    } else {
        finished = ts_parallel(run_task, r, tasks, slots, interrupt);
    }
    ts_release(r->scratch);
    return finished ? TS_OK : TS_INTERRUPTED;
}

ts_status ts_run(const ts_call *call, ts_level level, ts_interrupt *interrupt) {
    if (!call->pixels) return TS_OK;
    run r;
    r.call = call;
    uint64_t mode = ts_float_mode_enter();
    ts_status status = plan_call(&r, ts_kernels_at(level)) ? run_plan(&r, interrupt) : TS_NO_MEMORY;
    ts_plan_free(&r.plan);
    ts_float_mode_restore(mode);
    return status;
}

enum { MIP_ROWS = 32 };

typedef struct {
    const ts_kernels *kernels;
    const ts_texture *texture;
    void *texels;
    int level, height;
} mip_job;

static void reduce_rows(void *context, size_t index, int slot) {
    const mip_job *job = context;
    int first = (int)index * MIP_ROWS, last = first + MIP_ROWS;
    (void)slot;
    job->kernels->reduce(job->texture, job->texels, job->level, first,
                         last < job->height ? last : job->height);
}

void ts_build_mipmaps(const ts_texture *texture, void *texels, ts_level level) {
    mip_job job = {ts_kernels_at(level), texture, texels, 0, 0};
    for (job.level = 1; job.level < texture->levels; job.level++) {
        job.height = ts_level_side(texture->height, job.level);
        size_t tasks = (size_t)(job.height + MIP_ROWS - 1) / MIP_ROWS;
        ts_parallel(reduce_rows, &job, tasks, toonshade_get_num_threads(), NULL);
    }
}
