/* Moves each vertex by its own blend of the matrices of a skin's joints. */
#include "python/rows.h"

#include <math.h>

enum { BLOCK = 64, MOST_JOINTS = 4 }; /* vertices at a time, and the joints of each in one set */
enum { VERTICES, NORMALS, TANGENTS, MIRRORED, RESULTS };

typedef struct {
    double cells[12], weight; /* three rows of four */
} blend;

typedef struct {
    const double *joints;
    npy_intp joint_count, vertex_count;
    Py_ssize_t set_count;
    PyArrayObject **sets; /* the indices and then the weights of each */
    PyArrayObject *given[MIRRORED], *results[RESULTS];
} skin_job;

static bool add_set(const skin_job *job, PyArrayObject *const set[2], npy_intp first,
                    npy_intp count, blend *blends) {
    double indices[BLOCK][MOST_JOINTS], weights[BLOCK][MOST_JOINTS] = {0};
    ts_read_rows(set[0], first, count, NPY_FLOAT64, MOST_JOINTS, indices);
    ts_read_rows(set[1], first, count, NPY_FLOAT64, MOST_JOINTS, weights);
    for (npy_intp i = 0; i < count; i++) {
        blend sum = blends[i];
        for (size_t at = 0; at < MOST_JOINTS; at++) {
            if (weights[i][at] == 0) continue; /* and then the index may be anything */
            if (!(indices[i][at] >= 0 && indices[i][at] < (double)job->joint_count)) {
                return ts_refuse(PyExc_ValueError,
                                 "a vertex uses joint {:.0f}, but the skin has {}", "(dn)",
                                 indices[i][at], job->joint_count);
            }
            const double *joint = job->joints + 16 * (npy_intp)indices[i][at];
            _Pragma("GCC unroll 12") for (int k = 0; k < 12; k++) {
                sum.cells[k] += joint[k] * weights[i][at];
            }
            sum.weight += weights[i][at];
        }
        blends[i] = sum;
    }
    return true;
}

/* Makes the weights add up to 1. A vertex without any follows the first joint. */
static void finish(blend *sum, const double *first_joint) {
    double share = 1 / sum->weight;
    for (size_t k = 0; k < 12; k++) sum->cells[k] *= share;
    if (sum->weight == 0) memcpy(sum->cells, first_joint, sizeof sum->cells);
}

/* Normals go through the cofactors, which are the inverse transpose times the determinant. */
static void move_vertex(const skin_job *job, npy_intp index, const double matrix[12],
                        const double *const given[MIRRORED]) {
    double cofactors[3][3], normal[3];
    ts_cross(matrix + 4, matrix + 8, cofactors[0]);
    ts_cross(matrix + 8, matrix, cofactors[1]);
    ts_cross(matrix, matrix + 4, cofactors[2]);
    double sign = ts_dot(matrix, cofactors[0]) < 0 ? -1 : 1;
    *(npy_bool *)PyArray_GETPTR1(job->results[MIRRORED], index) = sign < 0;
    if (job->given[VERTICES]) {
        double *to = PyArray_GETPTR1(job->results[VERTICES], index);
        for (size_t k = 0; k < 3; k++) {
            to[k] = ts_dot(matrix + 4 * k, given[VERTICES]) + matrix[4 * k + 3];
        }
    }
    if (job->given[NORMALS]) {
        float *to = PyArray_GETPTR1(job->results[NORMALS], index);
        for (size_t k = 0; k < 3; k++) normal[k] = ts_dot(cofactors[k], given[NORMALS]);
        double scale = sign / sqrt(ts_dot(normal, normal));
        for (size_t k = 0; k < 3; k++) to[k] = (float)(normal[k] * scale);
    }
    if (job->given[TANGENTS]) {
        float *to = PyArray_GETPTR1(job->results[TANGENTS], index);
        for (size_t k = 0; k < 3; k++) to[k] = (float)ts_dot(matrix + 4 * k, given[TANGENTS]);
        to[3] = (float)(given[TANGENTS][3] * sign);
    }
}

static bool move_block(const skin_job *job, npy_intp first, npy_intp count) {
    blend blends[BLOCK] = {0};
    double vertices[BLOCK][3], normals[BLOCK][3], tangents[BLOCK][4];
    void *blocks[] = {vertices, normals, tangents};
    for (Py_ssize_t k = 0; k < job->set_count; k++) {
        if (!add_set(job, job->sets + 2 * k, first, count, blends)) return false;
    }
    for (size_t k = 0; k < MIRRORED; k++) {
        PyArrayObject *array = job->given[k];
        if (array) ts_read_rows(array, first, count, NPY_FLOAT64, PyArray_DIM(array, 1), blocks[k]);
    }
    for (npy_intp i = 0; i < count; i++) {
        finish(blends + i, job->joints);
        const double *given[] = {vertices[i], normals[i], tangents[i]};
        move_vertex(job, first + i, blends[i].cells, given);
    }
    return true;
}

static bool parse_sets(skin_job *job, PyObject *sets) {
    for (Py_ssize_t k = 0; k < job->set_count; k++) {
        PyObject *indices, *weights;
        PyArrayObject **set = job->sets + 2 * k;
        if (!PyArg_ParseTuple(PyTuple_GetItem(sets, k), "OO", &indices, &weights)) return false;
        set[0] = ts_rows_of(indices, k ? job->vertex_count : -1, 1, MOST_JOINTS);
        if (!set[0]) return false;
        job->vertex_count = PyArray_DIM(set[0], 0);
        npy_intp width = PyArray_DIM(set[0], 1);
        if (!(set[1] = ts_rows_of(weights, job->vertex_count, width, width))) return false;
    }
    return true;
}

static bool parse_vectors(skin_job *job, PyObject *const vectors[MIRRORED]) {
    for (size_t k = 0; k < MIRRORED; k++) {
        if (vectors[k] == Py_None) continue;
        npy_intp width = k == TANGENTS ? 4 : 3;
        int type = k == VERTICES ? NPY_FLOAT64 : NPY_FLOAT32;
        job->given[k] = ts_rows_of(vectors[k], job->vertex_count, width, width);
        job->results[k] = job->given[k] ? ts_new_rows(job->vertex_count, width, type) : NULL;
        if (!job->results[k]) return false;
    }
    return (job->results[MIRRORED] = ts_new_rows(job->vertex_count, 0, NPY_BOOL));
}

static PyObject *run(skin_job *job, PyObject *sets, PyObject *const vectors[MIRRORED]) {
    if (!parse_sets(job, sets) || !parse_vectors(job, vectors)) return NULL;
    for (npy_intp first = 0; first < job->vertex_count; first += BLOCK) {
        if (!move_block(job, first, Py_MIN(BLOCK, job->vertex_count - first))) return NULL;
    }
    PyObject *items[RESULTS];
    for (size_t k = 0; k < RESULTS; k++) {
        items[k] = job->results[k] ? (PyObject *)job->results[k] : Py_None;
    }
    return PyTuple_Pack(RESULTS, items[0], items[1], items[2], items[3]);
}

PyObject *ts_py_skinned(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *joints, *sets, *vectors[MIRRORED];
    if (!PyArg_ParseTuple(args, "OO!OOO", &joints, &PyTuple_Type, &sets, vectors, vectors + 1,
                          vectors + 2)) {
        return NULL;
    }
    skin_job job = {.joints = ts_array_data(joints, NPY_FLOAT64, 16),
                    .set_count = PyTuple_Size(sets)};
    if (!job.joints) return NULL;
    job.joint_count = PyArray_SIZE((PyArrayObject *)joints) / 16;
    job.sets = (PyArrayObject **)PyMem_Calloc((size_t)job.set_count, 2 * sizeof(PyArrayObject *));
    if (!job.sets) return PyErr_NoMemory();
    PyObject *result = run(&job, sets, vectors);
    for (Py_ssize_t k = 0; k < 2 * job.set_count; k++) Py_XDECREF((PyObject *)job.sets[k]);
    for (size_t k = 0; k < MIRRORED; k++) Py_XDECREF((PyObject *)job.given[k]);
    for (size_t k = 0; k < RESULTS; k++) Py_XDECREF((PyObject *)job.results[k]);
    PyMem_Free((void *)job.sets);
    return result;
}
