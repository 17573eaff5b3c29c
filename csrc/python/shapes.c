/* What is done to a model's vertices and faces on their way to a Mesh. */
#include "python/rows.h"

#include <stdlib.h>

/* The corners of some faces in a row, which are to be numbered anew. */
typedef struct {
    PyArrayObject *faces;
    npy_intp first, rows, vertices;
    int32_t *corners;
    npy_intp count;
    int32_t low, high;
} corner_list;

/* Whether a block of sound faces has that vertex. The search starts from the end at which it is
 * usually found. */
static bool uses(const corner_list *list, int32_t vertex) {
    int32_t room[3 * TS_ROW_BLOCK], found = 0;
    bool readable =
        PyArray_ISCARRAY_RO(list->faces) && PyArray_ITEMSIZE(list->faces) == sizeof found;
    for (npy_intp done = 0; done < list->rows; done += TS_ROW_BLOCK) {
        npy_intp count = ts_block_rows(done, list->rows);
        npy_intp at = list->first + (vertex ? list->rows - done - count : done);
        const int32_t *block = readable ? PyArray_GETPTR1(list->faces, at) : room;
        if (!readable) ts_read_rows(list->faces, at, count, NPY_INT32, 3, room);
        _Pragma("GCC unroll 4") for (npy_intp i = 0; i < 3 * count; i++) {
            found |= -(block[i] == vertex);
        }
        if (found) return ts_are_below(block, 3 * count, list->vertices);
    }
    return false;
}

/* With the first vertex and the last in use, any that are not are few. */
static bool uses_all(const corner_list *list) {
    return list->vertices > 0 && list->vertices <= Py_MIN(list->count, INT32_MAX) &&
           uses(list, 0) && uses(list, (int32_t)(list->vertices - 1));
}

static void find_range(corner_list *list) {
    int32_t low = INT32_MAX, high = -1;
    for (npy_intp i = 0; i < list->count; i++) {
        low = list->corners[i] < low ? list->corners[i] : low;
        high = list->corners[i] > high ? list->corners[i] : high;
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

static PyObject *taken(PyArrayObject *array, const int32_t *rows, npy_intp count) {
    npy_intp shape[] = {count, PyArray_DIM(array, 1)};
    PyObject *result = PyArray_SimpleNew(2, shape, PyArray_TYPE(array));
    if (result)
        ts_copy_rows(array, rows, 0, count, shape[1], PyArray_DATA((PyArrayObject *)result));
    return result;
}

/* A dict like `arrays` with only those rows. */
static PyObject *all_taken(PyObject *arrays, const int32_t *rows, npy_intp count) {
    PyObject *result = PyDict_New(), *name, *array;
    for (Py_ssize_t at = 0; result && PyDict_Next(arrays, &at, &name, &array);) {
        PyObject *own = taken((PyArrayObject *)array, rows, count);
        if (!own || PyDict_SetItem(result, name, own) < 0) Py_CLEAR(result);
        Py_XDECREF(own);
    }
    return result;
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

/* Numbers the corners anew, and returns the rows of `arrays` that they use. */
static PyObject *renumber(corner_list *list, PyObject *arrays) {
    find_range(list);
    if (list->low < 0 || list->high >= list->vertices) {
        return refuse_corner((PyObject *)list->faces, list->low < 0, list->vertices);
    }
    npy_intp span = (npy_intp)list->high + 1 - list->low, total = 0;
    int32_t *used = PyMem_Malloc((size_t)Py_MIN(list->count, span) * sizeof *used);
    if (used) {
        total = span / 16 > list->count ? renumber_by_sorting(list, used)
                                        : renumber_by_table(list, used);
    }
    PyObject *own = total ? all_taken(arrays, used, total) : PyErr_NoMemory();
    PyMem_Free(used);
    return own;
}

static PyObject *compacted(corner_list *list, PyObject *arrays) {
    if (list->rows <= 0 || ts_kind_of(list->faces) == 'f') {
        return PyErr_Format(PyExc_ValueError, "expected some faces of integers");
    }
    list->count = 3 * list->rows;
    if (uses_all(list)) {
        PyObject *all = (PyObject *)list->faces;
        if (list->rows == PyArray_DIM(list->faces, 0)) return PyTuple_Pack(2, all, arrays);
        return Py_BuildValue("NO", PySequence_GetSlice(all, list->first, list->first + list->rows),
                             arrays);
    }
    PyArrayObject *faces = ts_new_rows(list->rows, 3, NPY_INT32);
    if (!faces) return NULL;
    list->corners = PyArray_DATA(faces);
    ts_read_rows(list->faces, list->first, list->rows, NPY_INT32, 3, list->corners);
    PyObject *own = renumber(list, arrays), *pair = own ? PyTuple_Pack(2, faces, own) : NULL;
    Py_XDECREF(own);
    Py_DECREF(faces);
    return pair;
}

/* A dict like `arrays` of what ts_rows_of gives. They must all have one number of `rows`. */
static PyObject *all_as_rows(PyObject *arrays, npy_intp *rows) {
    PyObject *result = PyDict_New(), *name, *given;
    *rows = -1;
    for (Py_ssize_t at = 0; result && PyDict_Next(arrays, &at, &name, &given);) {
        PyArrayObject *array = ts_rows_of(given, *rows, 0, NPY_MAX_INTP);
        if (array) *rows = PyArray_DIM(array, 0);
        if (!array || PyDict_SetItem(result, name, (PyObject *)array) < 0) Py_CLEAR(result);
        Py_XDECREF((PyObject *)array);
    }
    return result;
}

PyObject *ts_py_compacted(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *faces, *given, *ends;
    if (!PyArg_ParseTuple(args, "OO!O!", &faces, &PyDict_Type, &given, &PyList_Type, &ends))
        return NULL;
    corner_list list = {.faces = ts_rows_of(faces, -1, 3, 3)};
    PyObject *arrays = list.faces ? all_as_rows(given, &list.vertices) : NULL;
    PyObject *result = arrays ? PyList_New(PyList_Size(ends)) : NULL;
    for (Py_ssize_t i = 0; result && i < PyList_Size(result); i++) {
        PyObject *item = PyList_GetItem(ends, i);
        Py_ssize_t end = item ? PyLong_AsSsize_t(item) : -1;
        list.first += list.rows;
        list.rows = end < 0 || end > PyArray_DIM(list.faces, 0) ? 0 : end - list.first;
        PyObject *pair = compacted(&list, arrays);
        if (!pair || PyList_SetItem(result, i, pair) < 0) Py_CLEAR(result);
    }
    Py_XDECREF(arrays);
    Py_XDECREF((PyObject *)list.faces);
    return result;
}

PyObject *ts_py_take_rows(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *given, *chosen = NULL;
    if (!PyArg_ParseTuple(args, "O|O", &given, &chosen)) return NULL;
    const int32_t *rows = chosen ? ts_array_data(chosen, NPY_INT32, 0) : NULL;
    PyArrayObject *array = rows || !chosen ? ts_rows_of(given, -1, 0, NPY_MAX_INTP) : NULL;
    if (!array) return NULL;
    npy_intp count = rows ? PyArray_SIZE((PyArrayObject *)chosen) : PyArray_DIM(array, 0);
    PyObject *result = !rows || ts_are_below(rows, count, PyArray_DIM(array, 0))
                           ? taken(array, rows, count)
                           : PyErr_Format(PyExc_IndexError, "an index is out of range");
    Py_DECREF(array);
    return result;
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
