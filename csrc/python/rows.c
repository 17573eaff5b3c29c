#include "python/rows.h"

#include <stdarg.h>

#define INTEGERS(X, ...)                                                                           \
    X('u', uint8_t, __VA_ARGS__)                                                                   \
    X('u', uint16_t, __VA_ARGS__)                                                                  \
    X('u', uint32_t, __VA_ARGS__) X('i', int32_t, __VA_ARGS__) X('i', int64_t, __VA_ARGS__)
#define REALS(X, ...)                                                                              \
    INTEGERS(X, __VA_ARGS__) X('f', float, __VA_ARGS__) X('f', double, __VA_ARGS__)

static bool holds(PyArrayObject *array, char kind, size_t size) {
    return ts_kind_of(array) == kind && (size_t)PyArray_ITEMSIZE(array) == size;
}

PyArrayObject *ts_rows_of(PyObject *object, npy_intp rows, npy_intp least, npy_intp most) {
    PyArrayObject *array = (PyArrayObject *)object;
    if (!PyArray_Check(object) || PyArray_NDIM(array) != 2 || !strchr("biuf", ts_kind_of(array)) ||
        PyArray_DIM(array, 1) < least || PyArray_DIM(array, 1) > most ||
        (rows >= 0 && PyArray_DIM(array, 0) != rows)) {
        return ts_refuse(PyExc_ValueError, "an array has the wrong type or size", "()");
    }
#define OR_HOLDS(kind, from, unused) || holds(array, kind, sizeof(from))
    bool usual = false REALS(OR_HOLDS, 0);
    if (usual && PyArray_ISNOTSWAPPED(array)) return (PyArrayObject *)Py_NewRef(object);
    int type = usual ? PyArray_TYPE(array) : ts_kind_of(array) == 'f' ? NPY_FLOAT64 : NPY_INT64;
    return (PyArrayObject *)PyArray_Cast(array, type);
}

static inline void copy_sized(const char *from, npy_intp down, const int32_t *rows, npy_intp count,
                              size_t size, npy_intp step, char *to) {
    for (npy_intp i = 0; rows && i < count; i++) memcpy(to + i * step, from + rows[i] * down, size);
    for (npy_intp i = 0; !rows && i < count; i++) memcpy(to + i * step, from + i * down, size);
}

void ts_copy_rows(PyArrayObject *array, const int32_t *rows, npy_intp first, npy_intp count,
                  npy_intp pitch, void *to) {
    npy_intp down = PyArray_STRIDE(array, 0), step = pitch * PyArray_ITEMSIZE(array);
    npy_intp size = PyArray_DIM(array, 1) * PyArray_ITEMSIZE(array);
    const char *from = PyArray_BYTES(array) + first * down;
    if (PyArray_STRIDE(array, 1) != PyArray_ITEMSIZE(array)) {
        for (npy_intp k = 0, item = PyArray_ITEMSIZE(array); k < PyArray_DIM(array, 1); k++) {
            copy_sized(from + k * PyArray_STRIDE(array, 1), down, rows, count, (size_t)item, step,
                       (char *)to + k * item);
        }
        return;
    }
    if (!rows && down == size && step == size) {
        memcpy(to, from, (size_t)(count * size));
        return;
    }
#define KNOWN(size)                                                                                \
    case size:                                                                                     \
        copy_sized(from, down, rows, count, size, step, to);                                       \
        break
    switch (size) { /* of a constant size, memcpy is a move or two */
        KNOWN(3);
        KNOWN(4);
        KNOWN(8);
        KNOWN(12);
        KNOWN(16);
        KNOWN(24);
    default:
        copy_sized(from, down, rows, count, (size_t)size, step, to);
    }
}

static int32_t narrowed(int64_t x) { return (uint64_t)x > INT32_MAX ? -1 : (int32_t)x; }

/* `count` elements that are `step` bytes apart, to ones that are `pitch` elements apart. */
#define CONVERT(from, into, result, start, step, count, target, pitch)                             \
    for (npy_intp i = 0; i < (count); i++) {                                                       \
        from x;                                                                                    \
        memcpy(&x, (start) + i * (npy_intp)(step), sizeof x);                                      \
        ((into *)(target))[i * (pitch)] = (into)(result);                                          \
    }

#define READ(kind, from, into, result)                                                             \
    if (holds(array, kind, sizeof(from))) {                                                        \
        if (packed) CONVERT(from, into, result, start, sizeof x, count * width, to, 1)             \
        for (npy_intp k = 0; !packed && k < width; k++) {                                          \
            CONVERT(from, into, result, start + k * across, down, count, (into *)to + k, pitch)    \
        }                                                                                          \
        return;                                                                                    \
    }

void ts_read_rows(PyArrayObject *array, npy_intp first, npy_intp count, int type, npy_intp pitch,
                  void *restrict to) {
    npy_intp width = PyArray_DIM(array, 1), size = PyArray_ITEMSIZE(array);
    npy_intp down = PyArray_STRIDE(array, 0), across = PyArray_STRIDE(array, 1);
    const char *start = PyArray_BYTES(array) + first * down;
    bool packed = pitch == width && down == width * size && (across == size || width == 1);
    if (across == size && type == PyArray_TYPE(array)) {
        ts_copy_rows(array, NULL, first, count, pitch, to);
    } else if (type == NPY_FLOAT32) {
        REALS(READ, float, x)
    } else if (type == NPY_FLOAT64) {
        REALS(READ, double, x)
    } else if (type == NPY_INT32) {
        INTEGERS(READ, int32_t, sizeof x > 4 ? narrowed(x) : (int32_t)x)
    } else {
        READ('u', uint8_t, uint8_t, x)
        READ('u', uint16_t, uint16_t, x)
    }
}

bool ts_are_below(const int32_t *indices, npy_intp count, npy_intp limit) {
    uint32_t last = (uint32_t)Py_MIN(limit - 1, INT32_MAX), signs = 0;
    _Pragma("GCC unroll 4") for (npy_intp i = 0; i < count; i++) {
        signs |= (uint32_t)indices[i] | (last - indices[i]);
    }
    return !(signs >> 31);
}

PyArrayObject *ts_new_rows(npy_intp rows, npy_intp width, int type) {
    npy_intp shape[] = {rows, width};
    return (PyArrayObject *)PyArray_SimpleNew(width ? 2 : 1, shape, type);
}

void *ts_refuse(PyObject *kind, const char *text, const char *format, ...) {
    va_list list;
    va_start(list, format);
    PyObject *values = Py_VaBuildValue(format, list);
    va_end(list);
    PyObject *pattern = values ? PyUnicode_FromString(text) : NULL;
    PyObject *message = pattern ? PyObject_CallMethod(pattern, "format", "O", values) : NULL;
    if (message) PyErr_SetObject(kind, message);
    Py_XDECREF(message);
    Py_XDECREF(pattern);
    Py_XDECREF(values);
    return NULL;
}
