/* Reading and writing arrays of any real type and layout, a block of pixels at a time. */
#ifndef TS_ARRAY_H
#define TS_ARRAY_H

#include "kernels/kernels.h"

enum { TS_MAX_AXES = 64 };

typedef enum {
    TS_BOOL,
    TS_INT8,
    TS_INT16,
    TS_INT32,
    TS_INT64,
    TS_UINT8,
    TS_UINT16,
    TS_UINT32,
    TS_UINT64,
    TS_FLOAT16,
    TS_FLOAT32,
    TS_FLOAT64,
    TS_LONG_DOUBLE,
} ts_type;

/* What stored numbers mean. */
typedef enum {
    TS_NUMBER,    /* themselves */
    TS_FRACTION,  /* unsigned types span [0, 1] */
    TS_SRGB,      /* unsigned types span [0, 1], and are decoded to linear light */
    TS_DIRECTION, /* only the direction counts, so a vector beyond float's range is scaled into it
                   */
} ts_meaning;

/* Pixels in C order over `axes` axes, each of `width` (1 to 4) numbers. Strides are in bytes, and
 * 0 repeats. Nothing need be aligned. */
typedef struct {
    char *data;
    ts_type type;
    ts_meaning meaning;
    bool swapped; /* in the other byte order */
    int width, axes;
    ptrdiff_t component_stride;
    ptrdiff_t shape[TS_MAX_AXES], strides[TS_MAX_AXES];
} ts_array;

size_t ts_type_size(ts_type type);

/* Drops axes of length 1 and merges those that follow on in memory. At least one axis is left.
 * The functions below need this done. */
void ts_array_simplify(ts_array *array);

static inline bool ts_array_is_uniform(const ts_array *array) {
    return array->axes == 1 && array->strides[0] == 0;
}

/* Bytes from one pixel of a row to the next. */
static inline ptrdiff_t ts_array_stride(const ts_array *array) {
    return array->strides[array->axes - 1];
}

/* The address of a pixel. `run` gets the number of pixels from there to the end of its row. */
char *ts_array_locate(const ts_array *array, size_t pixel, size_t *run);

/* Reads up to TS_BLOCK pixels into `width` planes that are TS_BLOCK floats apart, start on a
 * 64-byte boundary, and are padded with the last pixel up to `padded`. */
void ts_array_read(const ts_array *array, const ts_kernels *kernels, size_t first, size_t count,
                   size_t padded, float *planes);

/* Writes packed floats to a float array, or to a uint8 or uint16 one as rounded fractions. */
void ts_array_write(const ts_array *array, size_t first, size_t count, const float *packed);

#endif
