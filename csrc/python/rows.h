/* Tables of numbers as meshes and model files have them: any real type, strides and alignment. */
#ifndef TS_ROWS_H
#define TS_ROWS_H

#include "python/binding.h"

#include <math.h>

/* Work goes by this many rows, which stay in the first-level cache. */
enum { TS_ROW_BLOCK = 256 };

static inline npy_intp ts_block_rows(npy_intp first, npy_intp total) {
    return total - first < TS_ROW_BLOCK ? total - first : TS_ROW_BLOCK;
}

static inline char ts_kind_of(PyArrayObject *array) { return PyArray_DESCR(array)->kind; }

/* A new reference to `object`, or to a copy of it if it has a rare type or byte order, for
 * ts_read_rows. NULL with an exception set unless it is a real array of `least` to `most` columns,
 * and of `rows` rows where that is not negative. */
PyArrayObject *ts_rows_of(PyObject *object, npy_intp rows, npy_intp least, npy_intp most);

/* Converts `count` rows from `first` on into rows of `pitch` elements at `to`. `type` is
 * NPY_FLOAT32 or NPY_FLOAT64; NPY_INT32 for integers, of which those that do not fit turn negative;
 * or NPY_UINT8 or NPY_UINT16 for an array of that type. */
void ts_read_rows(PyArrayObject *array, npy_intp first, npy_intp count, int type, npy_intp pitch,
                  void *to);

/* The same without conversion. `rows` is NULL, or has the rows to take, which must be in range. */
void ts_copy_rows(PyArrayObject *array, const int32_t *rows, npy_intp first, npy_intp count,
                  npy_intp pitch, void *to);

static inline double ts_dot(const double a[3], const double b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline void ts_cross(const double a[3], const double b[3], double result[3]) {
    result[0] = a[1] * b[2] - a[2] * b[1];
    result[1] = a[2] * b[0] - a[0] * b[2];
    result[2] = a[0] * b[1] - a[1] * b[0];
}

/* Returns false, and leaves zero, if the vector has no length. */
static inline bool ts_make_unit(double v[3]) {
    double length = sqrt(ts_dot(v, v));
    for (size_t k = 0; k < 3; k++) v[k] = length > 0 ? v[k] / length : 0;
    return length > 0;
}

/* Whether every index is from 0 to `limit` - 1. */
bool ts_are_below(const int32_t *indices, npy_intp count, npy_intp limit);

/* A new C-ordered array, not filled in. With a `width` of 0 it has one axis. */
PyArrayObject *ts_new_rows(npy_intp rows, npy_intp width, int type);

/* Raises `kind` with text.format(*values), and returns NULL. `format` builds that tuple of values
 * as for Py_BuildValue. */
void *ts_refuse(PyObject *kind, const char *text, const char *format, ...);

#endif
