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
    source sources[TS_MAX_ARRAYS];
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

/* `count` pixels from `first` on. */
typedef struct {
    size_t first, count;
    ts_frame frame;
    float *spare; /* four planes */
} block;

static void read_source(const run *r, const source *from, const block *b) {
    float *registers = b->frame.registers;
    ts_array_read(from->array, r->plan.kernels, b->first, b->count, b->frame.count,
                  from->direct ? registers + from->places[0] : b->spare);
    for (size_t k = 0; !from->direct && k < (size_t)from->array->width; k++) {
        if (from->places[k] == TS_UNUSED) continue;
        memcpy(registers + from->places[k], b->spare + k * TS_BLOCK,
               b->frame.count * sizeof(float));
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
        for (int line = 0; line < PREFETCH_GROUP; line += 64)
            __builtin_prefetch(p->at + line, 0, 0);
    }
}

/* Reads a source that only `step` reads, and runs that step, which normalises it. */
static void read_normalized(const run *r, const source *from, const char *at, const ts_step *step,
                            const block *b) {
    const ts_kernels *kernels = r->plan.kernels;
    bool ready = at != NULL;
    if (ready && from->array->type == TS_FLOAT64) {
        ready = !kernels->narrow(at, 3 * b->count, b->spare);
        at = (const char *)b->spare;
    }
    if (ready && kernels->unpack_unit(at, step, &b->frame)) return;
    if (ready) {
        kernels->unpack(at, 3 * sizeof(float), 3, b->count, b->frame.registers + from->places[0]);
    } else {
        read_source(r, from, b);
    }
    step->run(step, &b->frame);
}

static void run_block(const run *r, cursor *reading, const block *b) {
    const char *whole[TS_MAX_ARRAYS]; /* where a source has the block in one piece */
    for (size_t i = 0; i < r->source_count; i++) {
        const source *from = &r->sources[i];
        whole[i] = take(&reading[i], from->array, b->first, b->count);
        if (b->count != b->frame.count) whole[i] = NULL;
        if (from->normalizer) continue;
        if (whole[i] && from->plain) {
            r->plan.kernels->unpack(whole[i], reading[i].stride, from->array->width, b->count,
                                    b->frame.registers + from->places[0]);
        } else {
            read_source(r, from, b);
        }
    }
    prefetcher ahead = {reading, reading + r->source_count, NULL, 0};
    size_t next = 0; /* sources are in the order of their normalizers */
    for (size_t i = 0; i < r->plan.step_count; i++) {
        const ts_step *step = &r->plan.steps[i];
        prefetch(&ahead, r->prefetch_groups);
        if (next < r->source_count && r->sources[next].normalizer &&
            step == r->sources[next].normalizer) {
            read_normalized(r, &r->sources[next], whole[next], step, b);
            next++;
        } else {
            step->run(step, &b->frame);
        }
    }
    prefetch(&ahead, r->prefetch_groups);
}

static void write_block(const run *r, cursor *writing, const block *b) {
    const ts_array *output = r->call->output;
    char *to = r->packed_output ? take(writing, output, b->first, b->count) : NULL;
    bool direct = to && b->count == b->frame.count;
    r->plan.kernels->pack(&b->frame, r->plan.outputs, output->width,
                          direct && r->streamed && (uintptr_t)to % 64 == 0,
                          direct ? to : (char *)b->spare);
    if (!direct) ts_array_write(output, b->first, b->count, b->spare);
}

static void run_task(void *context, size_t index, int slot) {
    const run *r = context;
    block b = {.spare = r->scratch + (size_t)slot * r->slot_floats};
    b.frame = (ts_frame){b.spare + (size_t)4 * TS_BLOCK, r->plan.uniforms, TS_BLOCK};
    b.first = index ? r->lead + (index - 1) * r->task_pixels : 0;
    size_t end = index ? b.first + r->task_pixels : r->lead;
    if (end > r->call->pixels) end = r->call->pixels;
    cursor reading[TS_MAX_ARRAYS] = {{0}}, writing = {0};
    for (; b.first < end; b.first += TS_BLOCK) {
        b.count = end - b.first < TS_BLOCK ? end - b.first : TS_BLOCK;
        if (b.count < TS_BLOCK) b.frame.count = ts_round_up(b.count, r->plan.kernels->chunk);
        run_block(r, reading, &b);
        write_block(r, &writing, &b);
    }
    if (r->streamed) r->plan.kernels->fence();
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
    return ts_plan_build(&r->plan, call->program, kernels, varying, values, UINT64_MAX);
}

static bool is_packed_xyz(const ts_array *array) {
    ptrdiff_t size = array->component_stride;
    return array->width == 3 && !array->swapped && array->strides[array->axes - 1] == 3 * size &&
           ((array->type == TS_FLOAT32 && size == 4) || (array->type == TS_FLOAT64 && size == 8));
}

static bool goes_before(const source *a, const source *b) {
    return a->normalizer && (!b->normalizer || a->normalizer < b->normalizer);
}

static void find_sources(run *r) {
    const ts_call *call = r->call;
    size_t input = 0, bytes = 0;
    r->source_count = 0;
    for (size_t i = 0; i < call->input_count; input += (size_t)call->inputs[i++].width) {
        const ts_array *array = &call->inputs[i];
        source from = {.array = array, .places = r->plan.inputs + input};
        int used = 0;
        for (int k = 0; k < array->width; k++) used += from.places[k] != TS_UNUSED;
        if (!used) continue;
        from.direct = used == array->width;
        from.plain = from.direct && is_plain(array);
        if (is_packed_xyz(array)) from.normalizer = r->plan.normalizers[input];
        source *slot = &r->sources[r->source_count++];
        for (; slot > r->sources && goes_before(&from, slot - 1); slot--) *slot = slot[-1];
        *slot = from;
        bytes += (size_t)prefetched_bytes(array->strides[array->axes - 1]);
    }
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
