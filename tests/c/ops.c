/* Every op alone, and seeded formulas of many ops. */
#include <stdio.h>

#include "support.h"

enum {
    SHARED_PIXELS = 33000, /* enough for a single op to be shared among threads */
    PREFETCHED_PIXELS = 70000,
    FEW_PIXELS = 3000,
    LONGEST = 600,
    UNIFORM_PIXELS = 70,
    FORMULA_OPS = 40,
    FORMULA_INPUTS = 4,
};

/* A program, a column of numbers for each of its inputs, and what one thread makes of them. */
typedef struct {
    const char *name;
    ts_program program;
    size_t pixels, width;
    float *columns[TS_MAX_ARGUMENTS], *expected;
} trial;

static void compare(const trial *t, const char *how, ts_level level, const void *got,
                    const float *wanted, size_t pixels) {
    for (size_t i = 0; i < pixels * t->width; i++) {
        uint32_t a, b;
        memcpy(&a, (const char *)got + 4 * i, 4);
        memcpy(&b, wanted + i, 4);
        if (a == b) continue;
        expect(false, "%s, %s, %s: pixel %d of %d is %08x, not %08x", t->name, how,
               ts_level_name(level), (int)(i / t->width), (int)pixels, a, b);
        return;
    }
}

/* Runs copies of a window of the columns that start `shift` bytes into their memory and end where
 * it does. Bit k of `uniform` repeats the first number of input k: by a stride of 0 or, with
 * `spelt_out`, in memory. */
typedef struct {
    size_t first, count, shift;
    unsigned uniform;
    bool spelt_out;
} window;

static char *run_window(const trial *t, window w, ts_level level) {
    ts_array inputs[TS_MAX_ARGUMENTS];
    char *memory[TS_MAX_ARGUMENTS], *result = allocate(w.shift + w.count * t->width * 4);
    size_t count = t->program.input_count;
    for (size_t k = 0; k < count; k++) {
        size_t step = !(w.uniform >> k & 1);
        memory[k] = allocate(w.shift + w.count * 4);
        for (size_t i = 0; i < w.count; i++) {
            memcpy(memory[k] + w.shift + 4 * i, t->columns[k] + w.first + i * step, 4);
        }
        inputs[k] = float_array(memory[k] + w.shift, w.count, 1);
        if (!step && !w.spelt_out) inputs[k].strides[0] = 0;
    }
    ts_array output = float_array(result + w.shift, w.count, (int)t->width);
    run_program(&t->program, inputs, count, &output, w.count, level);
    for (size_t k = 0; k < count; k++) free(memory[k]);
    return result;
}

static void check_window(const trial *t, const char *how, window w, ts_level level) {
    char *result = run_window(t, w, level);
    compare(t, how, level, result + w.shift, t->expected + w.first * t->width, w.count);
    free(result);
}

static void check_lengths(const trial *t, ts_level level) {
    static const size_t longer[] = {127, 128, 129, 255, 256, 257, 513, LONGEST};
    for (size_t i = 0; i < TS_MAX_CHUNK + 2 + COUNT(longer); i++) {
        window w = {.count = i < COUNT(longer) ? longer[i] : i - COUNT(longer), .shift = i % 17};
        w.first = (i * 37 + 1) % (t->pixels - LONGEST);
        check_window(t, "a part", w, level);
    }
}

/* Uniforms are folded, and let ops take short cuts, neither of which may change a bit. */
static void check_uniforms(const trial *t, ts_level level) {
    size_t inputs = t->program.input_count;
    for (size_t i = 0; i < 40 && inputs; i++) {
        window w = {.first = i * 53, .count = UNIFORM_PIXELS};
        w.uniform = i % 4 == 0 ? ~0U : i % 4 == 1 ? (unsigned)(i * 0x9e5) : 1U << i / 2 % inputs;
        char *folded = run_window(t, w, level);
        w.spelt_out = true;
        void *plain = run_window(t, w, level);
        compare(t, "uniforms", level, folded, plain, w.count);
        free(folded);
        free(plain);
    }
}

static uint64_t check_trial(trial *t, uint64_t before) {
    check_program(&t->program);
    t->width = t->program.output_count;
    for (size_t k = 0; k < t->program.input_count; k++) {
        t->columns[k] = allocate(t->pixels * sizeof(float));
        for (size_t i = 0; i < t->pixels;
             i++) { /* the second half has whole chunks of plain ones */
            bool plain = i > t->pixels / 2 && i / 200 % 2;
            t->columns[k][i] = plain ? random_between(0, k > 1 ? 0.1F : 1) : random_awkward();
        }
    }
    window whole = {.count = t->pixels};
    toonshade_set_num_threads(1);
    t->expected = (void *)run_window(t, whole, best_level());
    EACH_LEVEL(level) {
        for (int threads = 2; threads <= 5; threads += 3) {
            toonshade_set_num_threads(threads);
            check_window(t, "threads", whole, level);
        }
        check_lengths(t, level);
        check_uniforms(t, level);
    }
    uint64_t result = digest(before, t->expected, t->pixels * t->width * sizeof(float));
    for (size_t k = 0; k < t->program.input_count; k++) free(t->columns[k]);
    free(t->expected);
    return result;
}

static uint64_t check_op(ts_op op, ts_table table, size_t pixels, uint64_t before) {
    const ts_op_info *info = &ts_op_infos[op];
    int32_t arguments[TS_MAX_ARGUMENTS] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
    draft d;
    start_draft(&d, (size_t)info->arguments, &table, 1);
    int32_t first = append_op(&d, op, 0, arguments);
    for (int k = 0; k < info->results; k++) d.outputs[d.program.output_count++] = first + k;
    trial t = {.name = info->name, .program = d.program, .pixels = pixels};
    uint64_t result = check_trial(&t, before);
    free_table(&table);
    return result;
}

static ts_table table_variant(ts_table_kind kind, int i) {
    static const int32_t pieces[] = {6, 1, 8, 9, 300, 2};
    static const int32_t shapes[][3] = {{64, 64, 7}, {1, 1, 1}, {37, 5, 6}, {2, 131, 8}, {9, 9, 1}};
    if (kind == TS_TABLE_NONE) return (ts_table){.kind = kind};
    if (kind == TS_TABLE_PIECEWISE) return random_piecewise(pieces[i / 2 % 6], i % 2);
    ts_texture texture = {.width = shapes[i % 5][0], .height = shapes[i % 5][1]};
    texture.levels = shapes[i % 5][2];
    texture.depth = 1 << i % 3;
    texture.wrap[0] = i / 3 % 3;
    texture.wrap[1] = i / 2 % 3;
    texture.nearest = i % 4 == 3;
    texture.decode = texture.depth < 4 && i % 2 == 0;
    return random_texture(texture);
}

void check_ops(void) {
    static const int variants[] = {
        [TS_TABLE_NONE] = 1, [TS_TABLE_PIECEWISE] = 12, [TS_TABLE_TEXTURE] = 15};
    for (ts_op op = 0; op < TS_OP_COUNT; op++) {
        const ts_op_info *info = &ts_op_infos[op];
        uint64_t result = 0;
        seed(digest(0, info->name, strlen(info->name)));
        for (int i = 0; i < variants[info->table]; i++) {
            result =
                check_op(op, table_variant(info->table, i), i ? FEW_PIXELS : SHARED_PIXELS, result);
        }
        print_digest("op", info->name, result);
    }
}

static void write_formula(draft *d, size_t outputs) {
    for (int i = 0; i < FORMULA_OPS; i++) {
        ts_op op = (ts_op)random_below(TS_OP_COUNT);
        int32_t arguments[TS_MAX_ARGUMENTS];
        for (int k = 0; k < TS_MAX_ARGUMENTS; k++) {
            arguments[k] = (int32_t)random_below((size_t)d->values);
        }
        append_op(d, op, ts_op_infos[op].table == TS_TABLE_TEXTURE, arguments);
    }
    for (int k = 0; (size_t)k < outputs; k++) d->outputs[k] = d->values - 1 - 3 * k;
    d->program.output_count = outputs;
}

void check_formulas(void) {
    for (int index = 0; index < 40; index++) {
        char name[32];
        ts_table tables[2];
        draft d;
        snprintf(name, sizeof name, "formula-%d", index);
        seed((uint64_t)index);
        tables[0] = table_variant(TS_TABLE_PIECEWISE, index);
        tables[1] = table_variant(TS_TABLE_TEXTURE, index);
        start_draft(&d, FORMULA_INPUTS, tables, COUNT(tables));
        write_formula(&d, 1 + (size_t)index % 4);
        trial t = {.name = name, .program = d.program};
        t.pixels = index % 13 ? FEW_PIXELS : PREFETCHED_PIXELS;
        print_digest("program", name, check_trial(&t, 0));
        free_table(&tables[0]);
        free_table(&tables[1]);
    }
}
