/* Cuts polygons into fans of triangles: see toonshade/io/polygons.py. */
#include "python/rows.h"

typedef struct {
    PyArrayObject *points;
    const int32_t *indices; /* of each corner's point */
    const int64_t *sizes;
    npy_intp count, triangle_count, largest;
} polygon_list;

/* Whether a triangle of the fan from the first corner faces against the polygon's `normal`.
 * `room` holds three doubles for each corner. */
static bool is_folded(const polygon_list *list, npy_intp start, npy_intp size, double (*room)[3],
                      double normal[3]) {
    for (npy_intp i = 0; i < size; i++) {
        ts_read_rows(list->points, list->indices[start + i], 1, NPY_FLOAT64, 3, room[i]);
        for (size_t k = 0; i && k < 3; k++) room[i][k] -= room[0][k];
    }
    for (npy_intp i = 0; i < size - 2; i++) {
        ts_cross(room[i + 1], room[i + 2], room[i]);
        for (size_t k = 0; k < 3; k++) normal[k] += room[i][k];
    }
    for (npy_intp i = 0; i < size - 2; i++) {
        if (ts_dot(room[i], normal) < 0) return true;
    }
    return false;
}

/* A folded quad is right from its next corner. Larger folded ones are listed for the caller. */
static PyObject *cut(const polygon_list *list, double (*room)[3], npy_intp (*triangles)[3],
                     npy_intp *owners) {
    PyObject *concave = PyList_New(0);
    for (npy_intp i = 0, start = 0, made = 0; concave && i < list->count;
         start += list->sizes[i++]) {
        npy_intp size = list->sizes[i];
        double normal[3] = {0};
        bool folded = size > 3 && is_folded(list, start, size, room, normal);
        if (folded && size > 4) {
            PyObject *item =
                Py_BuildValue("nnn(ddd)", made, start, size, normal[0], normal[1], normal[2]);
            if (!item || PyList_Append(concave, item) < 0) Py_CLEAR(concave);
            Py_XDECREF(item);
        }
        for (npy_intp hub = folded && size == 4, k = hub + 1; k < hub + size - 1; k++, made++) {
            triangles[made][0] = start + hub;
            triangles[made][1] = start + k;
            triangles[made][2] = start + (k + 1 < size ? k + 1 : 0);
            owners[made] = i;
        }
    }
    return concave;
}

static bool measure(polygon_list *list, npy_intp corners) {
    bool sound = ts_are_below(list->indices, corners, PyArray_DIM(list->points, 0));
    for (npy_intp i = 0; sound && i < list->count; i++) {
        if (!(sound = list->sizes[i] >= 0 && list->sizes[i] <= corners)) break;
        corners -= list->sizes[i];
        list->triangle_count += Py_MAX(list->sizes[i] - 2, 0);
        list->largest = Py_MAX(list->largest, list->sizes[i]);
    }
    return sound || PyErr_Format(PyExc_IndexError, "a polygon's corner is out of range");
}

static PyObject *triangulate(const polygon_list *list) {
    PyArrayObject *triangles = ts_new_rows(list->triangle_count, 3, NPY_INTP);
    PyArrayObject *owners = triangles ? ts_new_rows(list->triangle_count, 0, NPY_INTP) : NULL;
    PyArrayObject *room = owners ? ts_new_rows(list->largest, 3, NPY_FLOAT64) : NULL;
    PyObject *concave =
        room ? cut(list, PyArray_DATA(room), PyArray_DATA(triangles), PyArray_DATA(owners)) : NULL;
    Py_XDECREF((PyObject *)room);
    return Py_BuildValue("NNN", triangles, owners, concave);
}

PyObject *ts_py_triangulate(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *sizes, *points, *indices;
    if (!PyArg_ParseTuple(args, "OOO", &sizes, &points, &indices)) return NULL;
    polygon_list list = {.sizes = ts_array_data(sizes, NPY_INT64, 0)};
    list.indices = list.sizes ? ts_array_data(indices, NPY_INT32, 0) : NULL;
    list.points = list.indices ? ts_rows_of(points, -1, 3, 3) : NULL;
    if (!list.points) return NULL;
    list.count = PyArray_SIZE((PyArrayObject *)sizes);
    bool sound = measure(&list, PyArray_SIZE((PyArrayObject *)indices));
    PyObject *result = sound ? triangulate(&list) : NULL;
    Py_DECREF(list.points);
    return result;
}
