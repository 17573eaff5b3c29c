/* The triangles, normals and vertices of polygons: see toonshade/io/polygons.py. */
#include "python/rows.h"

#include <math.h>

typedef struct {
    PyArrayObject *points;
    int32_t *indices;     /* of each corner's point */
    PyArrayObject *sizes; /* int64, with a stride of 0 if all are the same */
    npy_intp count, corner_count, triangle_count, largest;
    PyObject *find_ears;
} polygon_list;

static inline npy_intp size_of(const polygon_list *list, npy_intp index) {
    return *(const int64_t *)PyArray_GETPTR1(list->sizes, index);
}

/* Leaves in `room` the normal of each triangle of the fan from the first corner, as long as twice
 * its area, and adds them to `normal`. `room` holds three doubles for each corner. */
static void add_areas(const polygon_list *list, npy_intp start, npy_intp size, double (*room)[3],
                      double normal[3]) {
    for (npy_intp i = 0; i < size; i++) {
        ts_read_rows(list->points, list->indices[start + i], 1, NPY_FLOAT64, 3, room[i]);
        for (size_t k = 0; i && k < 3; k++) room[i][k] -= room[0][k];
    }
    for (npy_intp i = 0; i < size - 2; i++) {
        ts_cross(room[i + 1], room[i + 2], room[i]);
        for (size_t k = 0; k < 3; k++) normal[k] += room[i][k];
    }
}

/* Whether a triangle of that fan faces against the polygon. */
static bool is_folded(const polygon_list *list, npy_intp start, npy_intp size, double (*room)[3],
                      double normal[3]) {
    add_areas(list, start, size, room, normal);
    for (npy_intp i = 0; i < size - 2; i++) {
        if (ts_dot(room[i], normal) < 0) return true;
    }
    return false;
}

/* A polygon's corners as seen along the axis nearest to its normal, mirrored if need be so that
 * they run counter-clockwise. Returns false unless they are all finite. */
static bool flatten(const polygon_list *list, npy_intp start, npy_intp size, const double normal[3],
                    double (*flat)[2]) {
    int axis = 0;
    for (int k = 1; k < 3; k++) axis = fabs(normal[k]) > fabs(normal[axis]) ? k : axis;
    double first[3], point[3];
    bool finite = true;
    ts_read_rows(list->points, list->indices[start], 1, NPY_FLOAT64, 3, first);
    for (npy_intp i = 0; i < size; i++) {
        ts_read_rows(list->points, list->indices[start + i], 1, NPY_FLOAT64, 3, point);
        for (int k = 0; k < 2; k++) {
            int from = (axis + (normal[axis] < 0 ? 2 - k : 1 + k)) % 3;
            flat[i][k] = point[from] - first[from];
            finite &= isfinite(flat[i][k]) != 0;
        }
    }
    return finite;
}

/* Replaces a polygon's fan by `ears`, turned counter-clockwise, and by empty triangles. */
static bool place_ears(PyObject *ears, const double (*flat)[2], npy_intp start, npy_intp size,
                       npy_intp (*triangles)[3]) {
    const int32_t (*ear)[3] = ts_array_data(ears, NPY_UINT32, 0);
    if (!ear) return false;
    npy_intp count = Py_MIN(PyArray_SIZE((PyArrayObject *)ears) / 3, size - 2);
    if (!ts_are_below(*ear, 3 * count, size))
        return PyErr_Format(PyExc_IndexError, "an ear is out of range");
    for (npy_intp i = 0; i < count; i++) {
        const double *a = flat[ear[i][0]], *b = flat[ear[i][1]], *c = flat[ear[i][2]];
        bool backward = (b[0] - a[0]) * (c[1] - a[1]) < (b[1] - a[1]) * (c[0] - a[0]);
        for (int k = 0; k < 3; k++) triangles[i][k] = start + ear[i][backward ? 2 - k : k];
    }
    for (npy_intp i = 3 * count; count && i < 3 * (size - 2); i++) triangles[i / 3][i % 3] = start;
    return true;
}

static bool cut_ears(const polygon_list *list, npy_intp start, npy_intp size,
                     const double normal[3], npy_intp (*triangles)[3]) {
    PyArrayObject *flat = ts_new_rows(size, 2, NPY_FLOAT64);
    bool done = flat != NULL;
    if (flat && flatten(list, start, size, normal, PyArray_DATA(flat))) {
        PyObject *ears = PyObject_CallFunctionObjArgs(list->find_ears, flat, NULL);
        done = ears && place_ears(ears, PyArray_DATA(flat), start, size, triangles);
        Py_XDECREF(ears);
    }
    Py_XDECREF((PyObject *)flat);
    return done;
}

/* A folded quad is right from its next corner. Larger folded polygons are cut into ears. */
static bool cut(const polygon_list *list, double (*room)[3], npy_intp (*triangles)[3],
                npy_intp *owners) {
    for (npy_intp i = 0, start = 0, made = 0; i < list->count; start += size_of(list, i++)) {
        npy_intp size = size_of(list, i), first = made;
        double normal[3] = {0};
        bool folded = size > 3 && is_folded(list, start, size, room, normal);
        for (npy_intp hub = folded && size == 4, k = hub + 1; k < hub + size - 1; k++, made++) {
            triangles[made][0] = start + hub;
            triangles[made][1] = start + k;
            triangles[made][2] = start + (k + 1 < size ? k + 1 : 0);
            owners[made] = i;
        }
        if (folded && size > 4 && !cut_ears(list, start, size, normal, triangles + first))
            return false;
    }
    return true;
}

static bool measure(polygon_list *list, npy_intp corners) {
    npy_intp left = corners, triangles = 0, largest = 0, i = 0;
    for (; i < list->count && (uint64_t)size_of(list, i) <= (uint64_t)left; i++) {
        left -= size_of(list, i);
        triangles += Py_MAX(size_of(list, i) - 2, 0);
        largest = Py_MAX(largest, size_of(list, i));
    }
    list->corner_count = corners - left;
    list->triangle_count = triangles;
    list->largest = largest;
    return (i == list->count &&
            ts_are_below(list->indices, corners, PyArray_DIM(list->points, 0))) ||
           PyErr_Format(PyExc_IndexError, "a polygon's corner is out of range");
}

static PyObject *triangulate(const polygon_list *list) {
    PyArrayObject *triangles = ts_new_rows(list->triangle_count, 3, NPY_INTP);
    PyArrayObject *owners = triangles ? ts_new_rows(list->triangle_count, 0, NPY_INTP) : NULL;
    PyArrayObject *room = owners ? ts_new_rows(list->largest, 3, NPY_FLOAT64) : NULL;
    if (!room || !cut(list, PyArray_DATA(room), PyArray_DATA(triangles), PyArray_DATA(owners)))
        Py_CLEAR(owners);
    Py_XDECREF((PyObject *)room);
    return Py_BuildValue("NN", triangles, owners);
}

/* Leaves a new reference in `points`, or else sets an exception. */
static bool parse_polygons(PyObject *sizes, PyObject *points, PyObject *indices,
                           polygon_list *list) {
    list->sizes = (PyArrayObject *)sizes;
    if (!PyArray_Check(sizes) || PyArray_NDIM(list->sizes) != 1 ||
        !PyArray_ISBEHAVED_RO(list->sizes) ||
        !PyArray_EquivTypenums(PyArray_TYPE(list->sizes), NPY_INT64)) {
        return PyErr_Format(PyExc_ValueError, "sizes must be a row of int64");
    }
    list->indices = ts_array_data(indices, NPY_INT32, 0);
    list->points = list->indices ? ts_rows_of(points, -1, 3, 3) : NULL;
    if (!list->points) return false;
    list->count = PyArray_SIZE((PyArrayObject *)sizes);
    if (!measure(list, PyArray_SIZE((PyArrayObject *)indices))) Py_CLEAR(list->points);
    return list->points;
}

PyObject *ts_py_triangulate(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *sizes, *points, *indices;
    polygon_list list = {0};
    if (!PyArg_ParseTuple(args, "OOOO", &sizes, &points, &indices, &list.find_ears) ||
        !parse_polygons(sizes, points, indices, &list)) {
        return NULL;
    }
    PyObject *result = triangulate(&list);
    Py_DECREF(list.points);
    return result;
}

static void sum_normals(const polygon_list *list, const int32_t *vertices, double (*room)[3],
                        double (*sums)[3], npy_intp count) {
    memset(sums, 0, (size_t)count * sizeof *sums);
    for (npy_intp i = 0, corner = 0; i < list->count; i++) {
        double normal[3] = {0};
        add_areas(list, corner, size_of(list, i), room, normal);
        for (npy_intp end = corner + size_of(list, i); corner < end; corner++) {
            for (size_t k = 0; k < 3; k++) sums[vertices[corner]][k] += normal[k];
        }
    }
    for (npy_intp i = 0; i < count; i++) ts_make_unit(sums[i]);
}

PyObject *ts_py_shared_normals(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *sizes, *points, *indices, *shared;
    Py_ssize_t count;
    polygon_list list = {0};
    if (!PyArg_ParseTuple(args, "OOOOn", &sizes, &points, &indices, &shared, &count) ||
        !parse_polygons(sizes, points, indices, &list)) {
        return NULL;
    }
    const int32_t *vertices = ts_array_data(shared, NPY_INT32, (size_t)list.corner_count);
    if (vertices && !ts_are_below(vertices, list.corner_count, count)) {
        vertices = ts_refuse(PyExc_IndexError, "a vertex is out of range", "()");
    }
    PyArrayObject *room = vertices ? ts_new_rows(list.largest, 3, NPY_FLOAT64) : NULL;
    PyArrayObject *sums = room ? ts_new_rows(count, 3, NPY_FLOAT64) : NULL;
    if (sums) sum_normals(&list, vertices, PyArray_DATA(room), PyArray_DATA(sums), count);
    Py_XDECREF((PyObject *)room);
    Py_DECREF(list.points);
    return (PyObject *)sums;
}

/* The latest vertex of a point, and the run that uses it. Runs count from 1, with 0 for none. */
typedef struct {
    uint32_t run;
    int32_t vertex;
} latest_use;

_Static_assert(NPY_BYTE_ORDER == NPY_LITTLE_ENDIAN, "a colour is stored as one number");

/* An RGBA colour whose channels have that size, with red in the lowest bits. */
static inline uint64_t opaque(const void *rgb, size_t size) {
    uint64_t color = UINT64_MAX << 24 * size;
    _Pragma("GCC unroll 3") for (size_t k = 0; k < 3; k++) {
        uint64_t channel = size == 1 ? ((const uint8_t *)rgb)[k] : ((const uint16_t *)rgb)[k];
        color |= channel << 8 * size * k;
    }
    return color;
}

/* Vertices are numbered in the order of their first use, and a polygon that is a run by itself
 * need not look any up. `size` is that of a colour's channel. Returns their number. */
static inline int32_t split(polygon_list list, const char *rgb, size_t size, latest_use *uses,
                            int32_t *points, char *colors) {
    const char *sizes = PyArray_BYTES(list.sizes);
    npy_intp stride = PyArray_STRIDE(list.sizes, 0);
    int32_t total = 0, *corner = list.indices;
    uint32_t run = 0;
    uint64_t last = 0, color = list.count ? opaque(rgb, size) : 0;
    for (npy_intp i = 0; i < list.count; i++) {
        uint64_t next = i + 1 < list.count ? opaque(rgb += 3 * size, size) : 0;
        bool shares = color == last || color == next;
        run += color != last;
        for (const int32_t *end = corner + *(const int64_t *)(sizes + i * stride); corner < end;
             corner++) {
            int32_t point = *corner;
            if (shares && uses[point].run == run) {
                *corner = uses[point].vertex;
                continue;
            }
            if (shares) uses[point] = (latest_use){run, total};
            memcpy(colors + (size_t)total * 4 * size, &color, 4 * size);
            points[total] = point;
            *corner = total++;
        }
        last = color;
        color = next;
    }
    return total;
}

static PyObject *split_runs(const polygon_list *list, PyArrayObject *rgb) {
    npy_intp point_count = PyArray_DIM(list->points, 0), most = list->corner_count;
    int type = PyArray_TYPE(rgb);
    if (!PyArray_ISCARRAY_RO(rgb) || (type != NPY_UINT8 && type != NPY_UINT16) ||
        Py_MAX(list->count, most) > INT32_MAX) {
        return PyErr_Format(PyExc_ValueError, "there are too many corners, or an array is unfit");
    }
    latest_use *uses = PyMem_Calloc((size_t)point_count, sizeof *uses);
    if (!uses) return PyErr_NoMemory();
    PyArrayObject *points = ts_new_rows(most, 0, NPY_INT32);
    PyArrayObject *colors = points ? ts_new_rows(most, 4, type) : NULL;
    int32_t total = 0;
    if (colors && type == NPY_UINT8) {
        total =
            split(*list, PyArray_DATA(rgb), 1, uses, PyArray_DATA(points), PyArray_DATA(colors));
    } else if (colors) {
        total =
            split(*list, PyArray_DATA(rgb), 2, uses, PyArray_DATA(points), PyArray_DATA(colors));
    }
    PyMem_Free(uses);
    return Py_BuildValue("NNi", points, colors, total);
}

PyObject *ts_py_split_runs(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *sizes, *points, *indices, *given;
    polygon_list list = {0};
    if (!PyArg_ParseTuple(args, "OOOO", &sizes, &points, &indices, &given) ||
        !parse_polygons(sizes, points, indices, &list)) {
        return NULL;
    }
    bool writable = !PyArray_FailUnlessWriteable((PyArrayObject *)indices, "indices");
    PyArrayObject *values = writable ? ts_rows_of(given, list.count, 3, 3) : NULL;
    PyObject *result = values ? split_runs(&list, values) : NULL;
    Py_XDECREF((PyObject *)values);
    Py_DECREF(list.points);
    return result;
}
