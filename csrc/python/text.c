/* The lines and numbers of text model files: see toonshade/io/text.py. A bytes object ends with a
 * zero, at which every loop here stops. */
#include "python/binding.h"

#include <math.h>

typedef struct {
    const char *text;
    const int64_t *starts;
    npy_intp count;
    char comment;
} some_lines;

/* Reads the word at `at` into `out`, and returns where it stopped, or `at` for a bad word. */
typedef const char *word_reader(const char *at, void *out, npy_intp word, npy_intp words);

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static bool ends_line(char c, char comment) { return c == '\n' || c == comment || !c; }

static const char *after_spaces(const char *at) {
    while (*at == ' ') at++;
    return at;
}

static const char *after_word(const char *at, char comment) {
    while (*at != ' ' && !ends_line(*at, comment)) at++;
    return at;
}

static void *data_of(PyObject *array) { return PyArray_DATA((PyArrayObject *)array); }

/* Digits appended to `value`, which stops growing once it is past 2^53. */
static const char *read_digits(const char *at, uint64_t *value) {
    uint64_t sum = *value;
    for (; is_digit(*at); at++) sum = sum >> 53 ? sum : sum * 10 + (uint64_t)(*at - '0');
    *value = sum;
    return at;
}

static const char *read_whole(const char *at, int64_t *out) {
    uint64_t value = 0;
    const char *first = at + (*at == '-' || *at == '+'), *end = read_digits(first, &value);
    *out = *at == '-' ? -(int64_t)value : (int64_t)value;
    return end == first ? at : end;
}

/* Where the digits and the power of ten are both exact doubles, one operation rounds correctly
 * (Clinger, 1990). Python reads the rest. */
static const char *read_number(const char *at, void *out, npy_intp word,
                               npy_intp Py_UNUSED(words)) {
    static const double tens[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                  1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                  1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    double *value = (double *)out + word;
    uint64_t digits = 0;
    int64_t power = 0;
    const char *first = at + (*at == '-' || *at == '+'), *point = read_digits(first, &digits);
    const char *end = *point == '.' ? read_digits(point + 1, &digits) : point;
    int64_t decimals = end == point ? 0 : end - point - 1;
    if ((*end == 'e' || *end == 'E') && read_whole(end + 1, &power) != end + 1) {
        end = read_whole(end + 1, &power);
    }
    power -= decimals;
    if ((point > first || decimals) && !(digits >> 53) && power >= -22 && power <= 22) {
        double size = power < 0 ? (double)digits / tens[-power] : (double)digits * tens[power];
        *value = *at == '-' ? -size : size;
        return end;
    }
    char *stop;
    *value = PyOS_string_to_double(at, &stop, NULL);
    PyErr_Clear();
    if (isnan(*value) && *stop == '(') { /* Windows prints -nan(ind) */
        stop += strcspn(stop, ") \n");
        stop += *stop == ')';
    }
    return stop;
}

/* Into four rows: v, vt and vn with 0 for none, and how many fields the corner has. */
static const char *read_corner(const char *at, void *out, npy_intp word, npy_intp words) {
    int64_t fields[3] = {0}, count = 1, extra, *rows = out;
    const char *end = read_whole(at, fields);
    for (; end != at && *end == '/' && (end[1] != '/' || end[2] != '/'); count++) {
        end = read_whole(end + 1, count < 3 ? fields + count : &extra);
    }
    for (npy_intp k = 0; k < 4; k++) rows[k * words + word] = k < 3 ? fields[k] : count;
    return end;
}

static bool parse_lines(PyObject *args, some_lines *lines) {
    PyObject *text;
    PyArrayObject *starts;
    if (!PyArg_ParseTuple(args, "SO!c", &text, &PyArray_Type, &starts, &lines->comment)) {
        return false;
    }
    lines->text = PyBytes_AsString(text);
    lines->count = PyArray_SIZE(starts);
    lines->starts = ts_array_data((PyObject *)starts, NPY_INT64, 0);
    Py_ssize_t size = PyBytes_Size(text);
    for (npy_intp line = 0; lines->starts && line < lines->count; line++) {
        if (lines->starts[line] < 0 || lines->starts[line] > size) {
            PyErr_SetString(PyExc_IndexError, "a line starts outside the text");
            return false;
        }
    }
    return lines->starts;
}

static npy_intp count_words(const some_lines *lines, int64_t *counts) {
    npy_intp total = 0;
    for (npy_intp line = 0; line < lines->count; line++) {
        int64_t count = 0;
        const char *at = lines->text + lines->starts[line];
        for (char last = ' '; !ends_line(*at, lines->comment); last = *at++) {
            count += (last == ' ') & (*at != ' ');
        }
        total += counts[line] = count;
    }
    return total;
}

static inline PyObject *read_words(PyObject *args, word_reader *read, int type, npy_intp rows) {
    some_lines lines;
    PyObject *counts = parse_lines(args, &lines) ? PyArray_EMPTY(1, &lines.count, NPY_INT64, 0) : 0;
    if (!counts) return NULL;
    const int64_t *each = data_of(counts);
    npy_intp shape[] = {rows, count_words(&lines, data_of(counts))}, word = 0;
    PyObject *values = PyArray_EMPTY(2, shape, type, 0);
    for (npy_intp line = 0; values && line < lines.count; line++) {
        const char *at = lines.text + lines.starts[line];
        for (int64_t k = 0; values && k < each[line]; k++) {
            const char *first = after_spaces(at);
            at = read(first, data_of(values), word++, shape[1]);
            if (at == first || at != after_word(at, lines.comment)) {
                PyErr_Format(PyExc_ValueError, "%zd", (Py_ssize_t)(first - lines.text));
                Py_CLEAR(values);
            }
        }
    }
    return Py_BuildValue("NN", values, counts);
}

PyObject *ts_py_read_numbers(PyObject *Py_UNUSED(module), PyObject *args) {
    return read_words(args, read_number, NPY_FLOAT64, 1);
}

PyObject *ts_py_read_corners(PyObject *Py_UNUSED(module), PyObject *args) {
    return read_words(args, read_corner, NPY_INT64, 4);
}

/* A word's letters in lower case, the first in the lowest byte; 0 if it has more than eight. */
static uint64_t key_of(const char *at) {
    uint64_t key = 0;
    for (int k = 0; (unsigned char)at[k] > ' '; k++) {
        if (k == 8) return 0;
        key |= (uint64_t)((unsigned char)at[k] | ' ') << (8 * k);
    }
    return key;
}

PyObject *ts_py_index_lines(PyObject *Py_UNUSED(module), PyObject *bytes) {
    const char *text = PyBytes_AsString(bytes);
    if (!text) return NULL;
    npy_intp count = 0;
    for (const char *at = text; (at = strchr(at, '\n')); at++) count++;
    PyObject *starts = PyArray_EMPTY(1, &count, NPY_INT64, 0);
    PyObject *keys = starts ? PyArray_EMPTY(1, &count, NPY_UINT64, 0) : NULL;
    const char *at = text;
    for (npy_intp line = 0; keys && line < count; line++) {
        at = after_spaces(at);
        ((int64_t *)data_of(starts))[line] = at - text;
        ((uint64_t *)data_of(keys))[line] = key_of(at);
        at += strcspn(at, "\n") + 1;
    }
    return Py_BuildValue("NN", starts, keys);
}

PyObject *ts_py_find_lines(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *array;
    const char *keyword;
    if (!PyArg_ParseTuple(args, "Oy", &array, &keyword)) return NULL;
    const uint64_t *keys = ts_array_data(array, NPY_UINT64, 0), key = key_of(keyword);
    if (!keys) return NULL;
    npy_intp total = PyArray_SIZE((PyArrayObject *)array), count = 0;
    for (npy_intp line = 0; line < total; line++) count += keys[line] == key;
    PyObject *result = PyArray_SimpleNew(1, &count, NPY_INTP);
    npy_intp *lines = result ? data_of(result) : NULL;
    for (npy_intp line = 0, found = 0; lines && line < total && found < count; line++) {
        lines[found] = line;
        found += keys[line] == key;
    }
    return result;
}

/* Puts each line without the spaces at its ends, and a line feed, at `to` unless that is NULL.
 * Returns the size of them all. */
static Py_ssize_t copy_lines(const some_lines *lines, char *to) {
    Py_ssize_t total = 0;
    for (npy_intp line = 0; line < lines->count; line++) {
        const char *first = after_spaces(lines->text + lines->starts[line]), *end = first;
        while (!ends_line(*end, lines->comment)) end++;
        while (end > first && end[-1] == ' ') end--;
        if (to) {
            memcpy(to + total, first, (size_t)(end - first));
            to[total + (end - first)] = '\n';
        }
        total += end - first + 1;
    }
    return total;
}

PyObject *ts_py_join_lines(PyObject *Py_UNUSED(module), PyObject *args) {
    some_lines lines;
    if (!parse_lines(args, &lines)) return NULL;
    PyObject *result = PyBytes_FromStringAndSize(NULL, copy_lines(&lines, NULL));
    if (result) copy_lines(&lines, PyBytes_AsString(result));
    return result;
}
