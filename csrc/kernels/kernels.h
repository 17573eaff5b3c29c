/* What one SIMD level offers the engine: a function per op, and the vector loads and stores. */
#ifndef TS_KERNELS_H
#define TS_KERNELS_H

#include "kernels/ops.h"
#include "kernels/tables.h"

/* A register holds one float for each pixel of a block. Ops work a chunk at a time, and a uniform
 * is stored as a single chunk. A level's chunk divides TS_MAX_CHUNK, which divides TS_BLOCK. */
enum { TS_BLOCK = 256, TS_MAX_CHUNK = 64 };

/* Where a value is: the index of its first float among the registers or, with TS_UNIFORM added,
 * among the uniforms. */
typedef uint32_t ts_place;
enum { TS_UNIFORM = 1 };

typedef struct {
    float *registers, *uniforms;
    size_t count; /* pixels to compute: a multiple of the chunk, at most TS_BLOCK */

} ts_frame;

typedef struct ts_step ts_step;
typedef void (*ts_kernel)(const ts_step *step, const ts_frame *frame);

/* One op with its places. No result shares a place with an argument or another result. */
struct ts_step {
    ts_kernel run;
    const ts_table *table;
    ts_op op;
    uint16_t wanted; /* bit k: result k is read later */
    uint16_t given;  /* bit k: argument k is an input of the program, which no op has touched */

    ts_place arguments[TS_MAX_ARGUMENTS], results[TS_MAX_RESULTS];
};

static inline float *ts_locate(const ts_frame *frame, ts_place place) {
    return (place & TS_UNIFORM ? frame->uniforms : frame->registers) + (place & ~1U);
}

/* Pixel i of a value is at ts_locate(...) + (i & ts_index_mask(...)), for i at a chunk's start. */
static inline size_t ts_index_mask(ts_place place) { return (size_t)(place & TS_UNIFORM) - 1; }

typedef struct {
    size_t chunk;
    /* Each op's kernel, given a bit for each argument that is uniform. */
    ts_kernel (*ops[TS_OP_COUNT])(unsigned uniform);
    /* Spreads `count` records of `width` (1 to 4) adjacent floats, `stride` bytes apart, over
     * `width` planes that are TS_BLOCK floats apart. Reads nothing past the last record's end. */
    void (*unpack)(const char *from, ptrdiff_t stride, int width, size_t count, float *to);
    /* unpack and a normalize step in one, for a block of packed xyz. Gives up, and returns false,
     * at a vector that is not already of unit length. */
    bool (*unpack_unit)(const char *from, const ts_step *step, const ts_frame *frame);
    /* Converts adjacent doubles. Returns whether one may be too large or small for a float. */
    bool (*narrow)(const char *from, size_t count, float *to);
    /* Packs frame->count records from `width` places, with one NaN, one zero and no denormals.
     * `streamed` writes past the caches, and needs `to` on a 64-byte boundary. */
    void (*pack)(const ts_frame *frame, const ts_place *places, int width, bool streamed, void *to);
    /* Completes streamed writes. */
    void (*fence)(void);
    /* Fills rows [first, last) of mip level `level` of `texture`, which is at `texels`. */
    void (*reduce)(const ts_texture *texture, void *texels, int level, int first, int last);
} ts_kernels;

#endif
