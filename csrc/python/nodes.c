/* The matrices of a model's nodes, which are row-major 4 x 4 doubles. */
#include "python/rows.h"

#include <math.h>

static double *cells_of(PyObject *matrices) { return PyArray_DATA((PyArrayObject *)matrices); }

static PyObject *new_matrices(npy_intp count) {
    npy_intp shape[] = {count, 4, 4};
    return PyArray_ZEROS(3, shape, NPY_FLOAT64, 0);
}

/* `given` is a translation, a quaternion (x, y, z, w) of any length, and a scale. */
static void fill_matrix(const double given[10], double matrix[16]) {
    double x = given[3], y = given[4], z = given[5], w = given[6];
    double square = x * x + y * y + z * z + w * w, two = 2 / (square == 0 ? 1 : square);
    double turn[3][3] = {
        {1 - two * (y * y + z * z), two * (x * y - z * w), two * (x * z + y * w)},
        {two * (x * y + z * w), 1 - two * (x * x + z * z), two * (y * z - x * w)},
        {two * (x * z - y * w), two * (y * z + x * w), 1 - two * (x * x + y * y)},
    };
    for (size_t row = 0; row < 3; row++) {
        for (size_t k = 0; k < 3; k++) matrix[4 * row + k] = turn[row][k] * given[7 + k];
        matrix[4 * row + 3] = given[row];
    }
    matrix[15] = 1;
}

PyObject *ts_py_node_matrices(PyObject *Py_UNUSED(module), PyObject *rows) {
    const double *given = ts_array_data(rows, NPY_FLOAT64, 0);
    if (!given) return NULL;
    npy_intp count = PyArray_SIZE((PyArrayObject *)rows) / 10;
    PyObject *result = new_matrices(count);
    for (npy_intp i = 0; result && i < count; i++) {
        fill_matrix(given + 10 * i, cells_of(result) + 16 * i);
    }
    return result;
}

/* `product` may be either factor. */
static void multiply(const double outer[16], const double inner[16], double product[16]) {
    double cells[16];
    for (size_t row = 0; row < 16; row += 4) {
        for (size_t k = 0; k < 4; k++) {
            cells[row + k] = outer[row] * inner[k] + outer[row + 1] * inner[4 + k] +
                             outer[row + 2] * inner[8 + k] + outer[row + 3] * inner[12 + k];
        }
    }
    memcpy(product, cells, sizeof cells);
}

PyObject *ts_py_multiply_matrices(PyObject *Py_UNUSED(module), PyObject *args) {
    PyArrayObject *a, *b;
    if (!PyArg_ParseTuple(args, "O!O!", &PyArray_Type, &a, &PyArray_Type, &b)) return NULL;
    npy_intp steps[] = {PyArray_NDIM(a) > 2, PyArray_NDIM(b) > 2};
    if (steps[0] && steps[1] && !PyArray_SAMESHAPE(a, b)) {
        return PyErr_Format(PyExc_ValueError, "two stacks of matrices differ in size");
    }
    PyArrayObject *stack = steps[0] ? a : b;
    npy_intp size = PyArray_SIZE(stack);
    const double *outer = ts_array_data((PyObject *)a, NPY_FLOAT64, steps[0] ? size : 16);
    const double *inner = ts_array_data((PyObject *)b, NPY_FLOAT64, steps[1] ? size : 16);
    PyObject *result = outer && inner ? PyArray_NewLikeArray(stack, NPY_CORDER, NULL, 0) : NULL;
    for (npy_intp at = 0; result && at + 16 <= size; at += 16) {
        multiply(outer + at * steps[0], inner + at * steps[1], cells_of(result) + at);
    }
    return result;
}

PyObject *ts_py_freeze_matrices(PyObject *Py_UNUSED(module), PyObject *matrices) {
    Py_ssize_t count = PyTuple_Size(matrices);
    for (Py_ssize_t i = 0; i < count; i++) {
        PyObject *matrix = PyTuple_GetItem(matrices, i);
        const double *cells = ts_array_data(matrix, NPY_FLOAT64, 16);
        if (!cells) return NULL;
        for (size_t k = 0; k < 16; k++) {
            if (!(fabs(cells[k]) < 1e100)) return PyLong_FromSsize_t(i);
        }
        PyArray_CLEARFLAGS((PyArrayObject *)matrix, NPY_ARRAY_WRITEABLE);
    }
    return count < 0 ? NULL : Py_NewRef(Py_None);
}

enum { TRANSLATION, ROTATION, SCALE, MATRIX, CHILDREN, FIELDS };

/* The nodes of a glTF file. `order` lists those whose matrix is known, parents first. */
typedef struct {
    PyObject *nodes, *names;
    Py_ssize_t count, reached, *parents, *order;
    double *matrices;
} node_forest;

static PyObject *field_of(const node_forest *forest, Py_ssize_t index, int field) {
    PyObject *node = PyList_GetItem(forest->nodes, index);
    return node ? PyObject_GetAttr(node, PyTuple_GetItem(forest->names, field)) : NULL;
}

/* Returns how many numbers it read, which is 0 for None, or -1 with an exception set. */
static Py_ssize_t read_field(const node_forest *forest, Py_ssize_t index, int field,
                             Py_ssize_t count, double *numbers) {
    PyObject *given = field_of(forest, index, field);
    if (!given) return -1;
    if (given == Py_None) {
        count = 0;
    } else if (!PyTuple_Check(given) || PyTuple_Size(given) != count) {
        PyErr_Format(PyExc_ValueError, "nodes[%zd]: its %U is not %zd numbers", index,
                     PyTuple_GetItem(forest->names, field), count);
        count = -1;
    }
    for (Py_ssize_t k = 0; k < count; k++) {
        PyObject *item = PyTuple_GetItem(given, k);
        numbers[k] = item == Py_None ? NAN : PyFloat_AsDouble(item);
        if (numbers[k] == -1 && PyErr_Occurred()) count = -1;
    }
    Py_DECREF(given);
    return count;
}

static bool read_matrix(const node_forest *forest, Py_ssize_t index) {
    double parts[10] = {[6] = 1, 1, 1, 1}, columns[16], *matrix = forest->matrices + 16 * index;
    if (read_field(forest, index, TRANSLATION, 3, parts) < 0 ||
        read_field(forest, index, ROTATION, 4, parts + 3) < 0 ||
        read_field(forest, index, SCALE, 3, parts + 7) < 0) {
        return false;
    }
    fill_matrix(parts, matrix);
    Py_ssize_t count = read_field(forest, index, MATRIX, 16, columns);
    for (size_t k = 0; count == 16 && k < 12; k++) matrix[k] = columns[k % 4 * 4 + k / 4];
    return count >= 0;
}

/* An item of a tuple as the number of one of `count` nodes, or -1 with an exception set. */
static Py_ssize_t node_number(PyObject *numbers, Py_ssize_t at, Py_ssize_t count) {
    PyObject *item = PyTuple_GetItem(numbers, at);
    Py_ssize_t index = PyNumber_AsSsize_t(item, NULL);
    if (index >= 0 && index < count) return index;
    if (!PyErr_Occurred()) {
        PyErr_Format(PyExc_ValueError, "there is no nodes[%.80R]: the file has %zd", item, count);
    }
    return -1;
}

/* Calls `visit` for each child. Both return false with an exception set. */
static bool each_child(node_forest *forest, Py_ssize_t parent,
                       bool visit(node_forest *, Py_ssize_t parent, Py_ssize_t child)) {
    PyObject *children = field_of(forest, parent, CHILDREN);
    Py_ssize_t count = !children ? -1 : children == Py_None ? 0 : PyTuple_Size(children);
    for (Py_ssize_t k = 0; k < count; k++) {
        Py_ssize_t child = node_number(children, k, forest->count);
        if (child < 0 || !visit(forest, parent, child)) count = -1;
    }
    Py_XDECREF(children);
    return count >= 0;
}

static bool adopt(node_forest *forest, Py_ssize_t parent, Py_ssize_t child) {
    if (forest->parents[child] >= 0) {
        return PyErr_Format(PyExc_ValueError,
                            "nodes[%zd] has two parents: the nodes form a cycle, or no tree",
                            child);
    }
    forest->parents[child] = parent;
    return true;
}

static bool place(node_forest *forest, Py_ssize_t parent, Py_ssize_t child) {
    if (forest->parents[child] != parent) return PyErr_Format(PyExc_ValueError, "a node changed");
    double *matrix = forest->matrices + 16 * child;
    multiply(forest->matrices + 16 * parent, matrix, matrix);
    forest->parents[child] = -1;
    forest->order[forest->reached++] = child;
    return true;
}

/* What was not reached has a parent that was not reached, so its ancestors come round again. */
static void *refuse_cycle(const node_forest *forest) {
    Py_ssize_t index = forest->count - 1;
    while (forest->parents[index] < 0) index--;
    for (Py_ssize_t parent; (parent = forest->parents[index]) >= 0; index = parent) {
        forest->parents[index] = -1;
    }
    return PyErr_Format(PyExc_ValueError, "nodes[%zd] is its own ancestor: the nodes form a cycle",
                        index);
}

/* Fills in the matrices, and returns a list of the roots. */
static PyObject *grow(node_forest *forest) {
    for (Py_ssize_t i = 0; i < forest->count; i++) forest->parents[i] = -1;
    for (Py_ssize_t i = 0; i < forest->count; i++) {
        if (!read_matrix(forest, i) || !each_child(forest, i, adopt)) return NULL;
    }
    for (Py_ssize_t i = 0; i < forest->count; i++) {
        if (forest->parents[i] < 0) forest->order[forest->reached++] = i;
    }
    Py_ssize_t root_count = forest->reached;
    for (Py_ssize_t i = 0; i < forest->reached; i++) {
        if (!each_child(forest, forest->order[i], place)) return NULL;
    }
    PyObject *roots =
        forest->reached < forest->count ? refuse_cycle(forest) : PyList_New(root_count);
    for (Py_ssize_t i = 0; roots && i < root_count; i++) {
        PyObject *root = PyLong_FromSsize_t(forest->order[i]);
        if (!root || PyList_SetItem(roots, i, root) < 0) Py_CLEAR(roots);
    }
    return roots;
}

PyObject *ts_py_world_matrices(PyObject *Py_UNUSED(module), PyObject *args) {
    node_forest forest = {0};
    if (!PyArg_ParseTuple(args, "O!O!", &PyList_Type, &forest.nodes, &PyTuple_Type,
                          &forest.names) ||
        !PyTuple_GetItem(forest.names, FIELDS - 1)) {
        return NULL;
    }
    forest.count = PyList_Size(forest.nodes);
    forest.parents = PyMem_Calloc((size_t)forest.count, 2 * sizeof(Py_ssize_t));
    if (!forest.parents) return PyErr_NoMemory();
    PyObject *matrices = new_matrices(forest.count), *roots = NULL;
    if (matrices) {
        forest.order = forest.parents + forest.count;
        forest.matrices = cells_of(matrices);
        roots = grow(&forest);
    }
    PyMem_Free(forest.parents);
    return Py_BuildValue("NN", matrices, roots);
}

/* Whether joints differ by no more than rounding, of a model that extends to `reach`. */
static bool are_alike(const double *joints, Py_ssize_t count, double reach) {
    double scale = 0;
    for (size_t k = 0; k < 12; k++) scale = k % 4 < 3 ? fmax(scale, fabs(joints[k])) : scale;
    for (Py_ssize_t at = 0; at < 16 * count; at += 16) {
        for (Py_ssize_t k = 0; k < 12; k++) {
            double allowed = 1e-4 * (k % 4 < 3 ? scale : reach);
            if (!(fabs(joints[at + k] - joints[k]) <= allowed)) return false;
        }
    }
    return true;
}

static void undo_bind(PyArrayObject *binds, npy_intp row, double joint[16]) {
    double columns[16], bind[16];
    ts_read_rows(binds, row, 1, NPY_FLOAT64, 16, columns);
    for (size_t k = 0; k < 16; k++) bind[k] = columns[k % 4 * 4 + k / 4];
    multiply(joint, bind, joint);
}

PyObject *ts_py_joint_matrices(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *array, *nodes, *given;
    if (!PyArg_ParseTuple(args, "OO!O", &array, &PyTuple_Type, &nodes, &given)) return NULL;
    Py_ssize_t count = PyTuple_Size(nodes);
    if (!count) return PyErr_Format(PyExc_ValueError, "it has no joints");
    const double *worlds = ts_array_data(array, NPY_FLOAT64, 0);
    PyArrayObject *binds = worlds && given != Py_None ? ts_rows_of(given, count, 16, 16) : NULL;
    PyObject *result = PyErr_Occurred() || !worlds ? NULL : new_matrices(count);
    double reach = 0;
    for (Py_ssize_t i = 0; result && i < count; i++) {
        Py_ssize_t node = node_number(nodes, i, PyArray_SIZE((PyArrayObject *)array) / 16);
        if (node < 0) {
            Py_CLEAR(result);
            break;
        }
        double *joint = memcpy(cells_of(result) + 16 * i, worlds + 16 * node, 16 * sizeof *joint);
        for (size_t k = 3; k < 12; k += 4) reach = fabs(joint[k]) > reach ? fabs(joint[k]) : reach;
        if (binds) undo_bind(binds, i, joint);
    }
    Py_XDECREF((PyObject *)binds);
    if (!result || !are_alike(cells_of(result), count, reach)) return result;
    PyObject *first = PySequence_GetSlice(result, 0, 1);
    Py_DECREF(result);
    return first;
}
