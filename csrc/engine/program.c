#include "engine/program.h"

#define OP_INFO(name, arguments, results, table) {#name, arguments, results, TS_TABLE_##table},
const ts_op_info ts_op_infos[TS_OP_COUNT] = {TS_OPS(OP_INFO)};

static bool below(int32_t index, size_t count) { return index >= 0 && (size_t)index < count; }

const char *ts_program_check(ts_program *program) {
    if (program->input_count > TS_MAX_INPUTS) return "too many inputs";
    if (program->output_count > TS_MAX_OUTPUTS) return "too many outputs";
    size_t values = program->input_count + program->constant_count, instructions = 0;
    const int32_t *code = program->code;
    for (size_t at = 0; at < program->code_length; instructions++) {
        if (!below(code[at], TS_OP_COUNT)) return "an unknown op";
        const ts_op_info *op = &ts_op_infos[code[at++]];
        size_t words = (size_t)op->arguments + (op->table != TS_TABLE_NONE);
        if (program->code_length - at < words) return "an instruction that is cut short";
        if (op->table != TS_TABLE_NONE) {
            int32_t table = code[at++];
            if (!below(table, program->table_count) || program->tables[table].kind != op->table) {
                return "a look-up without its table";
            }
        }
        for (int k = 0; k < op->arguments; k++) {
            if (!below(code[at++], values)) return "an argument that is not yet computed";
        }
        values += (size_t)op->results;
    }
    if (values > TS_MAX_VALUES) return "too many values";
    for (size_t k = 0; k < program->output_count; k++) {
        if (!below(program->outputs[k], values)) return "an output that is never computed";
    }
    program->instruction_count = instructions;
    program->value_count = values;
    return NULL;
}
