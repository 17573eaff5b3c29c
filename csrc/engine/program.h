/* A program: straight-line code in single-assignment form.
 *
 * Values are numbered: the inputs, then the constants, then each instruction's results in turn.
 * An instruction is its op, a table index if the op takes one, and the values of its arguments. */
#ifndef TS_PROGRAM_H
#define TS_PROGRAM_H

#include "kernels/kernels.h"

enum { TS_MAX_INPUTS = 128, TS_MAX_OUTPUTS = 64, TS_MAX_VALUES = 1 << 18 };

typedef struct {
    const char *name;
    int arguments, results;
    ts_table_kind table;
} ts_op_info;

extern const ts_op_info ts_op_infos[TS_OP_COUNT];

/* Borrows every array. */
typedef struct {
    const int32_t *code, *outputs;
    const float *constants;
    const ts_table *tables;
    size_t code_length, input_count, constant_count, table_count, output_count;
    size_t instruction_count, value_count; /* set by ts_program_check */
} ts_program;

/* Returns NULL if the program is safe to run, or else what is wrong. Nothing else in the engine
 * takes a program that has not passed. */
const char *ts_program_check(ts_program *program);

#endif
