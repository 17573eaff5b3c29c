/* Runs a program over arrays. */
#ifndef TS_RUN_H
#define TS_RUN_H

#include "engine/array.h"
#include "engine/plan.h"
#include "platform/pool.h"

enum { TS_MAX_ARRAYS = 32 };

/* The widths of `inputs` add up to the program's inputs, and the width of `output` is its number of
 * outputs. Every array is simplified and has `pixels` pixels. The output may be one of the inputs,
 * pixel for pixel, and must not overlap them in any other way. */
typedef struct {
    const ts_program *program;
    const ts_array *inputs, *output;
    size_t input_count, pixels;
    bool fresh_output; /* newly allocated, so the system is about to bring it into the cache */
} ts_call;

ts_status ts_run(const ts_call *call, ts_level level, ts_interrupt *interrupt);

/* Fills levels 1 and up of a texture whose texels are at `texels`. */
void ts_build_mipmaps(const ts_texture *texture, void *texels, ts_level level);

#endif
