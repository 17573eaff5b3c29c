/* Shader.run: checks arguments, broadcasts them, and runs the program into an array. It takes
 * arrays, numbers and short tuples itself, which is what keeps a small call cheap, and answers
 * NotImplemented to anything that Python must convert first. */
#include "python/binding.h"

#include <string.h>

enum { HOLD_GIL_BELOW = 1024 }; /* pixels: handing the lock over would take longer than the work */

typedef enum { READY, CONVERT_FIRST, FAILED } outcome;

typedef struct {
    int axes;
    npy_intp lengths[TS_MAX_AXES + 1];
} extent;

static bool find_type(PyArrayObject *array, ts_type *type) {
    npy_intp size = PyArray_ITEMSIZE(array);
    int rank = size == 1 ? 0 : size == 2 ? 1 : size == 4 ? 2 : size == 8 ? 3 : 4;
    if (PyArray_ISBOOL(array))
        *type = TS_BOOL;
    else if (PyArray_ISSIGNED(array))
        *type = (ts_type)(TS_INT8 + rank);
    else if (PyArray_ISUNSIGNED(array))
        *type = (ts_type)(TS_UINT8 + rank);
    else if (PyArray_ISFLOAT(array))
        *type = (ts_type)(TS_FLOAT16 + rank - 1);
    else
        return false;
    return true;
}

/* With `has_components`, the last axis holds a pixel's numbers. */
static void describe(PyArrayObject *from, bool has_components, ts_array *array) {
    array->data = PyArray_BYTES(from);
    array->swapped = PyArray_ISBYTESWAPPED(from);
    array->axes = PyArray_NDIM(from) - has_components;
    bool several = has_components && PyArray_DIM(from, array->axes) > 1;
    array->component_stride = several ? PyArray_STRIDE(from, array->axes) : 0;
    for (int axis = 0; axis < array->axes; axis++) {
        array->shape[axis] = PyArray_DIM(from, axis);
        array->strides[axis] = PyArray_STRIDE(from, axis);
    }
}

static PyObject *shape_of(PyArrayObject *array) {
    return PyArray_IntTupleFromIntp(PyArray_NDIM(array), PyArray_DIMS(array));
}

/* The usual causes of a wrong last axis. */
static const char *shape_hint(const ts_parameter *p, PyArrayObject *from) {
    int axes = PyArray_NDIM(from);
    if (!axes) return "";
    if (p->width == 3 && PyArray_DIM(from, axes - 1) == 4) {
        return ": drop the fourth channel with [..., :3]";
    }
    if (axes > 1 && PyArray_DIM(from, 0) == p->width) {
        return ": if the channels come first, use np.moveaxis(array, 0, -1)";
    }
    bool grey = p->kind >= TS_KIND_LINEAR_COLOR && axes > 1;
    return grey ? ": a grey buffer needs a last axis of 1, as from [..., None]" : "";
}

static outcome take_array(const ts_parameter *p, PyArrayObject *from, bool converted,
                          ts_array *array) {
    bool color = p->kind >= TS_KIND_LINEAR_COLOR;
    if (!find_type(from, &array->type)) {
        PyErr_Format(PyExc_TypeError, "%U must hold real numbers, but its dtype is %S", p->name,
                     PyArray_DESCR(from));
        return FAILED;
    }
    if (PyArray_ISUNSIGNED(from) && (p->kind == TS_KIND_VECTOR || p->kind == TS_KIND_DIRECTION)) {
        PyErr_Format(PyExc_TypeError,
                     "%U must hold signed vectors, but its dtype is %S. If it is an encoded normal "
                     "map, pass ts.decode_normals(pixels)",
                     p->name, PyArray_DESCR(from));
        return FAILED;
    }
    if (color && PyArray_ISSIGNED(from) && !converted) return CONVERT_FIRST;
    int axes = PyArray_NDIM(from);
    npy_intp last = axes ? PyArray_DIM(from, axes - 1) : 1;
    if (p->width > 1 && last != p->width && !(color && last == 1)) {
        PyObject *shape = shape_of(from);
        const char *hint = shape_hint(p, from);
        if (shape) {
            PyErr_Format(PyExc_ValueError, "%U must have shape (..., %d), but has shape %R%s",
                         p->name, p->width, shape, hint);
        }
        Py_XDECREF(shape);
        return FAILED;
    }
    describe(from, p->width > 1 && axes > 0, array);
    return READY;
}

static bool take_number(PyObject *object, bool color, double *number) {
    if (PyFloat_Check(object)) {
        *number = PyFloat_AsDouble(object);
        return true;
    }
    int overflow = 1;
    long long whole = PyLong_Check(object) ? PyLong_AsLongLongAndOverflow(object, &overflow) : 0;
    *number = (double)whole;
    return !overflow && !(color && whole > 1); /* (255, 128, 0) needs a closer look */
}

static outcome take_argument(const ts_parameter *p, PyObject *object, bool converted,
                             double numbers[4], ts_array *array) {
    static const ts_meaning meanings[] = {TS_NUMBER,    TS_FRACTION, TS_NUMBER,
                                          TS_DIRECTION, TS_SRGB,     TS_FRACTION};
    bool color = p->kind >= TS_KIND_LINEAR_COLOR;
    array->meaning = meanings[p->kind];
    array->width = p->width;
    if (PyArray_Check(object)) return take_array(p, (PyArrayObject *)object, converted, array);
    array->data = (char *)numbers;
    array->type = TS_FLOAT64;
    array->swapped = false;
    array->axes = 0;
    array->component_stride = 0;
    if ((p->width == 1 || color) && take_number(object, false, numbers)) return READY;
    if (p->width == 1 || !PyTuple_CheckExact(object) || PyTuple_Size(object) != p->width) {
        return CONVERT_FIRST;
    }
    array->component_stride = sizeof(double);
    for (int k = 0; k < p->width; k++) {
        if (!take_number(PyTuple_GetItem(object, k), color, &numbers[k])) return CONVERT_FIRST;
    }
    return READY;
}

/* Broadcasts the first `axes` axes of an array into `whole`. With `apply` false, only asks. */
static bool widen(extent *whole, const ts_array *array, int axes, bool apply) {
    if (apply && axes > whole->axes) {
        int added = axes - whole->axes;
        memmove(whole->lengths + added, whole->lengths, (size_t)whole->axes * sizeof(npy_intp));
        for (int axis = 0; axis < added; axis++) whole->lengths[axis] = 1;
        whole->axes = axes;
    }
    for (int back = 1; back <= axes && back <= whole->axes; back++) {
        npy_intp *length = &whole->lengths[whole->axes - back], own = array->shape[axes - back];
        if (own != 1 && *length != 1 && own != *length) return false;
        if (apply && own != 1) *length = own;
    }
    return true;
}

static bool refuse_shapes(const ts_shader *shader, PyObject *arguments) {
    PyObject *text = PyUnicode_FromString("the shapes do not broadcast together");
    const char *separator = ": ";
    for (size_t i = 0; text && i < shader->parameter_count; i++) {
        PyObject *argument = PyTuple_GetItem(arguments, (Py_ssize_t)i);
        if (!PyArray_Check(argument) || !PyArray_NDIM((PyArrayObject *)argument)) continue;
        PyObject *shape = shape_of((PyArrayObject *)argument), *before = text;
        text = shape ? PyUnicode_FromFormat("%U%s%U has shape %R", before, separator,
                                            shader->parameters[i].name, shape)
                     : NULL;
        Py_XDECREF(shape);
        Py_DECREF(before);
        separator = ", ";
    }
    if (text) PyErr_SetObject(PyExc_ValueError, text);
    Py_XDECREF(text);
    return false;
}

/* A scalar with a last axis of 1 beyond the vectors' leading axes is a column, as keepdims=True
 * makes. Broadcasting that axis would turn (H, W, 1) beside (H, W, 3) into H x W x W. */
static bool broadcast(ts_array *inputs, size_t count, extent *whole) {
    whole->axes = 0;
    for (size_t i = 0; i < count; i++) {
        if (inputs[i].width > 1 && !widen(whole, &inputs[i], inputs[i].axes, true)) return false;
    }
    int leading = whole->axes;
    for (ts_array *array = inputs; array < inputs + count; array++) {
        array->axes -= array->width == 1 && leading && array->axes > leading &&
                       array->shape[array->axes - 1] == 1 &&
                       widen(whole, array, array->axes - 1, false);
    }
    for (size_t i = 0; i < count; i++) {
        if (inputs[i].width == 1 && !widen(whole, &inputs[i], inputs[i].axes, true)) return false;
    }
    return true;
}

static void spread(ts_array *array, const extent *whole) {
    int added = whole->axes - array->axes;
    for (int axis = whole->axes - 1; axis >= 0; axis--) {
        bool own = axis >= added && array->shape[axis - added] != 1;
        array->strides[axis] = own ? array->strides[axis - added] : 0;
        array->shape[axis] = whole->lengths[axis];
    }
    array->axes = whole->axes;
    ts_array_simplify(array);
}

static bool check_out(PyObject *out, const extent *whole, bool pixels_allowed) {
    PyArrayObject *array = (PyArrayObject *)out;
    if (!PyArray_Check(out)) {
        PyErr_Format(PyExc_TypeError, "out must be a NumPy array, not %R", Py_TYPE(out));
        return false;
    }
    int type = PyArray_TYPE(array);
    if (!PyArray_ISFLOAT(array) && !(pixels_allowed && (type == NPY_UINT8 || type == NPY_UINT16))) {
        PyErr_Format(PyExc_TypeError, "out must hold floats, but its dtype is %S",
                     PyArray_DESCR(array));
        return false;
    }
    if (PyArray_NDIM(array) != whole->axes ||
        !PyArray_CompareLists(PyArray_DIMS(array), whole->lengths, whole->axes)) {
        PyObject *has = shape_of(array);
        PyObject *wanted = PyArray_IntTupleFromIntp(whole->axes, whole->lengths);
        if (has && wanted) {
            PyErr_Format(PyExc_ValueError, "out must have shape %R, but has shape %R", wanted, has);
        }
        Py_XDECREF(has);
        Py_XDECREF(wanted);
        return false;
    }
    return PyArray_FailUnlessWriteable(array, "out") == 0;
}

static void find_bounds(const ts_array *array, intptr_t bounds[2]) {
    bounds[0] = (intptr_t)array->data;
    bounds[1] = bounds[0] + (intptr_t)ts_type_size(array->type);
    bounds[array->component_stride > 0] += array->component_stride * (array->width - 1);
    for (int axis = 0; axis < array->axes; axis++) {
        bounds[array->strides[axis] > 0] += array->strides[axis] * (array->shape[axis] - 1);
    }
}

/* Uniforms are read before anything is written, and so is each block of an input that is the
 * output itself. Any other overlap needs a buffer in between. */
static bool overlaps(const ts_array *input, const ts_array *output) {
    intptr_t read[2], written[2];
    size_t axes_bytes = (size_t)input->axes * sizeof(ptrdiff_t);
    find_bounds(input, read);
    find_bounds(output, written);
    if (ts_array_is_uniform(input) || read[1] <= written[0] || written[1] <= read[0]) return false;
    return input->data != output->data || input->type != output->type ||
           input->width != output->width || input->component_stride != output->component_stride ||
           input->axes != output->axes || memcmp(input->shape, output->shape, axes_bytes) != 0 ||
           memcmp(input->strides, output->strides, axes_bytes) != 0;
}

static void describe_output(PyObject *out, bool has_components, ts_array *output) {
    find_type((PyArrayObject *)out, &output->type);
    describe((PyArrayObject *)out, has_components, output);
    ts_array_simplify(output);
}

static bool execute(const ts_call *call) {
    if (call->pixels < HOLD_GIL_BELOW) {
        return ts_run(call, ts_current_level, NULL) == TS_OK || PyErr_NoMemory();
    }
    ts_unlocked work;
    ts_level level = ts_current_level;
    ts_unlocked_begin(&work);
    return ts_unlocked_end(&work, ts_run(call, level, &work.interrupt));
}

/* Returns `out`, or a new array for None. */
static PyObject *run_into(ts_call call, PyObject *out, const extent *whole, bool has_components) {
    ts_array output;
    output.width = (int)call.program->output_count;
    call.output = &output;
    call.fresh_output = out == Py_None;
    if (!call.fresh_output) describe_output(out, has_components, &output);
    for (size_t i = 0; i < call.input_count && !call.fresh_output; i++) {
        call.fresh_output = overlaps(&call.inputs[i], &output);
    }
    if (!call.fresh_output) return execute(&call) ? Py_NewRef(out) : NULL;

    int type = out == Py_None ? NPY_FLOAT32 : PyArray_TYPE((PyArrayObject *)out);
    PyObject *fresh = PyArray_SimpleNew(whole->axes, whole->lengths, type);
    if (!fresh) return NULL;
    describe_output(fresh, has_components, &output);
    bool done = execute(&call);
    if (done && out == Py_None) return PyArray_Return((PyArrayObject *)fresh);
    done = done && PyArray_CopyInto((PyArrayObject *)out, (PyArrayObject *)fresh) == 0;
    Py_DECREF(fresh);
    return done ? Py_NewRef(out) : NULL;
}

/* run(arguments, out, keepdims, converted, pixels_allowed=False) */
PyObject *ts_shader_run(PyObject *self, PyObject *const *args, Py_ssize_t count) {
    const ts_shader *shader = (ts_shader *)self;
    size_t width = shader->program.output_count;
    if (count < 4 || !PyTuple_Check(args[0]) || width < 1 || width > 4 ||
        (size_t)PyTuple_Size(args[0]) != shader->parameter_count) {
        return PyErr_Format(PyExc_TypeError, "the arguments do not fit this program");
    }
    int keepdims = PyObject_IsTrue(args[2]);
    if (keepdims < 0) return NULL;
    ts_array inputs[TS_MAX_ARRAYS];
    double numbers[TS_MAX_ARRAYS][4];
    for (size_t i = 0; i < shader->parameter_count; i++) {
        PyObject *argument = PyTuple_GetItem(args[0], (Py_ssize_t)i);
        outcome taken = take_argument(&shader->parameters[i], argument, args[3] == Py_True,
                                      numbers[i], &inputs[i]);
        if (taken != READY) return taken == FAILED ? NULL : Py_NewRef(Py_NotImplemented);
    }
    extent whole;
    if (!broadcast(inputs, shader->parameter_count, &whole)) {
        refuse_shapes(shader, args[0]);
        return NULL;
    }
    npy_intp pixels = PyArray_OverflowMultiplyList(whole.lengths, whole.axes);
    if (pixels < 0) return PyErr_Format(PyExc_ValueError, "the result would be too large");
    for (size_t i = 0; i < shader->parameter_count; i++) spread(&inputs[i], &whole);
    bool has_components = width > 1 || keepdims;
    if (has_components) whole.lengths[whole.axes++] = (npy_intp)width;
    if (args[1] != Py_None && !check_out(args[1], &whole, count > 4 && args[4] == Py_True)) {
        return NULL;
    }
    ts_call call = {&shader->program, inputs, NULL, shader->parameter_count, (size_t)pixels, false};
    return run_into(call, args[1], &whole, has_components);
}
