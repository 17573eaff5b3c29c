/* The Geometry type, which owns a ts_mesh, and the measuring of placed ones. */
#include "python/binding.h"

static bool optional_rows(PyObject *object, size_t count, const float **rows) {
    *rows = object == Py_None ? NULL : ts_array_data(object, NPY_FLOAT32, count);
    return *rows || object == Py_None;
}

static bool parse_source(PyObject *args, ts_mesh_source *source) {
    PyArrayObject *vertices, *faces;
    PyObject *normals, *uv, *uv2, *colors, *tangents;
    if (!PyArg_ParseTuple(args, "O!O!OOOOOf", &PyArray_Type, &vertices, &PyArray_Type, &faces,
                          &normals, &uv, &uv2, &colors, &tangents, &source->crease_cosine)) {
        return false;
    }
    size_t count = source->vertex_count = (size_t)PyArray_SIZE(vertices) / 3;
    source->triangle_count = (size_t)PyArray_SIZE(faces) / 3;
    source->double_vertices = PyArray_TYPE(vertices) == NPY_FLOAT64;
    source->vertices =
        ts_array_data((PyObject *)vertices, source->double_vertices ? NPY_FLOAT64 : NPY_FLOAT32, 0);
    source->indices = source->vertices ? ts_array_data((PyObject *)faces, NPY_INT32, 0) : NULL;
    return source->indices && optional_rows(normals, 3 * count, &source->normals) &&
           optional_rows(uv, 2 * count, &source->uv) &&
           optional_rows(uv2, 2 * count, &source->uv2) &&
           optional_rows(colors, 4 * count, &source->colors) &&
           optional_rows(tangents, 4 * count, &source->tangents);
}

static PyObject *create(PyTypeObject *type, PyObject *args, PyObject *Py_UNUSED(keywords)) {
    ts_mesh_source source;
    ts_unlocked work;
    PyObject *self = parse_source(args, &source) ? PyType_GenericAlloc(type, 0) : NULL;
    if (!self) return NULL;
    ts_unlocked_begin(&work);
    ts_mesh_status status = ts_mesh_build(&((ts_geometry *)self)->mesh, &source);
    ts_unlocked_end(&work, status == TS_MESH_NO_MEMORY ? TS_NO_MEMORY : TS_OK);
    if (status == TS_MESH_INVALID) {
        PyErr_SetString(
            PyExc_ValueError,
            "a mesh has an index out of range, a vertex that is not finite, or too many of them");
    }
    if (status != TS_MESH_OK) Py_CLEAR(self);
    return self;
}

static void destroy(PyObject *self) {
    PyObject *type = (PyObject *)Py_TYPE(self);
    ts_mesh_free(&((ts_geometry *)self)->mesh);
    PyObject_Free(self);
    Py_DECREF(type);
}

static PyType_Slot slots[] = {
    {Py_tp_new, (void *)create}, {Py_tp_dealloc, (void *)destroy}, {0, NULL}};

PyType_Spec ts_geometry_spec = {"toonshade._toonshade.Geometry", sizeof(ts_geometry), 0,
                                Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE, slots};

ts_mesh **ts_meshes_of(PyObject *geometries) {
    Py_ssize_t count = PyTuple_Size(geometries);
    ts_mesh **meshes = (ts_mesh **)PyMem_Calloc((size_t)count, sizeof(ts_mesh *));
    if (!meshes) PyErr_NoMemory();
    for (Py_ssize_t i = 0; meshes && i < count; i++) {
        PyObject *item = PyTuple_GetItem(geometries, i);
        if ((PyObject *)Py_TYPE(item) != ts_geometry_type) {
            PyMem_Free((void *)meshes);
            PyErr_SetString(PyExc_TypeError, "expected a tuple of Geometry");
            return NULL;
        }
        meshes[i] = &((ts_geometry *)item)->mesh;
    }
    return meshes;
}

PyObject *ts_py_measure(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *geometries, *matrices, *box, *profile;
    if (!PyArg_ParseTuple(args, "O!OOO", &PyTuple_Type, &geometries, &matrices, &box, &profile))
        return NULL;
    size_t count = (size_t)PyTuple_Size(geometries);
    const double *transforms = ts_array_data(matrices, NPY_FLOAT64, 16 * count);
    double *corners = ts_array_data(box, NPY_FLOAT64, 6),
           *rows = ts_array_data(profile, NPY_FLOAT64, 3);
    ts_mesh **meshes = transforms && corners && rows ? ts_meshes_of(geometries) : NULL;
    if (!meshes) return NULL;
    size_t slabs = (size_t)PyArray_SIZE((PyArrayObject *)profile) / 3;
    ts_unlocked work;
    ts_unlocked_begin(&work);
    ts_measure((const ts_mesh *const *)meshes, transforms, count, corners, rows, slabs);
    ts_unlocked_end(&work, TS_OK);
    PyMem_Free((void *)meshes);
    Py_RETURN_NONE;
}
