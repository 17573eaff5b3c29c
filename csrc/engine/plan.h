/* A plan is a program fitted to one call. Whatever is the same for every pixel has been computed,
 * branches that uniforms rule out are gone, and the remaining values have registers. A finished
 * plan is only read, so threads share it and each brings its own registers. */
#ifndef TS_PLAN_H
#define TS_PLAN_H

#include "engine/program.h"
#include "platform/cpu.h"

#define TS_UNUSED UINT32_MAX

typedef struct {
    ts_step *steps;
    float *uniforms;
    size_t step_count, register_count, input_registers;
    /* A varying input's register, or TS_UNUSED. Inputs that the program reads take the first
     * registers in order. Running the plan overwrites them. */
    ts_place inputs[TS_MAX_INPUTS];
    /* The step that normalises inputs i to i + 2, if it alone reads them. */
    const ts_step *normalizers[TS_MAX_INPUTS];
    ts_place outputs[TS_MAX_OUTPUTS];
    const ts_kernels *kernels;
} ts_plan;

const ts_kernels *ts_kernels_at(ts_level level);

/* Input i differs from pixel to pixel if varying[i], and is otherwise values[i]. `wanted` has a bit
 * for each output to compute. Needs the kernels' floating-point mode. False means no memory. */
bool ts_plan_build(ts_plan *plan, const ts_program *program, const ts_kernels *kernels,
                   const bool *varying, const float *values, uint64_t wanted);
void ts_plan_free(ts_plan *plan);

/* Runs every step over the first `count` pixels of `registers`, whose inputs must be filled up to
 * a whole chunk. Returns the frame in which to locate the outputs. */
ts_frame ts_plan_run(const ts_plan *plan, float *registers, size_t count);

#endif
