/* The meshes and parts of a model, made many at a time. */
#include "python/binding.h"

static bool set_own(PyObject *attributes, PyObject *columns, Py_ssize_t index) {
    PyObject *name, *column;
    for (Py_ssize_t at = 0; PyDict_Next(columns, &at, &name, &column);) {
        PyObject *value = PyTuple_GetItem(column, index);
        if (!value || PyDict_SetItem(attributes, name, value) < 0) return false;
    }
    return true;
}

static PyObject *instance(PyTypeObject *type, PyObject *base, PyObject *columns, Py_ssize_t index) {
    PyObject *attributes = base ? PyDict_Copy(base) : NULL;
    if (!attributes) return NULL;
    PyObject *self = set_own(attributes, columns, index) ? PyType_GenericAlloc(type, 0) : NULL;
    if (self && PyObject_GenericSetDict(self, attributes, NULL) < 0) Py_CLEAR(self);
    Py_DECREF(attributes);
    return self;
}

PyObject *ts_py_instances(PyObject *Py_UNUSED(module), PyObject *args) {
    PyTypeObject *type;
    PyObject *bases, *columns;
    if (!PyArg_ParseTuple(args, "O!O!O!", &PyType_Type, &type, &PyList_Type, &bases, &PyDict_Type,
                          &columns)) {
        return NULL;
    }
    if (PyType_GetSlot(type, Py_tp_new) != PyType_GetSlot(&PyBaseObject_Type, Py_tp_new)) {
        return PyErr_Format(PyExc_TypeError, "expected a plain class");
    }
    Py_ssize_t count = PyList_Size(bases);
    PyObject *result = PyList_New(count);
    for (Py_ssize_t i = 0; result && i < count; i++) {
        PyObject *item = instance(type, PyList_GetItem(bases, i), columns, i);
        if (!item || PyList_SetItem(result, i, item) < 0) Py_CLEAR(result);
    }
    return result;
}
