/* What the parts of the conformance program share. Inputs are made with integer arithmetic and
 * single roundings alone, so they are the same on every platform. */
#ifndef TS_TEST_SUPPORT_H
#define TS_TEST_SUPPORT_H

#include <stdlib.h>
#include <string.h>

#include "engine/run.h"

#define COUNT(array) (sizeof(array) / sizeof(array)[0])
#define EACH_LEVEL(level) for (ts_level level = best_level(); (level) < TS_SIMD_COUNT; (level)++)

/* Every level after a supported one is supported too. */
ts_level best_level(void);

/* Unless `holds`, prints the message and makes the program fail at its end. */
void expect(bool holds, const char *format, ...) __attribute__((format(printf, 2, 3)));
int failure_count(void);

/* Zeroed memory of exactly this size, so that a sanitizer sees any step outside it. */
void *allocate(size_t size);

/* FNV-1a. Start from 0. */
uint64_t digest(uint64_t before, const void *data, size_t size);
void print_digest(const char *group, const char *name, uint64_t value);

void seed(uint64_t value);
uint64_t random_bits(void);
size_t random_below(size_t count);
float random_between(float low, float high);
/* Often an ordinary number, and often NaN, infinite, denormal, whole or of any size. */
float random_awkward(void);

/* A program being written. Its constants, which follow its inputs, are those of DRAFT_CONSTANTS. */
#define DRAFT_CONSTANTS 0, 1, 0.5F, 16
typedef struct {
    ts_program program;
    int32_t code[2048], outputs[TS_MAX_OUTPUTS], values;
} draft;
void start_draft(draft *d, size_t inputs, const ts_table *tables, size_t table_count);
/* Returns the first of the op's results. `table` counts only for an op that takes one. */
int32_t append_op(draft *d, ts_op op, int32_t table, const int32_t *arguments);

/* Packed float pixels. */
ts_array float_array(void *data, size_t pixels, int width);
void check_program(ts_program *program);
void run_program(const ts_program *program, const ts_array *inputs, size_t input_count,
                 const ts_array *output, size_t pixels, ts_level level);

/* Tables with seeded contents. The mip levels are checked to be the same at every SIMD level. */
ts_table random_piecewise(int32_t pieces, bool cubic);
ts_table random_texture(ts_texture shape);
void free_table(const ts_table *table);

void check_ops(void);
void check_formulas(void);
void check_fusion(void);
void check_arrays(void);
void check_pool(void);
void check_raster(void);

#endif
