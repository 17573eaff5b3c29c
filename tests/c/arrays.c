/* Reading and writing every type, in either byte order and in each kind of layout. */
#include "support.h"

enum { PIXELS = 600, STREAMED_PIXELS = 530001 };

static const char *const type_names[] = {
    "bool",   "int8",   "int16",   "int32",   "int64",   "uint8",      "uint16",
    "uint32", "uint64", "float16", "float32", "float64", "longdouble",
};

typedef enum { PACKED, PADDED, CROPPED, SHORT_ROWS, PLANAR, REVERSED, TRANSPOSED, LAYOUTS } layout;

/* An array at an odd address, whose last byte is the last of its memory. */
typedef struct {
    ts_array array;
    char *memory;
} stored;

static stored lay_out(ts_type type, int width, layout kind, bool swapped) {
    ptrdiff_t size = (ptrdiff_t)ts_type_size(type), columns = kind == SHORT_ROWS ? 3 : 50;
    ptrdiff_t rows = PIXELS / columns, pixel = size * (width + (kind == PADDED));
    ptrdiff_t row = pixel * columns + (kind == CROPPED || kind == SHORT_ROWS ? 7 : 0), apart = size;
    if (kind == PLANAR) pixel = size, row = size * columns, apart = size * PIXELS;
    if (kind == TRANSPOSED) row = pixel, pixel *= rows;
    ptrdiff_t last = (rows - 1) * row + (columns - 1) * pixel + (width - 1) * apart;
    ptrdiff_t sign = kind == REVERSED ? -1 : 1;
    stored s = {.memory = allocate((size_t)(1 + last + size))};
    s.array = (ts_array){.type = type, .swapped = swapped, .width = width, .axes = 2};
    s.array.data = s.memory + 1 + (sign < 0 ? last : 0);
    s.array.component_stride = sign * apart;
    s.array.shape[0] = rows, s.array.strides[0] = sign * row;
    s.array.shape[1] = columns, s.array.strides[1] = sign * pixel;
    ts_array_simplify(&s.array);
    return s;
}

/* Copies number i of an array to or from native bytes. */
static void exchange(const ts_array *array, size_t i, void *native, bool store) {
    size_t size = ts_type_size(array->type), width = (size_t)array->width, run;
    char *at =
        ts_array_locate(array, i / width, &run) + (ptrdiff_t)(i % width) * array->component_stride;
    for (size_t b = 0; b < size; b++) {
        char *own = at + (array->swapped ? size - 1 - b : b), *other = (char *)native + b;
        *(store ? own : other) = *(store ? other : own);
    }
}

typedef union {
    uint64_t bits;
    float single;
    double twice;
    long double widest; /* which only ever holds a double, since its format varies */
} any_number;

static void fill_randomly(any_number *x, ts_type type) {
    memset(x, 0, sizeof *x);
    x->bits = random_bits();
    double wide = random_awkward();
    if (x->bits % 4 == 0) wide *= x->bits & 4 ? 0x1.23456789p-300 : 0x1.23456789p300;
    if (type == TS_FLOAT32) x->single = random_awkward();
    if (type == TS_FLOAT64) x->twice = wide;
    if (type == TS_LONG_DOUBLE) x->widest = wide;
}

static void copy(const ts_array *from, const ts_array *to, size_t pixels, ts_level level) {
    static const int32_t outputs[] = {0, 1, 2, 3};
    ts_program program = {.outputs = outputs};
    program.input_count = program.output_count = (size_t)from->width;
    check_program(&program);
    run_program(&program, from, 1, to, pixels, level);
}

/* Each of these returns a digest of the numbers that came out, in order. */
typedef uint64_t (*transfer)(ts_array *array, ts_level level);

static uint64_t read_numbers(ts_array *array, ts_level level) {
    static float floats[4 * PIXELS];
    size_t count = PIXELS * (size_t)array->width;
    ts_array packed = float_array(floats, PIXELS, array->width);
    uint64_t result = 0;
    for (size_t i = 0; i < count; i++) {
        any_number x;
        fill_randomly(&x, array->type);
        exchange(array, i, &x, true);
    }
    for (array->meaning = TS_NUMBER; array->meaning <= TS_DIRECTION; array->meaning++) {
        copy(array, &packed, PIXELS, level);
        result = digest(result, floats, count * sizeof(float));
    }
    return result;
}

static uint64_t write_numbers(ts_array *array, ts_level level) {
    static float floats[4 * PIXELS];
    size_t count = PIXELS * (size_t)array->width;
    ts_array packed = float_array(floats, PIXELS, array->width);
    uint64_t result = 0;
    for (size_t i = 0; i < count; i++) floats[i] = random_awkward();
    copy(&packed, array, PIXELS, level);
    for (size_t i = 0; i < count; i++) {
        any_number x;
        memset(&x, 0, sizeof x);
        exchange(array, i, &x, false);
        if (array->type == TS_LONG_DOUBLE) x.twice = (double)x.widest;
        result = digest(result, &x.bits, sizeof x.bits);
    }
    return result;
}

static void check_type(const char *group, transfer move, ts_type type) {
    uint64_t all = 0;
    for (int width = 1; width <= 4; width++) {
        uint64_t first = 0;
        for (int variant = 0; variant < 2 * LAYOUTS; variant++) {
            EACH_LEVEL(level) {
                stored s = lay_out(type, width, (layout)(variant / 2), variant % 2);
                seed((uint64_t)width);
                uint64_t result = move(&s.array, level);
                first = first ? first : result;
                expect(result == first, "%s %s, width %d: layout %d differs at %s", group,
                       type_names[type], width, variant, ts_level_name(level));
                free(s.memory);
            }
        }
        all = digest(all, &first, sizeof first);
    }
    print_digest(group, type_names[type], all);
}

/* A large output is written past the caches, where its address allows. */
static void check_streamed(void) {
    size_t count = (size_t)STREAMED_PIXELS * 3;
    float *from = allocate(count * sizeof(float)), *to = allocate((count + 1) * sizeof(float));
    for (size_t i = 0; i < count; i++) from[i] = (float)(i + 1);
    ts_array input = float_array(from, STREAMED_PIXELS, 3);
    EACH_LEVEL(level) {
        for (size_t shift = 0; shift < 2; shift++) {
            ts_array output = float_array(to + shift, STREAMED_PIXELS, 3);
            copy(&input, &output, STREAMED_PIXELS, level);
            expect(memcmp(input.data, output.data, count * sizeof(float)) == 0,
                   "a large copy differs at %s", ts_level_name(level));
        }
    }
    free(from);
    free(to);
}

void check_arrays(void) {
    for (ts_type type = TS_BOOL; type <= TS_LONG_DOUBLE; type++) {
        check_type("read", read_numbers, type);
        if (type >= TS_FLOAT16 || type == TS_UINT8 || type == TS_UINT16) {
            check_type("write", write_numbers, type);
        }
    }
    check_streamed();
}
