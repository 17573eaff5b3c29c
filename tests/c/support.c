#include "support.h"

#include <math.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>

static atomic_int failures;
static uint64_t state;

ts_level best_level(void) {
    ts_level level = 0;
    while (!ts_level_supported(level)) level++;
    return level;
}

void expect(bool holds, const char *format, ...) {
    if (holds || failures++ >= 40) return;
    va_list arguments;
    va_start(arguments, format);
    fputs("FAILED: ", stderr);
    vfprintf(stderr, format, arguments);
    fputs("\n", stderr);
    va_end(arguments);
}

int failure_count(void) { return failures; }

void *allocate(size_t size) {
    void *memory = calloc(size ? size : 1, 1);
    if (!memory) abort();
    return memory;
}

uint64_t digest(uint64_t before, const void *data, size_t size) {
    uint64_t hash = before ? before : 0xcbf29ce484222325U;
    for (size_t i = 0; i < size; i++) hash = (hash ^ ((const uint8_t *)data)[i]) * 0x100000001b3U;
    return hash;
}

void print_digest(const char *group, const char *name, uint64_t value) {
    printf("%s %s %08x%08x\n", group, name, (unsigned)(value >> 32), (unsigned)value);
}

void seed(uint64_t value) { state = value; }

/* SplitMix64 (Steele, Lea and Flood 2014). */
uint64_t random_bits(void) {
    uint64_t z = state += 0x9e3779b97f4a7c15U;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9U;
    z = (z ^ z >> 27) * 0x94d049bb133111ebU;
    return z ^ z >> 31;
}

size_t random_below(size_t count) { return (size_t)(random_bits() % count); }

float random_between(float low, float high) {
    return low + (high - low) * ((float)(random_bits() >> 40) * 0x1p-24F);
}

float random_awkward(void) {
    static const float special[] = {
        0,       1,       0.5F,    NAN,      INFINITY,        0x1p-149F,      0x1p-126F,
        0x1p23F, 0x1p31F, 0x1p64F, 0x1p-64F, 0x1.fffffep127F, 0x1.fffffep-1F, 0x1.000002p0F,
    };
    size_t kind = random_below(10);
    uint32_t bits = (uint32_t)random_bits();
    float value = special[bits % COUNT(special)];
    if (kind == 0) return bits >> 31 ? -value : value;
    memcpy(&value, &bits, sizeof value);
    if (kind == 1) return value;
    if (kind == 2) return (float)(bits % 80) - 8;
    return kind < 6 ? random_between(0, 1) : random_between(-2, 2);
}

void start_draft(draft *d, size_t inputs, const ts_table *tables, size_t table_count) {
    static const float constants[] = {DRAFT_CONSTANTS};
    d->program = (ts_program){.code = d->code, .outputs = d->outputs, .constants = constants};
    d->program.tables = tables;
    d->program.table_count = table_count;
    d->program.input_count = inputs;
    d->program.constant_count = COUNT(constants);
    d->values = (int32_t)(inputs + COUNT(constants));
}

static int32_t append_as_given(draft *d, ts_op op, int32_t table, const int32_t *arguments) {
    const ts_op_info *info = &ts_op_infos[op];
    size_t *length = &d->program.code_length;
    if (*length + 2 + TS_MAX_ARGUMENTS > COUNT(d->code)) abort();
    d->code[(*length)++] = (int32_t)op;
    if (info->table != TS_TABLE_NONE) d->code[(*length)++] = table;
    for (int k = 0; k < info->arguments; k++) d->code[(*length)++] = arguments[k];
    d->values += info->results;
    return d->values - info->results;
}

static int32_t append_highlight(draft *d, const int32_t *arguments) {
    int32_t fit[11] = {[9] = arguments[9], arguments[10]};
    for (int k = 0; k < 9; k++) {
        fit[k] = k % 3 ? fit[k - 1] + 1 : append_as_given(d, TS_OP_normalize, 0, arguments + k);
    }
    return append_as_given(d, TS_OP_highlight, 0, fit);
}

/* The short cuts of highlight and rim hold only for what the compiler gives them: normalised
 * vectors, cosines, and the results of edges. */
int32_t append_op(draft *d, ts_op op, int32_t table, const int32_t *arguments) {
    if (op == TS_OP_highlight) return append_highlight(d, arguments);
    if (op != TS_OP_rim) return append_as_given(d, op, table, arguments);
    int32_t fit[6] = {0, 0, arguments[2], arguments[3]};
    for (int k = 0; k < 2; k++) fit[k] = append_as_given(d, TS_OP_cos, 0, arguments + k);
    fit[4] = append_as_given(d, TS_OP_edges, 0, arguments + 3);
    fit[5] = fit[4] + 1;
    return append_as_given(d, op, 0, fit);
}

ts_array float_array(void *data, size_t pixels, int width) {
    ts_array array = {.data = data, .type = TS_FLOAT32, .width = width, .axes = 1};
    array.component_stride = sizeof(float);
    array.shape[0] = (ptrdiff_t)pixels;
    array.strides[0] = array.component_stride * width;
    ts_array_simplify(&array);
    return array;
}

void check_program(ts_program *program) {
    const char *problem = ts_program_check(program);
    expect(!problem, "a sound program is refused: %s", problem ? problem : "");
    if (problem) abort();
}

void run_program(const ts_program *program, const ts_array *inputs, size_t input_count,
                 const ts_array *output, size_t pixels, ts_level level) {
    ts_call call = {.program = program, .inputs = inputs, .output = output};
    call.input_count = input_count;
    call.pixels = pixels;
    expect(ts_run(&call, level, NULL) == TS_OK, "a run did not finish");
}

ts_table random_piecewise(int32_t pieces, bool cubic) {
    size_t pitch = pieces < 8 ? 8 : (size_t)pieces;
    float *rows = allocate(TS_PIECE_ROWS * pitch * sizeof(float));
    for (size_t i = 0; i < (size_t)pieces; i++) {
        rows[TS_PIECE_START * pitch + i] = (float)i / (float)pieces;
        rows[TS_PIECE_SCALE * pitch + i] = (float)pieces;
        for (size_t k = 0; k < 16; k++) {
            if (cubic || k % 4 < 2)
                rows[(TS_PIECE_COEFFICIENTS + k) * pitch + i] = random_between(-1, 1);
        }
    }
    return (ts_table){.kind = TS_TABLE_PIECEWISE,
                      .piecewise = {rows, pieces, (int32_t)pitch, cubic}};
}

ts_table random_texture(ts_texture shape) {
    size_t size = ts_texture_lay_out(&shape) * 4 * (size_t)shape.depth;
    size_t numbers = (size_t)shape.width * (size_t)shape.height * 4;
    uint8_t *texels = allocate(size);
    for (size_t i = 0; i < size; i++) {
        texels[i] = i / 64 % 3 ? (uint8_t)random_bits() : 255; /* with stretches of flat colour */
    }
    for (size_t i = 0; i < numbers && shape.depth == 4; i++) {
        float value = random_between(0, 1.5F);
        memcpy(texels + 4 * i, &value, sizeof value);
    }
    shape.texels = texels;
    uint64_t first = 0;
    EACH_LEVEL(level) {
        memset(texels + numbers * (size_t)shape.depth, 0, size - numbers * (size_t)shape.depth);
        ts_build_mipmaps(&shape, texels, level);
        first = first ? first : digest(0, texels, size);
        expect(digest(0, texels, size) == first, "mip levels differ at %s", ts_level_name(level));
    }
    return (ts_table){.kind = TS_TABLE_TEXTURE, .texture = shape};
}

void free_table(const ts_table *table) {
    if (table->kind == TS_TABLE_PIECEWISE) free((void *)table->piecewise.rows);
    if (table->kind == TS_TABLE_TEXTURE) free((void *)table->texture.texels);
}
