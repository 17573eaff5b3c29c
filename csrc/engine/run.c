#include "engine/run.h"

#include <string.h>

#include "platform/memory.h"

enum {
    TASK_WORK = 1 << 18,      /* pixels times steps in one task: some tens of microseconds */
    STREAMED_BYTES = 6 << 20, /* a larger output would only push the inputs out of the cache */
    PREFETCHED_PIXELS = 1 << 16,
    PREFETCH_GROUP = 256, /* bytes */
};

/* Of a block. Where pixels lie far apart, the hardware is left to it. */
static ptrdiff_t prefetched_bytes(ptrdiff_t stride) {
    return stride > 0 && stride <= 32 ? stride * TS_BLOCK : 0;
}

/* An array that is read for each block, and the register where its first plane goes. */
typedef struct {
    const ts_array *array;
    const ts_place *places;
    const ts_step *normalizer; /* a step that can read it straight from memory, or NULL */
    bool direct;               /* every plane is used, so the registers are adjacent */
    bool plain;                /* and it goes straight to the vector loader */
} source;

typedef struct {
    const ts_call *call;
    ts_plan plan;
    source sources[TS_MAX_ARRAYS + 1];
    size_t source_count, prefetch_groups, task_pixels, slot_floats;
    size_t lead; /* the pixels of the first task, after which the output is aligned if it can be */
    float *scratch;
    bool packed_output, streamed;
} run;

/* Where a task has got to in an array: `row` more pixels follow `at` evenly. */
typedef struct {
    char *at;
    size_t row;
    ptrdiff_t stride;
} cursor;

/* The address of a block that lies within one row, or NULL. */
static inline char *take(cursor *c, const ts_array *array, size_t first, size_t count) {
    if (c->row < count) {
        c->at = ts_array_locate(array, first, &c->row);
        c->stride = array->strides[array->axes - 1];
    }
    char *at = c->row >= count ? c->at : NULL;
    c->row = at ? c->row - count : 0;
    if (c->row) c->at += c->stride * (ptrdiff_t)count;
    return at;
}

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

/* Fetches the next block's inputs a few lines before each step, so that memory and arithmetic
 * overlap. More at a time would stall, waiting for the earlier lines. */
typedef struct {
    const cursor *next, *end;
    const char *at;
    ptrdiff_t left;
} prefetcher;

static inline void prefetch(prefetcher *p, size_t groups) {
    for (; groups; groups--, p->at += PREFETCH_GROUP, p->left -= PREFETCH_GROUP) {
        for (; p->left <= 0; p->next++) {
            if (p->next == p->end) return;
            p->at = p->next->at;
            p->left = p->next->row >= TS_BLOCK ? prefetched_bytes(p->next->stride) : 0;
        }
        for (int line = 0; line < PREFETCH_GROUP; line += 64) __builtin_prefetch(p->at + line, 0, 0);
    }
}

static void run_block(const run *r, cursor *reading, size_t first, size_t count,
                      const ts_frame *frame, float *spare) {
    const ts_kernels *kernels = r->plan.kernels;
    const char *waiting[TS_MAX_ARRAYS]; /* blocks that are left for their normalizer to read */
    for (size_t i = 0; i < r->source_count; i++) {
        const source *from = &r->sources[i];
        const char *at = take(&reading[i], from->array, first, count);
        bool plain = at && from->plain && count == frame->count;
        waiting[i] = plain && from->normalizer ? at : NULL;
        if (!plain) read_source(r, from, first, count, frame->registers, spare);
        if (plain && !waiting[i])
            kernels->unpack(at, reading[i].stride, from->array->width, count,
                            frame->registers + from->places[0]);
    }
    prefetcher ahead = {reading, reading + r->source_count, NULL, 0};
    const source *from = r->sources; /* in the order of their normalizers, and ending with none */
    for (const ts_step *step = r->plan.steps, *end = step + r->plan.step_count; step < end;
         step++) {
        prefetch(&ahead, r->prefetch_groups);
        if (step == from->normalizer) {
            const char *at = waiting[from - r->sources];
            float *inputs = frame->registers + from++->places[0];
            if (at && kernels->unpack_unit(at, step, frame)) continue;
            if (at) kernels->unpack(at, 3 * sizeof(float), 3, count, inputs);
        }
        step->run(step, frame);
    }
    prefetch(&ahead, r->prefetch_groups);
}

static void run_task(void *context, size_t index, int slot) {
    const run *r = context;
    const ts_array *output = r->call->output;
    const ts_plan *plan = &r->plan;
    float *spare = r->scratch + (size_t)slot * r->slot_floats;
    ts_frame frame = {spare + (size_t)4 * TS_BLOCK, plan->uniforms, TS_BLOCK};
    size_t first = index ? r->lead + (index - 1) * r->task_pixels : 0;
    size_t end = index ? first + r->task_pixels : r->lead;
    if (end > r->call->pixels) end = r->call->pixels;
    cursor reading[TS_MAX_ARRAYS], writing = {0};
    for (size_t i = 0; i < r->source_count; i++) reading[i].row = 0;
    for (; first < end; first += TS_BLOCK) {
        size_t count = end - first < TS_BLOCK ? end - first : TS_BLOCK;
        if (count < TS_BLOCK) frame.count = ts_round_up(count, plan->kernels->chunk);
        run_block(r, reading, first, count, &frame, spare);
        char *to = r->packed_output ? take(&writing, output, first, count) : NULL;
        if (to && count == frame.count) {
            plan->kernels->pack(&frame, plan->outputs, output->width,
                                r->streamed && (uintptr_t)to % 64 == 0, to);
        } else {
            plan->kernels->pack(&frame, plan->outputs, output->width, false, spare);
            ts_array_write(output, first, count, spare);
        }
    }
    if (r->streamed) plan->kernels->fence();
}

/* Native floats, with each pixel's side by side. */
static bool is_plain(const ts_array *array) {
    return array->type == TS_FLOAT32 && !array->swapped &&
           (array->width == 1 || array->component_stride == sizeof(float));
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
    return true;
}

static void find_sources(run *r) {
    const ts_call *call = r->call;
    size_t input = 0, bytes = 0;
    r->source_count = 0;
    for (const ts_array *array = call->inputs; array < call->inputs + call->input_count;
         input += (size_t)array++->width) {
        const ts_place *places = r->plan.inputs + input;
        ptrdiff_t stride = array->strides[array->axes - 1];
        int used = 0;
        for (int k = 0; k < array->width; k++) used += places[k] != TS_UNUSED;
        if (!used) continue;
        source from = {array, places, NULL, used == array->width,
                       used == array->width && is_plain(array)};
        if (array->width == 3 && stride == 3 * sizeof(float))
            from.normalizer = r->plan.normalizers[input];
        source *slot = &r->sources[r->source_count++];
        for (; from.normalizer && slot > r->sources &&
               (!slot[-1].normalizer || slot[-1].normalizer > from.normalizer);
             slot--)
            *slot = slot[-1];
        *slot = from;
        bytes += (size_t)prefetched_bytes(stride);
    }
    r->sources[r->source_count].normalizer = NULL;
    size_t per_group = (r->plan.step_count + 1) * PREFETCH_GROUP;
    r->prefetch_groups = call->pixels < PREFETCHED_PIXELS ? 0 : (bytes + per_group - 1) / per_group;
}

static ts_status run_plan(run *r, ts_interrupt *interrupt) {
    const ts_call *call = r->call;
    const ts_array *output = call->output;
    find_sources(r);
    ptrdiff_t pixel_bytes = (ptrdiff_t)sizeof(float) * output->width;
    r->packed_output = is_plain(output) && output->strides[output->axes - 1] == pixel_bytes;

    r->streamed = !call->fresh_output && call->pixels * (size_t)pixel_bytes >= STREAMED_BYTES;
    r->task_pixels = ts_round_up(TASK_WORK / (r->plan.step_count + 8) + 1, TS_BLOCK);
    int slots = call->pixels > 2 * r->task_pixels ? toonshade_get_num_threads() : 1;
    if (call->pixels / r->task_pixels > (size_t)slots * 32) r->task_pixels *= 4;
    r->slot_floats = (r->plan.register_count + 4) * TS_BLOCK;
    r->scratch = ts_allocate((size_t)slots * r->slot_floats * sizeof(float));
    if (!r->scratch) return TS_NO_MEMORY;
    r->lead = r->task_pixels;
    for (int i = 0; i < 16 && call->pixels > r->task_pixels; i++) {
        if (((uintptr_t)output->data + (size_t)(i * pixel_bytes)) % 64 == 0)
            r->lead = r->task_pixels - (size_t)(16 - i) % 16;
    }
    size_t tasks = call->pixels > r->lead ? 2 + (call->pixels - r->lead - 1) / r->task_pixels : 1;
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
