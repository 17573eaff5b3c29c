/* Checks and freezes the arrays of a Mesh: see toonshade/scene/mesh.py. */
#include "python/rows.h"

#include <math.h>

enum { VERTICES, FACES, NORMALS, UV, UV2, COLORS, TANGENTS, ROLES };

static const struct {
    const char *name;
    npy_intp least, width; /* of the columns given, and kept */
} roles[ROLES] = {{"vertices", 3, 3}, {"faces", 3, 3},  {"normals", 3, 3}, {"uv", 2, 2},
                  {"uv2", 2, 2},      {"colors", 3, 4}, {"tangents", 4, 4}};

static bool is_per_vertex(int role) { return role > FACES; }

static void refuse_shape(int role, PyObject *array, npy_intp vertices) {
    const char *text = roles[role].least < roles[role].width
                           ? "{0} must have shape ({1}, {2}) or ({1}, {3}), not {4.shape}"
                           : "{0} must have shape ({1}, {2}), not {4.shape}";
    PyObject *rows = is_per_vertex(role) ? PyLong_FromSsize_t(vertices) : PyUnicode_FromString("N");
    ts_refuse(PyExc_ValueError, text, "(sNnnO)", roles[role].name, rows, roles[role].least,
              roles[role].width, array);
}

static bool check_shape(int role, PyArrayObject *array, npy_intp vertices) {
    const npy_intp *shape = PyArray_DIMS(array);
    if (PyArray_NDIM(array) != 2 || shape[1] < roles[role].least || shape[1] > roles[role].width ||
        (is_per_vertex(role) && shape[0] != vertices)) {
        refuse_shape(role, (PyObject *)array, vertices);
        return false;
    }
    return shape[0] <= TS_MAX_TRIANGLES ||
           ts_refuse(PyExc_ValueError, "{:,} {} are past the limit of {:,}", "(nsn)", shape[0],
                     roles[role].name, (Py_ssize_t)TS_MAX_TRIANGLES);
}

/* The type that it is kept as, or NPY_NOTYPE with an exception set. */
static int kept_type(int role, PyArrayObject *array) {
    char kind = ts_kind_of(array);
    npy_intp size = PyArray_ITEMSIZE(array);
    const char *text = "{} must be signed vectors, not {}: see ts.decode_normals";
    if (role == VERTICES) return PyArray_TYPE(array) == NPY_FLOAT32 ? NPY_FLOAT32 : NPY_FLOAT64;
    if (role == FACES) {
        if (kind == 'i' || kind == 'u' || !PyArray_DIM(array, 0)) return NPY_INT32;
        text = "{} must hold integers, not {}";
    } else if (kind != 'u' || role == UV || role == UV2) {
        return NPY_FLOAT32;
    } else if (role == COLORS) {
        if (size <= 2) return size == 1 ? NPY_UINT8 : NPY_UINT16;
        text = "{} must be uint8, uint16 or float, not {}";
    }
    ts_refuse(PyExc_TypeError, text, "(sO)", roles[role].name, PyArray_DESCR(array));
    return NPY_NOTYPE;
}

static void make_opaque(void *colors, int type, npy_intp rows) {
    npy_intp end = 4 * rows;
    for (npy_intp i = 3; type == NPY_UINT8 && i < end; i += 4) ((uint8_t *)colors)[i] = UINT8_MAX;
    for (npy_intp i = 3; type == NPY_UINT16 && i < end; i += 4)
        ((uint16_t *)colors)[i] = UINT16_MAX;
    for (npy_intp i = 3; type == NPY_FLOAT32 && i < end; i += 4) ((float *)colors)[i] = 1;
}

/* Whether all are finite or, as indices, in range. Doubles must leave room for their squares. */
static bool are_sound(const void *values, int type, npy_intp count, npy_intp vertices) {
    if (type == NPY_INT32) return ts_are_below(values, count, vertices);
    uint32_t carries = 0; /* an exponent of all ones carries into the top bit */
    npy_intp floats = type == NPY_FLOAT32 ? count : 0;
    _Pragma("GCC unroll 4") for (npy_intp i = 0; i < floats; i++) {
        carries |= (((const uint32_t *)values)[i] & 0x7f800000) + 0x00800000;
    }
    for (npy_intp i = 0; type == NPY_FLOAT64 && i < count; i++) {
        if (!(fabs(((const double *)values)[i]) < 1e100)) return false;
    }
    return !(carries >> 31);
}

static void refuse_row(int role, PyArrayObject *given, PyArrayObject *copy, npy_intp row,
                       npy_intp vertices) {
    while (are_sound(PyArray_GETPTR1(copy, row), PyArray_TYPE(copy), roles[role].width, vertices)) {
        row++;
    }
    const char *text = role == FACES ? "{0}[{1}] is {2}: an index is out of range for {3} vertices"
                                     : "{0} must be finite, but {0}[{1}] is {2}";
    PyObject *values = PySequence_GetItem((PyObject *)given, row);
    PyObject *list = values ? PyArray_ToList((PyArrayObject *)values) : NULL;
    ts_refuse(PyExc_ValueError, text, "(snNn)", roles[role].name, row, list, vertices);
    Py_XDECREF(values);
}

static PyArrayObject *checked_copy(int role, PyArrayObject *given, int type, npy_intp vertices) {
    npy_intp rows = PyArray_DIM(given, 0), width = roles[role].width;
    PyArrayObject *source = ts_rows_of((PyObject *)given, rows, 1, width);
    PyArrayObject *copy = source ? ts_new_rows(rows, width, type) : NULL;
    for (npy_intp first = 0; copy && first < rows; first += TS_ROW_BLOCK) {
        npy_intp count = ts_block_rows(first, rows);
        void *block = PyArray_GETPTR1(copy, first);
        ts_read_rows(source, first, count, type, width, block);
        if (PyArray_DIM(source, 1) < width) make_opaque(block, type, count);
        if (!are_sound(block, type, count * width, vertices)) {
            refuse_row(role, given, copy, first, vertices);
            Py_CLEAR(copy);
        }
    }
    Py_XDECREF((PyObject *)source);
    return copy;
}

/* Whether it is laid out as it would be kept, and is at least a quarter of the memory that it keeps
 * alive, which may be a whole file. */
static bool can_stay(int role, PyArrayObject *array, int type) {
    bool alike =
        PyArray_TYPE(array) == type || (role == FACES && PyArray_TYPE(array) == NPY_UINT32);
    if (!alike || !PyArray_ISCARRAY_RO(array) || PyArray_DIM(array, 1) != roles[role].width) {
        return false;
    }
    PyObject *owner = (PyObject *)array;
    while (PyArray_Check(owner) && PyArray_BASE((PyArrayObject *)owner)) {
        owner = PyArray_BASE((PyArrayObject *)owner);
    }
    if (owner == (PyObject *)array) return true;
    if (PyBytes_Check(owner)) return PyBytes_Size(owner) / 4 <= PyArray_NBYTES(array);
    return PyArray_Check(owner) &&
           PyArray_NBYTES((PyArrayObject *)owner) / 4 <= PyArray_NBYTES(array);
}

static PyArrayObject *checked_in_place(int role, PyArrayObject *given, int type,
                                       npy_intp vertices) {
    PyArrayObject *kept =
        (PyArrayObject *)(PyArray_TYPE(given) == type
                              ? Py_NewRef((PyObject *)given)
                              : PyArray_View(given, PyArray_DescrFromType(type), NULL));
    if (kept &&
        !are_sound(PyArray_DATA(kept), type, PyArray_DIM(kept, 0) * roles[role].width, vertices)) {
        refuse_row(role, given, kept, 0, vertices);
        Py_CLEAR(kept);
    }
    return kept;
}

static PyArrayObject *frozen(int role, PyArrayObject *given, bool copy, npy_intp vertices) {
    int type = check_shape(role, given, vertices) ? kept_type(role, given) : NPY_NOTYPE;
    if (type == NPY_NOTYPE) return NULL;
    PyArrayObject *kept = !copy && can_stay(role, given, type)
                              ? checked_in_place(role, given, type, vertices)
                              : checked_copy(role, given, type, vertices);
    if (kept) PyArray_CLEARFLAGS(kept, NPY_ARRAY_WRITEABLE);
    return kept;
}

/* `value` as an array, in which an empty list has become no rows. */
static PyArrayObject *to_array(int role, PyObject *value, PyObject *convert) {
    bool real = convert == Py_None ||
                (PyArray_CheckExact(value) && strchr("biuf", ts_kind_of((PyArrayObject *)value)));
    PyObject *object =
        real ? Py_NewRef(value) : PyObject_CallFunction(convert, "sO", roles[role].name, value);
    PyArrayObject *array = (PyArrayObject *)object;
    if (object && !PyArray_Check(object)) {
        array = ts_refuse(PyExc_TypeError, "expected an array", "()");
    } else if (object && PyArray_NDIM(array) == 1 && !PyArray_DIM(array, 0)) {
        array = ts_new_rows(0, roles[role].least, PyArray_TYPE(array));
    } else {
        return array;
    }
    Py_DECREF(object);
    return array;
}

/* A role's name as a key, which lasts as long as the module. */
static PyObject *key_of(int role) {
    static PyObject *keys[ROLES];
    if (!keys[role]) keys[role] = PyUnicode_InternFromString(roles[role].name);
    return keys[role];
}

/* Puts the array into `kept`. Returns its number of rows, or -1 with an exception set. */
static npy_intp keep(int role, PyObject *value, PyObject *convert, npy_intp vertices,
                     PyObject *kept) {
    PyArrayObject *given = to_array(role, value, convert);
    PyArrayObject *array = given ? frozen(role, given, convert != Py_None, vertices) : NULL;
    bool done = array && !PyDict_SetItem(kept, key_of(role), (PyObject *)array);
    npy_intp rows = done ? PyArray_DIM(array, 0) : -1;
    Py_XDECREF((PyObject *)given);
    Py_XDECREF((PyObject *)array);
    return rows;
}

PyObject *ts_py_mesh_arrays(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *faces, *arrays, *convert = Py_None;
    if (!PyArg_UnpackTuple(args, "mesh_arrays", 2, 3, &faces, &arrays, &convert)) return NULL;
    Py_ssize_t left = PyDict_Size(arrays);
    PyObject *kept = left < 0 ? NULL : PyDict_New();
    npy_intp vertices = 0;
    for (int role = 0; kept && role < ROLES && (left || !is_per_vertex(role)); role++) {
        npy_intp rows = key_of(role) ? 0 : -1;
        PyObject *value = role == FACES || rows ? NULL : PyDict_GetItem(arrays, key_of(role));
        left -= value != NULL;
        value = role == FACES ? faces : value ? value : Py_None;
        if (!rows && (value != Py_None || !is_per_vertex(role))) {
            rows = keep(role, value, convert, vertices, kept);
        }
        if (role == VERTICES) vertices = rows;
        if (rows < 0) Py_CLEAR(kept);
    }
    return kept;
}
