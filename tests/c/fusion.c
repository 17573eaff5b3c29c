/* Fused loops against the kernels. A picture is one row, repeated until it is large enough for
 * loops; the row alone is small enough for the kernels. There are more formulas here than the
 * cache keeps. */
#include <math.h>

#include "engine/spans.h"
#include "support.h"

#ifndef FORMULAS
#define FORMULAS 500
#endif

enum { COLUMNS = 1003, ROWS = 34, STREAMED_ROWS = 1600, RUN = 50 };
enum { FEEDS = 3, UNIFORMS = 8, ARRAYS = FEEDS + UNIFORMS };

typedef enum { UNIT, UNIT_OR_ZERO, ANY_LENGTH, NAN_BACKGROUND, TAME, FILLINGS } filling;

static float tame_number(void) {
    static const float round[] = {0, -0.0F, 1, -1, 0.5F, 2};
    if (!random_below(4)) return round[random_below(COUNT(round))];
    return random_below(2) ? random_between(0, 1) : random_between(-2, 2);
}

static float uniform_number(void) {
    static const float usual[] = {0.1F, 0.67F, 0.69F, 0.8F,  0.989F, 1.011F,
                                  2.5F, 5,     20,    37.5F, 529,    2000.5F};
    size_t kind = random_below(12);
    return kind == 0  ? random_awkward()
           : kind < 6 ? tame_number()
                      : usual[random_below(COUNT(usual))];
}

static void draw_pixel(filling kind, bool background, float pixel[4]) {
    for (int k = 0; k < 4; k++) pixel[k] = kind == TAME ? tame_number() : random_between(-1, 1);
    float length = sqrtf(pixel[0] * pixel[0] + pixel[1] * pixel[1] + pixel[2] * pixel[2]);
    for (int k = 0; k < 3 && kind != TAME && kind != ANY_LENGTH; k++) {
        pixel[k] = !background || kind == UNIT ? pixel[k] / length
                   : kind == UNIT_OR_ZERO      ? pixel[k] * 0
                                               : NAN;
    }
}

/* Every other run of pixels is alike, which wins bets, and a few pixels are awkward. */
static ts_array random_feed(int width, filling kind) {
    ts_array array = {.type = random_below(4) ? TS_FLOAT32 : TS_FLOAT64, .width = width, .axes = 2};
    size_t size = ts_type_size(array.type), pitch = (size_t)width + (random_below(3) ? 0 : 3);
    array.meaning = kind == TAME ? TS_NUMBER : TS_DIRECTION;
    array.data = allocate(COLUMNS * pitch * size);
    array.component_stride = (ptrdiff_t)size;
    array.shape[1] = COLUMNS, array.strides[1] = (ptrdiff_t)(pitch * size);
    float pixel[4] = {0};
    for (size_t i = 0; i < COLUMNS; i++) {
        if (i / RUN % 2 || i % RUN == 0) draw_pixel(kind, i / RUN % 5 < 2, pixel);
        bool awkward = !random_below(150), tiny = !random_below(3);
        for (size_t k = 0; k < (size_t)width; k++) {
            double x = !awkward ? pixel[k]
                       : tiny   ? pixel[k] * (size == 4 ? 0x1p-130 : 0x1p-300)
                                : random_awkward();
            float single = (float)x;
            memcpy(array.data + (i * pitch + k) * size, size == 4 ? (void *)&single : &x, size);
        }
    }
    return array;
}

/* Arguments are uniforms, recent results, or anything at all. */
static void append_random(draft *d, ts_op op, int32_t first_uniform) {
    int32_t arguments[TS_MAX_ARGUMENTS];
    bool uniform_tail = random_below(2);
    for (int k = 0; k < TS_MAX_ARGUMENTS; k++) {
        size_t kind =
            uniform_tail && k > (op == TS_OP_rim) && op != TS_OP_highlight ? 0 : random_below(3);
        size_t choice = random_below(kind == 0 ? UNIFORMS + 4 : kind == 1 ? 4 : (size_t)d->values);
        arguments[k] = kind == 0   ? first_uniform + (int32_t)choice
                       : kind == 1 ? d->values - 1 - (int32_t)choice
                                   : (int32_t)choice;
    }
    append_op(d, op, 0, arguments);
}

/* As a look starts: with two directions and their cosine. */
static void write_formula(draft *d, int index, int32_t first_uniform) {
    int32_t n = append_op(d, TS_OP_normalize, 0, (const int32_t[]){0, 1, 2});
    append_op(d, TS_OP_normalize, 0, (const int32_t[]){3, 4, 5});
    append_op(d, TS_OP_cosine, 0, (const int32_t[]){n, n + 1, n + 2, n + 3, n + 4, n + 5});
    for (size_t i = random_below(index % 10 ? 6 : 40); i; i--) {
        append_random(d, (ts_op)random_below(TS_OP_sample), first_uniform);
    }
    append_random(d, (ts_op)(index % TS_OP_COUNT == TS_OP_sample ? 0 : index % TS_OP_COUNT),
                  first_uniform);
    d->program.output_count = 1 + random_below(4);
    for (size_t k = 0; k < d->program.output_count; k++) d->outputs[k] = d->values - 1 - (int32_t)k;
    check_program(&d->program);
}

static float *shade_rows(const ts_program *program, const ts_array *arrays, size_t rows) {
    ts_array inputs[ARRAYS];
    for (size_t i = 0; i < ARRAYS; i++) {
        inputs[i] = arrays[i];
        inputs[i].shape[0] = (ptrdiff_t)rows;
        ts_array_simplify(&inputs[i]);
    }
    float *result = allocate(rows * COLUMNS * program->output_count * sizeof(float));
    ts_array output = float_array(result, rows * COLUMNS, (int)program->output_count);
    run_program(program, inputs, ARRAYS, &output, rows * COLUMNS, best_level());
    return result;
}

static void check_formula(int index) {
    ts_array arrays[ARRAYS];
    float uniforms[UNIFORMS];
    seed((uint64_t)index);
    for (int i = 0; i < 2; i++)
        arrays[i] = random_feed(3, (filling)(random_below(2) ? UNIT : random_below(FILLINGS)));
    arrays[2] = random_feed(1 + index % 4, TAME);
    for (int i = 0; i < UNIFORMS; i++) {
        uniforms[i] = uniform_number();
        arrays[FEEDS + i] = (ts_array){(char *)&uniforms[i], TS_FLOAT32, .width = 1, .axes = 2,
                                       .shape = {0, COLUMNS}};
    }
    ts_table table = random_piecewise(1 + index % 9, index % 2);
    draft d;
    start_draft(&d, (size_t)arrays[2].width + 6 + UNIFORMS, &table, 1);
    write_formula(&d, index, 6 + arrays[2].width);
    size_t rows = index % 61 ? ROWS : STREAMED_ROWS, floats = COLUMNS * d.program.output_count;
    uint32_t *wanted = (void *)shade_rows(&d.program, arrays, 1);
    uint32_t *got = (void *)shade_rows(&d.program, arrays, rows);
    size_t same = 0;
    while (same < rows * floats && got[same] == wanted[same % floats]) same++;
    expect(same == rows * floats, "fused formula %d: number %d is %08x, not %08x", index, (int)same,
           got[same % (rows * floats)], wanted[same % floats]);
    free(got);
    free(wanted);
    for (int i = 0; i < FEEDS; i++) free(arrays[i].data);
    free_table(&table);
}

/* The groups of the first span that loops leave to the kernels, as bits. */
static uint64_t left_over(const ts_program *program, const ts_array *input,
                          const ts_array *output) {
    static const bool varying[] = {true, true, true};
    ts_call call = {program, input, output, 1, (size_t)COLUMNS * ROWS, false};
    ts_cascade *cascade = allocate(sizeof *cascade);
    ts_plan plan;
    ts_blocks blocks;
    ts_spans spans;
    uint64_t mode = ts_float_mode_enter(), left = 0;
    if (!ts_plan_build(&plan, program, ts_kernels_at(best_level()), varying, NULL, UINT64_MAX))
        abort();
    ts_blocks_prepare(&blocks, &call, &plan);
    if (!ts_spans_prepare(&spans, &blocks, best_level())) abort();
    if (!ts_cascade_start(cascade, &spans.recipe)) abort();
    size_t count = 64;
    const uint16_t *groups =
        ts_cascade_run(cascade, &spans.recipe, (const char *[]){input->data}, output->data, &count);
    for (size_t i = 0; i < count; i++) left |= (uint64_t)1 << groups[i];
    ts_cascade_free(cascade);
    free(cascade);
    ts_plan_free(&plan);
    ts_float_mode_restore(mode);
    return left;
}

/* Equal results would also come of loops that never ran. */
static void check_loops_do_the_work(void) {
    static float pixels[COLUMNS * ROWS][3], results[COLUMNS * ROWS];
    ts_array input = float_array(pixels, COUNT(results), 3),
             output = float_array(results, COUNT(results), 1);
    ts_table table = random_piecewise(5, true);
    for (size_t i = 0; i < COUNT(results); i++) {
        for (int k = 0; k < 3; k++)
            pixels[i][k] = i / TS_GROUP == 37 ? 1e-25F : random_between(0.1F, 0.9F);
    }
    for (ts_op op = 0; op < TS_OP_sample; op++) {
        draft d;
        start_draft(&d, 3, &table, 1);
        int32_t n = append_op(&d, TS_OP_normalize, 0, (const int32_t[]){0, 1, 2});
        int32_t arguments[TS_MAX_ARGUMENTS] = {n,     n + 1, n + 2, n + 1, n + 2, n,
                                               n + 2, n,     n + 1, n,     n + 1};
        d.outputs[0] = append_op(&d, op, 0, arguments);
        d.program.output_count = 1;
        check_program(&d.program);
        expect(left_over(&d.program, &input, &output) == (uint64_t)1 << 37,
               "%s: loops should leave only the group of tiny vectors", ts_op_infos[op].name);
    }
    free_table(&table);
}

void check_fusion(void) {
    if (!ts_level_has_avx2(best_level())) return;
    toonshade_set_num_threads(3);
    for (int index = 0; index < FORMULAS; index++) check_formula(index);
    check_loops_do_the_work();
}
