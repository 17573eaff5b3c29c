/* One colour of linear light as sRGB numbers: see from_light in toonshade/core/color.py. */
#include "python/rows.h"

#include <math.h>

static bool read_light(PyObject *value, double strength, double light[3]) {
    Py_ssize_t count = PySequence_Size(value);
    for (Py_ssize_t k = 0; count >= 3 && k < 3; k++) {
        PyObject *item = PySequence_GetItem(value, k);
        light[k] = item ? PyFloat_AsDouble(item) * strength : 0;
        Py_XDECREF(item);
        if (PyErr_Occurred()) count = 0;
    }
    if (count < 3) {
        PyErr_Clear();
        PyErr_Format(PyExc_ValueError, "a colour must be three numbers, not %.80R", value);
        return false;
    }
    for (size_t k = 0; k < 3; k++) {
        if (!(fabs(light[k]) < 3.4e38)) {
            ts_refuse(PyExc_ValueError, "a colour must be finite, not {}", "(d)", light[k]);
            return false;
        }
    }
    return true;
}

/* Each of the three through `shader`, which has one number in and one out. */
static bool convert(PyObject *shader, double numbers[3]) {
    npy_intp count = 3;
    PyObject *given = PyArray_SimpleNewFromData(1, &count, NPY_FLOAT64, numbers);
    PyObject *arguments[] = {given ? PyTuple_Pack(1, given) : NULL, Py_None, Py_False, Py_True};
    PyObject *result = arguments[0] ? ts_shader_run(shader, arguments, 4) : NULL;
    const float *converted = result ? ts_array_data(result, NPY_FLOAT32, 3) : NULL;
    for (size_t k = 0; converted && k < 3; k++) numbers[k] = converted[k];
    Py_XDECREF(result);
    Py_XDECREF(arguments[0]);
    Py_XDECREF(given);
    return converted;
}

PyObject *ts_py_encoded_light(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *shader, *value;
    double strength, light[3], numbers[3], top = 1;
    if (!PyArg_ParseTuple(args, "O!Od", ts_shader_type, &shader, &value, &strength) ||
        !read_light(value, strength, light)) {
        return NULL;
    }
    if (light[0] == light[1] && light[1] == light[2] && (light[0] == 0 || light[0] == 1)) {
        return PyBool_FromLong(light[0] == 1);
    }
    for (size_t k = 0; k < 3; k++) top = light[k] > top ? light[k] : top;
    for (size_t k = 0; k < 3; k++) numbers[k] = light[k] > 0 ? light[k] / top : 0;
    if (!convert(shader, numbers)) return NULL;
    for (size_t k = 0; k < 3; k++) numbers[k] = light[k] == top ? 1 : numbers[k];
    return Py_BuildValue("(ddd)d", numbers[0], numbers[1], numbers[2], top);
}
