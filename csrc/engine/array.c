#include "engine/array.h"

#include "engine/convert.h"
#include "platform/memory.h"

/* Rows shorter than this are read several at a time, by the scalar loop. */
enum { SHORT_ROW = 16 };

size_t ts_type_size(ts_type type) { return type_size(type); }

void ts_array_simplify(ts_array *array) {
    int kept = 0;
    for (int axis = 0; axis < array->axes; axis++) {
        ptrdiff_t length = array->shape[axis], stride = array->strides[axis];
        if (length == 1) continue;
        if (kept && array->strides[kept - 1] == stride * length) length *= array->shape[--kept];
        array->shape[kept] = length;
        array->strides[kept++] = stride;
    }
    if (!kept) {
        array->shape[0] = 1;
        array->strides[kept++] = 0;
    }
    array->axes = kept;
}

char *ts_array_locate(const ts_array *array, size_t pixel, size_t *run) {
    int last = array->axes - 1;
    char *address = array->data;
    *run = (size_t)array->shape[0] - pixel;
    for (int axis = last; axis > 0; axis--) {
        size_t length = (size_t)array->shape[axis], index = pixel % length;
        if (axis == last) *run = length - index;
        address += (ptrdiff_t)index * array->strides[axis];
        pixel /= length;
    }
    return address + (ptrdiff_t)pixel * array->strides[0];
}

/* A stretch of an array: part of one row, or several whole ones. */
typedef struct {
    char *data;
    size_t rows, columns;
    ptrdiff_t row_stride, stride;
} patch;

static patch next_patch(const ts_array *array, size_t pixel, size_t most) {
    int last = array->axes - 1;
    patch p = {.rows = 1, .stride = array->strides[last]};
    p.data = ts_array_locate(array, pixel, &p.columns);
    if (p.columns >= most) {
        p.columns = most;
    } else if (last > 0 && p.columns < SHORT_ROW && p.columns == (size_t)array->shape[last]) {
        size_t height = (size_t)array->shape[last - 1], left = height - pixel / p.columns % height;
        p.rows = left < most / p.columns ? left : most / p.columns;
        p.row_stride = array->strides[last - 1];
    }
    return p;
}

/* Calls LOOP(type, swapped) with constants, so that each case gets a loop of its own. */
#define CASE_(type, LOOP)                                                                          \
    case type:                                                                                     \
        if (array->swapped) {                                                                      \
            LOOP(type, true);                                                                      \
        } else {                                                                                   \
            LOOP(type, false);                                                                     \
        }                                                                                          \
        break;
#define FLOAT_CASES(LOOP)                                                                          \
    CASE_(TS_FLOAT16, LOOP)                                                                        \
    CASE_(TS_FLOAT32, LOOP) CASE_(TS_FLOAT64, LOOP) CASE_(TS_LONG_DOUBLE, LOOP)

ALWAYS_INLINE void read_rows(const patch *p, const char *from, ts_type type, bool swapped,
                             size_t columns, ptrdiff_t stride, float *restrict to) {
    for (size_t r = 0; r < p->rows; r++, to += columns) {
        const char *row = from + (ptrdiff_t)r * p->row_stride;
        for (size_t c = 0; c < columns; c++)
            to[c] = read_number(row + (ptrdiff_t)c * stride, type, swapped);
    }
}

/* The compiler vectorises the first case. The others are a colour or a mask spread over an image.
 */
ALWAYS_INLINE void read_loop(const patch *p, const char *from, ts_type type, bool swapped,
                             float *to) {
    if (!swapped && p->stride == (ptrdiff_t)type_size(type) && p->rows == 1) {
        read_rows(p, from, type, swapped, p->columns, (ptrdiff_t)type_size(type), to);
    } else if (!swapped && p->columns == 3) {
        read_rows(p, from, type, swapped, 3, p->stride, to);
    } else {
        read_rows(p, from, type, swapped, p->columns, p->stride, to);
    }
}

static void read_plane(const ts_array *array, patch p, const char *from, float *restrict to) {
#define READ(type, swapped) read_loop(&p, from, type, swapped, to)
    switch (array->type) {
        CASE_(TS_BOOL, READ)
        CASE_(TS_INT8, READ)
        CASE_(TS_INT16, READ)
        CASE_(TS_INT32, READ)
        CASE_(TS_INT64, READ)
        CASE_(TS_UINT8, READ)
        CASE_(TS_UINT16, READ) CASE_(TS_UINT32, READ) CASE_(TS_UINT64, READ) FLOAT_CASES(READ)
    }
}

/* Reads again, scaled by a power of two, each direction that a float could not hold. */
static void rescue_directions(const ts_array *array, patch p, float *to) {
    for (size_t i = 0; i < p.rows * p.columns; i++) {
        float size = 0;
        for (int k = 0; k < array->width; k++) size += fabsf(to[(size_t)k * TS_BLOCK + i]);
        if (!(size < 0x1p-100F || size > 0x1p120F)) continue;
        const char *from = p.data + (ptrdiff_t)(i / p.columns) * p.row_stride +
                           (ptrdiff_t)(i % p.columns) * p.stride;
        long double wide[4], largest = 0;
        for (int k = 0; k < array->width; k++) {
            number x;
            copy_number(&x, from + k * array->component_stride, array->type, array->swapped);
            wide[k] = array->type == TS_FLOAT64 ? x.f64 : x.f128;
            largest = fabsl(wide[k]) > largest ? fabsl(wide[k]) : largest;
        }
        if (largest == 0 || isinf(largest)) continue;
        for (int k = 0; k < array->width; k++) {
            to[(size_t)k * TS_BLOCK + i] = (float)scalbnl(wide[k], -ilogbl(largest));
        }
    }
}

static void read_patch(const ts_array *array, const ts_kernels *kernels, patch p, float *to) {
    ptrdiff_t size = (ptrdiff_t)type_size(array->type), apart = array->component_stride;
    bool vector = p.rows == 1 && p.columns >= SHORT_ROW && !array->swapped;
    bool adjacent = array->width == 1 || apart == size;
    bool extreme = array->type >= TS_FLOAT64;
    if (vector && adjacent && array->type == TS_FLOAT32) {
        kernels->unpack(p.data, p.stride, array->width, p.columns, to);
    } else if (vector && adjacent && p.stride > 0 && p.stride <= 4 * size && p.stride % size == 0) {
        float converted[4 * TS_BLOCK]; /* the whole run, gaps and all */
        patch run = {.rows = 1, .stride = size};
        run.columns = (p.columns - 1) * (size_t)(p.stride / size) + (size_t)array->width;
        if (array->type == TS_FLOAT64) {
            extreme = kernels->narrow(p.data, run.columns, converted);
        } else {
            read_plane(array, run, p.data, converted);
        }
        kernels->unpack((const char *)converted, p.stride / size * 4, array->width, p.columns, to);
    } else {
        for (int k = 0; k < array->width; k++) {
            float *plane = to + (size_t)k * TS_BLOCK;
            if (vector && array->type == TS_FLOAT32) {
                kernels->unpack(p.data + k * apart, p.stride, 1, p.columns, plane);
            } else {
                read_plane(array, p, p.data + k * apart, plane);
            }
        }
    }
    if (extreme && array->meaning == TS_DIRECTION) rescue_directions(array, p, to);
}

static void scale_fractions(const ts_array *array, const ts_kernels *kernels, size_t count,
                            float *plane) {
    static const float tops[] = {255, 65535, 0x1p32F, 0x1p64F};
    float top = tops[array->type - TS_UINT8];
    _Alignas(64) float scaled[TS_BLOCK];

    for (size_t i = 0; i < count; i++) plane[i] /= top;
    if (array->meaning == TS_SRGB) {
        memcpy(scaled, plane, count * sizeof(float));
        ts_frame frame = {scaled, plane, ts_round_up(count, kernels->chunk)};
        ts_step step = {.arguments = {0}, .results = {TS_UNIFORM}}; /* from `scaled` to `plane` */
        memset(scaled + count, 0, (frame.count - count) * sizeof(float));
        kernels->ops[TS_OP_srgb_to_linear](0)(&step, &frame);
    }
}

/* Bytes have few values, so each thread decodes them all once. Inlined, this would have GCC look up
 * the thread's table again for every pixel. */
static __attribute__((noinline)) const float *decoded_bytes(const ts_array *array,
                                                            const ts_kernels *kernels) {
    static _Thread_local float table[256];
    if (table[255] == 0) {
        _Alignas(64) float bytes[256];
        for (int i = 0; i < 256; i++) bytes[i] = (float)i;
        scale_fractions(array, kernels, 256, bytes);
        memcpy(table, bytes, sizeof bytes);
    }
    return table;
}

void ts_array_read(const ts_array *array, const ts_kernels *kernels, size_t first, size_t count,
                   size_t padded, float *planes) {
    for (size_t done = 0; done < count;) {
        patch p = next_patch(array, first + done, count - done);
        read_patch(array, kernels, p, planes + done);
        done += p.rows * p.columns;
    }
    bool fractions = array->type >= TS_UINT8 && array->type <= TS_UINT64 &&
                     (array->meaning == TS_FRACTION || array->meaning == TS_SRGB);
    for (int k = 0; k < array->width; k++) {
        float *plane = planes + (size_t)k * TS_BLOCK;
        if (array->type == TS_UINT8 && array->meaning == TS_SRGB) {
            const float *table = decoded_bytes(array, kernels);
            for (size_t i = 0; i < count; i++) plane[i] = table[(int)plane[i]];
        } else if (fractions) {
            scale_fractions(array, kernels, count, plane);
        }
        for (size_t i = count; i < padded; i++) plane[i] = plane[count - 1];
    }
}

ALWAYS_INLINE void write_loop(const patch *p, char *to, ts_type type, bool swapped,
                              const float *from, size_t apart) {
    ptrdiff_t size = (ptrdiff_t)type_size(type);
    for (size_t r = 0; r < p->rows; r++, from += p->columns * apart) {
        char *row = to + (ptrdiff_t)r * p->row_stride;
        if (apart == 1 && p->stride == size) { /* the compiler vectorises this one */
            for (size_t c = 0; c < p->columns; c++) {
                write_number(row + (ptrdiff_t)c * size, type, swapped, from[c]);
            }
        } else {
            for (size_t c = 0; c < p->columns; c++) {
                write_number(row + (ptrdiff_t)c * p->stride, type, swapped, from[c * apart]);
            }
        }
    }
}

static void write_plane(const ts_array *array, patch p, char *restrict to,
                        const float *restrict from, size_t apart) {
#define WRITE(type, swapped) write_loop(&p, to, type, swapped, from, apart)
    switch (array->type) {
        CASE_(TS_UINT8, WRITE) CASE_(TS_UINT16, WRITE) FLOAT_CASES(WRITE) default : break;
    }
}

void ts_array_write(const ts_array *array, size_t first, size_t count, const float *packed) {
    ptrdiff_t size = (ptrdiff_t)type_size(array->type), apart = array->component_stride;
    size_t width = (size_t)array->width;
    for (size_t done = 0; done < count;) {
        patch p = next_patch(array, first + done, count - done);
        const float *from = packed + done * width;
        done += p.rows * p.columns;
        if (apart == size && p.stride == size * array->width) {
            p.columns *= width;
            p.stride = size;
            write_plane(array, p, p.data, from, 1);
            continue;
        }
        for (int k = 0; k < array->width; k++) {
            write_plane(array, p, p.data + k * apart, from + k, width);
        }
    }
}
