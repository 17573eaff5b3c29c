#include "engine/blocks.h"

#include <string.h>

#include "platform/memory.h"

enum {
    STREAMED_BYTES = 6 << 20, /* a larger output would only push the inputs out of the cache */
    PREFETCHED_PIXELS = 1 << 16,
    PREFETCH_GROUP = 256, /* bytes */
};

/* Of a block. Where pixels lie far apart, the hardware is left to it. */
static ptrdiff_t prefetched_bytes(ptrdiff_t stride) {
    return stride > 0 && stride <= 32 ? stride * TS_BLOCK : 0;
}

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
        c->stride = ts_array_stride(array);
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

static void read_source(const ts_blocks *blocks, const ts_source *from, const block *b) {
    float *registers = b->frame.registers;
    ts_array_read(from->array, blocks->plan->kernels, b->first, b->count, b->frame.count,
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
static void read_normalized(const ts_blocks *blocks, const ts_source *from, const char *at,
                            const ts_step *step, const block *b) {
    const ts_kernels *kernels = blocks->plan->kernels;
    bool ready = at != NULL;
    if (ready && from->array->type == TS_FLOAT64) {
        ready = !kernels->narrow(at, 3 * b->count, b->spare);
        at = (const char *)b->spare;
    }
    if (ready && kernels->unpack_unit(at, step, &b->frame)) return;
    if (ready) {
        kernels->unpack(at, 3 * sizeof(float), 3, b->count, b->frame.registers + from->places[0]);
    } else {
        read_source(blocks, from, b);
    }
    step->run(step, &b->frame);
}

static void run_block(const ts_blocks *blocks, cursor *reading, const block *b) {
    const char *whole[TS_MAX_ARRAYS]; /* where a source has the block in one piece */
    for (size_t i = 0; i < blocks->source_count; i++) {
        const ts_source *from = &blocks->sources[i];
        whole[i] = take(&reading[i], from->array, b->first, b->count);
        if (b->count != b->frame.count) whole[i] = NULL;
        if (from->normalizer) continue;
        if (whole[i] && from->plain) {
            blocks->plan->kernels->unpack(whole[i], reading[i].stride, from->array->width, b->count,
                                          b->frame.registers + from->places[0]);
        } else {
            read_source(blocks, from, b);
        }
    }
    prefetcher ahead = {reading, reading + blocks->source_count, NULL, 0};
    size_t next = 0; /* sources are in the order of their normalizers */
    for (size_t i = 0; i < blocks->plan->step_count; i++) {
        const ts_step *step = &blocks->plan->steps[i];
        prefetch(&ahead, blocks->prefetch_groups);
        if (next < blocks->source_count && blocks->sources[next].normalizer &&
            step == blocks->sources[next].normalizer) {
            read_normalized(blocks, &blocks->sources[next], whole[next], step, b);
            next++;
        } else {
            step->run(step, &b->frame);
        }
    }
    prefetch(&ahead, blocks->prefetch_groups);
}

static void write_block(const ts_blocks *blocks, cursor *writing, const block *b) {
    const ts_array *output = blocks->call->output;
    char *to = blocks->packed_output ? take(writing, output, b->first, b->count) : NULL;
    bool direct = to && b->count == b->frame.count;
    blocks->plan->kernels->pack(&b->frame, blocks->plan->outputs, output->width,
                                direct && blocks->streamed && (uintptr_t)to % 64 == 0,
                                direct ? to : (char *)b->spare);
    if (!direct) ts_array_write(output, b->first, b->count, b->spare);
}

void ts_blocks_run(const ts_blocks *blocks, float *scratch, size_t first, size_t end) {
    block b = {.first = first, .spare = scratch};
    b.frame = (ts_frame){scratch + (size_t)4 * TS_BLOCK, blocks->plan->uniforms, TS_BLOCK};
    cursor reading[TS_MAX_ARRAYS], writing = {0};
    memset(reading, 0, blocks->source_count * sizeof(cursor));
    for (; b.first < end; b.first += TS_BLOCK) {
        b.count = end - b.first < TS_BLOCK ? end - b.first : TS_BLOCK;
        if (b.count < TS_BLOCK) b.frame.count = ts_round_up(b.count, blocks->plan->kernels->chunk);
        run_block(blocks, reading, &b);
        write_block(blocks, &writing, &b);
    }
}

/* Native floats, with each pixel's side by side. */
static bool is_plain(const ts_array *array) {
    return array->type == TS_FLOAT32 && !array->swapped &&
           (array->width == 1 || array->component_stride == sizeof(float));
}

static bool is_packed_xyz(const ts_array *array) {
    ptrdiff_t size = array->component_stride;
    return array->width == 3 && !array->swapped && ts_array_stride(array) == 3 * size &&
           ((array->type == TS_FLOAT32 && size == 4) || (array->type == TS_FLOAT64 && size == 8));
}

static bool goes_before(const ts_source *a, const ts_source *b) {
    return a->normalizer && (!b->normalizer || a->normalizer < b->normalizer);
}

static void find_sources(ts_blocks *blocks) {
    const ts_call *call = blocks->call;
    size_t input = 0, bytes = 0;
    blocks->source_count = 0;
    for (size_t i = 0; i < call->input_count; input += (size_t)call->inputs[i++].width) {
        const ts_array *array = &call->inputs[i];
        ts_source from = {.array = array, .places = blocks->plan->inputs + input};
        int used = 0;
        for (int k = 0; k < array->width; k++) used += from.places[k] != TS_UNUSED;
        if (!used) continue;
        from.direct = used == array->width;
        from.plain = from.direct && is_plain(array);
        if (is_packed_xyz(array)) from.normalizer = blocks->plan->normalizers[input];
        ts_source *slot = &blocks->sources[blocks->source_count++];
        for (; slot > blocks->sources && goes_before(&from, slot - 1); slot--) *slot = slot[-1];
        *slot = from;
        bytes += (size_t)prefetched_bytes(ts_array_stride(array));
    }
    size_t per_group = (blocks->plan->step_count + 1) * PREFETCH_GROUP;
    blocks->prefetch_groups =
        call->pixels < PREFETCHED_PIXELS ? 0 : (bytes + per_group - 1) / per_group;
}

void ts_blocks_prepare(ts_blocks *blocks, const ts_call *call, const ts_plan *plan) {
    const ts_array *output = call->output;
    ptrdiff_t pixel_bytes = (ptrdiff_t)sizeof(float) * output->width;
    blocks->call = call;
    blocks->plan = plan;
    find_sources(blocks);
    blocks->packed_output = is_plain(output) && ts_array_stride(output) == pixel_bytes;
    blocks->streamed = !call->fresh_output && call->pixels * (size_t)pixel_bytes >= STREAMED_BYTES;
    blocks->scratch_floats = (plan->register_count + 4) * TS_BLOCK;
}
