/* What is done to a model's vertices and faces on their way to a Mesh. */
#include "python/rows.h"

#include <stdlib.h>

/* Faces in the making, whose corners are numbered anew. */
typedef struct {
    int32_t *corners;
    npy_intp count;
    int32_t low, high;
} corner_list;

static void find_range(PyArrayObject *faces, corner_list *list) {
    int32_t block[3 * TS_ROW_BLOCK], low = INT32_MAX, high = -1;
    for (npy_intp first = 0; first < PyArray_DIM(faces, 0); first += TS_ROW_BLOCK) {
        npy_intp count = ts_block_rows(first, PyArray_DIM(faces, 0));
        ts_read_rows(faces, first, count, NPY_INT32, 3, block);
        for (npy_intp i = 0; i < 3 * count; i++) {
            low = block[i] < low ? block[i] : low;
            high = block[i] > high ? block[i] : high;
        }
    }
    list->low = low;
    list->high = high;
}

/* Each of these two fills `used` with the old numbers in order, and returns how many there are. */
static npy_intp renumber_by_table(const corner_list *list, int32_t *used) {
    npy_intp span = (npy_intp)list->high + 1 - list->low, total = 0;
    int32_t *numbers = PyMem_Calloc((size_t)span, sizeof *numbers), *corners = list->corners;
    if (!numbers) return 0;
    for (npy_intp i = 0; i < list->count; i++) numbers[corners[i] -= list->low] = 1;
    for (npy_intp i = 0; i < span; i++) {
        if (numbers[i]) used[numbers[i] = (int32_t)total++] = (int32_t)(list->low + i);
    }
    for (npy_intp i = 0; total < span && i < list->count; i++) corners[i] = numbers[corners[i]];
    PyMem_Free(numbers);
    return total;
}

static int compare(const void *a, const void *b) {
    return (*(const int32_t *)a > *(const int32_t *)b) -
           (*(const int32_t *)a < *(const int32_t *)b);
}

static npy_intp renumber_by_sorting(const corner_list *list, int32_t *used) {
    npy_intp total = 1;
    memcpy(used, list->corners, (size_t)list->count * sizeof *used);
    qsort(used, (size_t)list->count, sizeof *used, compare);
    for (npy_intp i = 1; i < list->count; i++) {
        if (used[i] != used[total - 1]) used[total++] = used[i];
    }
    for (npy_intp i = 0; i < list->count; i++) {
        int32_t old = list->corners[i], *at = bsearch(&old, used, total, sizeof old, compare);
        list->corners[i] = (int32_t)(at - used);
    }
    return total;
}

static PyObject *renumbered(PyArrayObject *faces, corner_list *list) {
    npy_intp span = (npy_intp)list->high + 1 - list->low, total = 0;
    PyArrayObject *result = ts_new_rows(PyArray_DIM(faces, 0), 3, NPY_INT32);
    PyArrayObject *used = result ? ts_new_rows(Py_MIN(span, list->count), 0, NPY_INT32) : NULL;
    PyObject *rows = NULL;
    if (used) {
        list->corners = PyArray_DATA(result);
        ts_read_rows(faces, 0, PyArray_DIM(faces, 0), NPY_INT32, 3, list->corners);
        total = span / 16 > list->count ? renumber_by_sorting(list, PyArray_DATA(used))
                                        : renumber_by_table(list, PyArray_DATA(used));
        rows = total ? PySequence_GetSlice((PyObject *)used, 0, total) : PyErr_NoMemory();
        Py_DECREF(used);
    }
    return Py_BuildValue("NN", result, rows);
}

static PyObject *refuse_corner(PyObject *faces, bool negative, npy_intp vertices) {
    /* A number too large for int32 was read as negative, so NumPy is asked for the true one. */
    PyObject *corner = PyObject_CallMethod(faces, negative ? "min" : "max", NULL);
    if (corner && negative && PyFloat_AsDouble(corner) >= 0) {
        Py_DECREF(corner);
        corner = PyObject_CallMethod(faces, "max", NULL);
    }
    return ts_refuse(PyExc_ValueError, "a face uses vertex {:,} of only {:,}", "(Nn)", corner,
                     vertices);
}

PyObject *ts_py_used_vertices(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *given, *result;
    Py_ssize_t vertices;
    if (!PyArg_ParseTuple(args, "On", &given, &vertices)) return NULL;
    PyArrayObject *faces = ts_rows_of(given, -1, 3, 3);
    if (!faces) return NULL;
    corner_list list = {.count = 3 * PyArray_DIM(faces, 0)};
    bool whole = ts_kind_of(faces) != 'f' && list.count;
    if (whole) find_range(faces, &list);
    if (!whole) {
        result = PyErr_Format(PyExc_ValueError, "expected some faces of integers");
    } else if (list.low < 0 || list.high >= vertices) {
        result = refuse_corner(given, list.low < 0, vertices);
    } else if (!list.low && list.high == vertices - 1 && vertices <= list.count) {
        result = Py_NewRef(Py_None); /* if any are unused, they are few */
    } else {
        result = renumbered(faces, &list);
    }
    Py_DECREF(faces);
    return result;
}

PyObject *ts_py_take_rows(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *given, *chosen = NULL;
    if (!PyArg_ParseTuple(args, "O|O", &given, &chosen)) return NULL;
    const int32_t *rows = chosen ? ts_array_data(chosen, NPY_INT32, 0) : NULL;
    PyArrayObject *array = rows || !chosen ? ts_rows_of(given, -1, 0, NPY_MAX_INTP) : NULL,
                  *result = NULL;
    if (array && PyArray_STRIDE(array, 1) != PyArray_ITEMSIZE(array)) {
        PyArrayObject *scattered = array;
        array = (PyArrayObject *)PyArray_NewCopy(scattered, NPY_CORDER);
        Py_DECREF(scattered);
    }
    if (!array) return NULL;
    npy_intp count = rows ? PyArray_SIZE((PyArrayObject *)chosen) : PyArray_DIM(array, 0);
    if (!rows || ts_are_below(rows, count, PyArray_DIM(array, 0))) {
        npy_intp shape[] = {count, PyArray_DIM(array, 1)};
        result = (PyArrayObject *)PyArray_SimpleNew(2, shape, PyArray_TYPE(array));
        if (result) ts_copy_rows(array, rows, 0, count, shape[1], PyArray_DATA(result));
    } else {
        PyErr_SetString(PyExc_IndexError, "an index is out of range");
    }
    Py_DECREF(array);
    return (PyObject *)result;
}

#define TURN(type)                                                                                 \
    for (npy_intp at = 0; at < count * width; at += width) {                                       \
        const type old[] = {((type *)block)[at], ((type *)block)[at + 1],                          \
                            ((type *)block)[at + 2]};                                              \
        for (int k = 0; k < 3; k++) ((type *)block)[at + k] = (type)(old[axes[k]] * signs[k]);     \
    }

PyObject *ts_py_turned(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *given, *matrix;
    if (!PyArg_ParseTuple(args, "OO", &given, &matrix)) return NULL;
    const double *turn = ts_array_data(matrix, NPY_FLOAT64, 16);
    PyArrayObject *vectors = turn ? ts_rows_of(given, -1, 3, 4) : NULL;
    if (!vectors) return NULL;
    size_t axes[3];
    double signs[3];
    for (size_t k = 0; k < 3; k++) {
        axes[k] = turn[4 * k] != 0 ? 0 : turn[4 * k + 1] != 0 ? 1 : 2;
        signs[k] = turn[4 * k + axes[k]];
    }
    int type = PyArray_TYPE(vectors) == NPY_FLOAT32 ? NPY_FLOAT32 : NPY_FLOAT64;
    npy_intp rows = PyArray_DIM(vectors, 0), width = PyArray_DIM(vectors, 1);
    PyArrayObject *result = ts_new_rows(rows, width, type);
    for (npy_intp first = 0; result && first < rows; first += TS_ROW_BLOCK) {
        npy_intp count = ts_block_rows(first, rows);
        void *block = PyArray_GETPTR1(result, first);
        ts_read_rows(vectors, first, count, type, width, block);
        if (type == NPY_FLOAT32) TURN(float)
        if (type == NPY_FLOAT64) TURN(double)
    }
    Py_DECREF(vectors);
    return (PyObject *)result;
}
