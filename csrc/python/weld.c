/* Makes one vertex of the corners whose indices are all equal: see toonshade/io/polygons.py. */
#include "python/binding.h"

enum { MOST_COLUMNS = 8 };

typedef struct {
    const int32_t *columns[MOST_COLUMNS];
    size_t width, count;
} corner_table;

static bool same(const corner_table *table, size_t a, size_t b) {
    bool equal = true;
    for (size_t k = 0; k < table->width; k++) equal &= table->columns[k][a] == table->columns[k][b];
    return equal;
}

static uint64_t hash_of(const corner_table *table, size_t corner, uint64_t hash) {
    for (size_t k = 0; k < table->width; k++) {
        hash = (hash ^ (uint32_t)table->columns[k][corner]) * 0x9E3779B97F4A7C15U;
        hash ^= hash >> 32;
    }
    return hash;
}

/* Each position keeps its number, for the corners that equal its last. The others get -1, and are
 * counted. */
static size_t mark_seams(const corner_table *table, int32_t *examples, int32_t *vertices) {
    const int32_t *first = table->columns[0];
    size_t count = table->count, seams = 0;
    for (size_t i = 0; i < count; i++) examples[vertices[i] = first[i]] = (int32_t)i;
    for (size_t k = 1; k < table->width; k++) {
        const int32_t *column = table->columns[k];
        for (size_t i = 0; i < count; i++) {
            if (column[i] != column[examples[first[i]]]) vertices[i] = -1;
        }
    }
    for (size_t i = 0; i < count; i++) seams += vertices[i] < 0;
    return seams;
}

/* Numbers the marked corners from `total` on. Returns the new total, or 0 without memory. The
 * seed keeps a file from choosing its collisions, and does not change the result. */
static size_t number_seams(const corner_table *table, size_t seams, size_t total, uint64_t seed,
                           int32_t *examples, int32_t *vertices) {
    size_t size = 1;
    while (size < 2 * seams) size *= 2;
    int32_t *slots = PyMem_Calloc(size, sizeof *slots);
    if (!slots) return 0;
    for (size_t i = 0; seams && i < table->count; i++) {
        if (vertices[i] >= 0) continue;
        size_t at = hash_of(table, i, seed) & (size - 1);
        while (slots[at] && !same(table, i, (size_t)examples[slots[at]]))
            at = (at + 1) & (size - 1);
        if (!slots[at]) examples[slots[at] = (int32_t)total++] = (int32_t)i;
        vertices[i] = slots[at];
    }
    PyMem_Free(slots);
    return total;
}

/* Returns the number of positions, or 0 with an exception set. */
static size_t parse_table(PyObject *columns, corner_table *table) {
    for (size_t k = 0; k < table->width && k < MOST_COLUMNS; k++) {
        PyObject *column = PyTuple_GetItem(columns, (Py_ssize_t)k);
        table->columns[k] = ts_array_data(column, NPY_INT32, table->count);
        if (!table->columns[k]) return 0;
        if (!k) table->count = (size_t)PyArray_SIZE((PyArrayObject *)column);
    }
    uint32_t top = 0; /* a negative index is a huge one */
    for (size_t i = 0; i < table->count; i++) {
        top = (uint32_t)table->columns[0][i] > top ? (uint32_t)table->columns[0][i] : top;
    }
    if (table->count && table->width <= MOST_COLUMNS && top + (uint64_t)table->count < INT32_MAX) {
        return (size_t)top + 1;
    }
    PyErr_SetString(PyExc_ValueError, "there are no corners, or too many, or an index is negative");
    return 0;
}

PyObject *ts_py_weld(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *columns;
    unsigned long long seed;
    if (!PyArg_ParseTuple(args, "O!K", &PyTuple_Type, &columns, &seed)) return NULL;
    corner_table table = {.width = (size_t)PyTuple_Size(columns)};
    size_t total = parse_table(columns, &table);
    npy_intp count = (npy_intp)table.count, room = count + (npy_intp)total;
    PyObject *examples = total ? PyArray_EMPTY(1, &room, NPY_INT32, 0) : NULL;
    PyObject *vertices = examples ? PyArray_EMPTY(1, &count, NPY_INT32, 0) : NULL;
    if (vertices) {
        int32_t *corner_of = PyArray_DATA((PyArrayObject *)examples);
        int32_t *vertex_of = PyArray_DATA((PyArrayObject *)vertices);
        memset(corner_of, 0, total * sizeof *corner_of);
        size_t seams = mark_seams(&table, corner_of, vertex_of);
        total = number_seams(&table, seams, total, seed, corner_of, vertex_of);
        if (!total) PyErr_NoMemory();
    }
    PyObject *used = vertices && total ? PySequence_GetSlice(examples, 0, (Py_ssize_t)total) : NULL;
    Py_XDECREF(examples);
    return Py_BuildValue("NN", used, vertices);
}
