/* Normals where the parts of a model meet: see toonshade/io/polygons.py. */
#include "python/rows.h"

/* What is known of one position, which several vertices may share. */
typedef struct {
    double normal[3];
    int32_t group;
    bool seen, border, sharp;
} place;

typedef struct {
    PyArrayObject *points;
    const int32_t (*faces)[3], *groups, *place_of;
    npy_intp face_count;
    place *places;
} model;

static place *place_at(const model *m, npy_intp face, int corner) {
    return &m->places[m->place_of[m->faces[face][corner]]];
}

static bool find_borders(const model *m) {
    bool found = false;
    for (npy_intp face = 0; face < m->face_count; face++) {
        for (int corner = 0; corner < 3; corner++) {
            place *p = place_at(m, face, corner);
            p->border |= p->seen && p->group != m->groups[face];
            p->group = m->groups[face];
            p->seen = true;
            found |= p->border;
        }
    }
    return found;
}

/* The unit normal of a face that has an area and touches a border. */
static bool border_facing(const model *m, npy_intp face, double normal[3]) {
    double sides[3][3];
    if (!place_at(m, face, 0)->border && !place_at(m, face, 1)->border &&
        !place_at(m, face, 2)->border)
        return false;
    for (int corner = 0; corner < 3; corner++) {
        ts_read_rows(m->points, m->faces[face][corner], 1, NPY_FLOAT64, 3, sides[corner]);
        for (int k = 0; corner && k < 3; k++) sides[corner][k] -= sides[0][k];
    }
    ts_cross(sides[1], sides[2], normal);
    return ts_make_unit(normal);
}

static void find_normals(const model *m, npy_intp count, double least_cosine) {
    double facing[3];
    for (npy_intp face = 0; face < m->face_count; face++) {
        if (!border_facing(m, face, facing)) continue;
        for (int i = 0; i < 9; i++) place_at(m, face, i / 3)->normal[i % 3] += facing[i % 3];
    }
    for (npy_intp i = 0; i < count; i++) {
        if (m->places[i].border) ts_make_unit(m->places[i].normal);
    }
    for (npy_intp face = 0; face < m->face_count; face++) {
        if (!border_facing(m, face, facing)) continue;
        for (int corner = 0; corner < 3; corner++) {
            place *p = place_at(m, face, corner);
            p->sharp |= ts_dot(p->normal, facing) < least_cosine;
        }
    }
}

static PyObject *border_normals(model *m, double least_cosine) {
    npy_intp count = PyArray_DIM(m->points, 0);
    if (!ts_are_below(*m->faces, 3 * m->face_count, count) ||
        !ts_are_below(m->place_of, count, count)) {
        return PyErr_Format(PyExc_IndexError, "a vertex is out of range");
    }
    m->places = PyMem_Calloc((size_t)count, sizeof(place));
    if (!m->places) return PyErr_NoMemory();
    bool meet = find_borders(m);
    PyArrayObject *normals = meet ? ts_new_rows(count, 3, NPY_FLOAT32) : NULL;
    if (normals) find_normals(m, count, least_cosine);
    for (npy_intp i = 0; normals && i < count; i++) {
        const place *p = &m->places[m->place_of[i]];
        float *normal = PyArray_GETPTR1(normals, i);
        for (int k = 0; k < 3; k++) normal[k] = p->border && !p->sharp ? (float)p->normal[k] : 0;
    }
    PyMem_Free(m->places);
    return meet ? (PyObject *)normals : Py_NewRef(Py_None);
}

PyObject *ts_py_border_normals(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *points, *faces, *groups, *places;
    double least_cosine;
    model m;
    if (!PyArg_ParseTuple(args, "OOOOd", &points, &faces, &groups, &places, &least_cosine))
        return NULL;
    m.groups = ts_array_data(groups, NPY_INT32, 0);
    if (!m.groups) return NULL;
    m.face_count = PyArray_SIZE((PyArrayObject *)groups);
    m.faces = ts_array_data(faces, NPY_INT32, 3 * (size_t)m.face_count);
    m.points = m.faces ? ts_rows_of(points, -1, 3, 3) : NULL;
    if (!m.points) return NULL;
    m.place_of = ts_array_data(places, NPY_INT32, (size_t)PyArray_DIM(m.points, 0));
    PyObject *result = m.place_of ? border_normals(&m, least_cosine) : NULL;
    Py_DECREF(m.points);
    return result;
}
