/* The matrices of a model's nodes, which are row-major 4 x 4 doubles. */
#include "python/binding.h"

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
    npy_intp shape[] = {PyArray_SIZE((PyArrayObject *)rows) / 10, 4, 4};
    PyObject *result = PyArray_ZEROS(3, shape, NPY_FLOAT64, 0);
    for (npy_intp i = 0; result && i < shape[0]; i++) {
        fill_matrix(given + 10 * i, (double *)PyArray_DATA((PyArrayObject *)result) + 16 * i);
    }
    return result;
}

static void put_inside(const double outer[16], double inner[16]) {
    double product[16];
    for (size_t cell = 0; cell < 16; cell++) {
        const double *row = outer + cell / 4 * 4, *column = inner + cell % 4;
        product[cell] =
            row[0] * column[0] + row[1] * column[4] + row[2] * column[8] + row[3] * column[12];
    }
    memcpy(inner, product, sizeof product);
}

PyObject *ts_py_nest_matrices(PyObject *Py_UNUSED(module), PyObject *args) {
    PyArrayObject *array, *pairs;
    if (!PyArg_ParseTuple(args, "O!O!", &PyArray_Type, &array, &PyArray_Type, &pairs)) return NULL;
    double *matrices = ts_array_data((PyObject *)array, NPY_FLOAT64, 0);
    const uint64_t *links = matrices ? ts_array_data((PyObject *)pairs, NPY_UINT64, 0) : NULL;
    if (!links || PyArray_FailUnlessWriteable(array, "matrices") < 0) return NULL;
    uint64_t count = (uint64_t)PyArray_SIZE(array) / 16;
    for (npy_intp i = 0; i + 1 < PyArray_SIZE(pairs); i += 2) {
        if (links[i] >= count || links[i + 1] >= count) {
            return PyErr_Format(PyExc_IndexError, "a link names no matrix");
        }
        put_inside(matrices + 16 * links[i], matrices + 16 * links[i + 1]);
    }
    Py_RETURN_NONE;
}
