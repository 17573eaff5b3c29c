/* The least and the greatest of a small array, sooner than NumPy can start on either. */
#include "python/binding.h"

#include <math.h>

enum { MOST = 2048 }; /* past this, NumPy's vectors win */

#define SCAN(code, type, wide, format)                                                             \
    case code: {                                                                                   \
        const type *values = PyArray_DATA(array);                                                  \
        wide low = count ? values[0] : 0, high = low;                                              \
        for (npy_intp i = 0; i < count; i++) {                                                     \
            if (isnan((double)values[i])) Py_RETURN_NONE;                                          \
            low = values[i] < low ? values[i] : low;                                               \
            high = values[i] > high ? values[i] : high;                                            \
        }                                                                                          \
        return Py_BuildValue(format, low, high);                                                   \
    }

PyObject *ts_py_extremes(PyObject *Py_UNUSED(module), PyObject *object) {
    PyArrayObject *array = (PyArrayObject *)object;
    if (!PyArray_Check(object) || !PyArray_ISCARRAY_RO(array)) Py_RETURN_NONE;
    npy_intp count = PyArray_SIZE(array);
    switch (count <= MOST ? PyArray_TYPE(array) : NPY_NOTYPE) {
        SCAN(NPY_UINT8, uint8_t, long long, "LL")
        SCAN(NPY_UINT16, uint16_t, long long, "LL")
        SCAN(NPY_UINT32, uint32_t, long long, "LL")
        SCAN(NPY_INT32, int32_t, long long, "LL")
        SCAN(NPY_INT64, int64_t, long long, "LL")
        SCAN(NPY_FLOAT32, float, double, "dd")
        SCAN(NPY_FLOAT64, double, double, "dd")
    default:
        Py_RETURN_NONE;
    }
}
