/* The module itself: its constants, the SIMD level and the thread limit. */
#define TS_MODULE_FILE
#include "python/binding.h"

ts_level ts_current_level;
PyObject *ts_shader_type, *ts_geometry_type;

void *ts_array_data(PyObject *object, int type, size_t count) {
    PyArrayObject *array = (PyArrayObject *)object;
    if (!PyArray_Check(object) || !PyArray_EquivTypenums(PyArray_TYPE(array), type) ||
        !PyArray_ISCARRAY_RO(array) || (size_t)PyArray_SIZE(array) < count) {
        PyErr_SetString(PyExc_ValueError, "an array has the wrong type, layout or size");
        return NULL;
    }
    return PyArray_DATA(array);
}

static bool signal_raised(void *context) {
    ts_unlocked *work = context;
    uint64_t mode = ts_float_mode_enter();
    ts_float_mode_restore(work->caller_mode);
    PyEval_RestoreThread(work->thread);
    bool raised = PyErr_CheckSignals() < 0;
    work->thread = PyEval_SaveThread();
    ts_float_mode_restore(mode);
    return raised;
}

void ts_unlocked_begin(ts_unlocked *work) {
    work->interrupt = (ts_interrupt){signal_raised, work, 0, false};
    work->thread = PyEval_SaveThread();
    work->caller_mode = ts_float_mode_enter();
}

bool ts_unlocked_end(ts_unlocked *work, ts_status status) {
    ts_float_mode_restore(work->caller_mode);
    PyEval_RestoreThread(work->thread);
    if (status == TS_NO_MEMORY && !work->interrupt.stopped) PyErr_NoMemory();
    return status == TS_OK && !work->interrupt.stopped;
}

static PyObject *simd_level(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none)) {
    return PyUnicode_FromString(ts_level_name(ts_current_level));
}

static PyObject *set_simd_level(PyObject *Py_UNUSED(module), PyObject *name) {
    for (ts_level level = 0; level < TS_SIMD_COUNT && PyUnicode_Check(name); level++) {
        if (!PyUnicode_CompareWithASCIIString(name, ts_level_name(level)) &&
            ts_level_supported(level)) {
            ts_current_level = level;
            Py_RETURN_NONE;
        }
    }
    return PyErr_Format(PyExc_ValueError, "this CPU has no SIMD level %R", name);
}

static PyObject *get_num_threads(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none)) {
    return PyLong_FromLong(toonshade_get_num_threads());
}

static PyObject *set_num_threads(PyObject *Py_UNUSED(module), PyObject *args) {
    int count;
    if (!PyArg_ParseTuple(args, "i", &count)) return NULL;
    toonshade_set_num_threads(count);
    Py_RETURN_NONE;
}

/* Takes over the reference to `value`, which may be NULL after an error. */
static bool add_object(PyObject *module, const char *name, PyObject *value) {
    int result = PyModule_AddObjectRef(module, name, value);
    Py_XDECREF(value);
    return result == 0;
}

static bool append(PyObject *list, PyObject *item) {
    bool done = item && PyList_Append(list, item) == 0;
    Py_XDECREF(item);
    return done;
}

static PyObject *list_ops(void) {
    PyObject *list = PyList_New(0);
    for (const ts_op_info *op = ts_op_infos; list && op < ts_op_infos + TS_OP_COUNT; op++) {
        if (!append(list, Py_BuildValue("sii", op->name, op->arguments, op->results))) {
            Py_CLEAR(list);
        }
    }
    return list;
}

static PyObject *list_levels(void) {
    PyObject *list = PyList_New(0);
    for (ts_level level = 0; list && level < TS_SIMD_COUNT; level++) {
        if (ts_level_supported(level) &&
            !append(list, PyUnicode_FromString(ts_level_name(level)))) {
            Py_CLEAR(list);
        }
    }
    return list;
}

static PyObject *list_surface_inputs(void) {
#define INPUT_FORMAT(name, width) "(si)"
#define INPUT_VALUES(name, width) , #name, width
    return Py_BuildValue("[" TS_SURFACE_INPUTS(INPUT_FORMAT) "]" TS_SURFACE_INPUTS(INPUT_VALUES));
}

static bool add_members(PyObject *module) {
#define ADD_KIND(name) &&!PyModule_AddIntConstant(module, #name, TS_KIND_##name)
#define ADD_LIMIT(name) &&!PyModule_AddIntConstant(module, #name, TS_##name)
    ts_shader_type = PyType_FromSpec(&ts_shader_spec);
    ts_geometry_type = ts_shader_type ? PyType_FromSpec(&ts_geometry_spec) : NULL;
    return add_object(module, "Geometry", Py_XNewRef(ts_geometry_type)) &&
           add_object(module, "SURFACE_INPUTS", list_surface_inputs()) &&
           add_object(module, "Shader", Py_XNewRef(ts_shader_type)) &&
           add_object(module, "OPS", list_ops()) &&
           add_object(module, "SIMD_LEVELS", list_levels()) TS_KINDS(ADD_KIND)
               ADD_LIMIT(MAX_THREADS) ADD_LIMIT(MAX_SIDE) ADD_LIMIT(MAX_SUPERSAMPLE)
                   ADD_LIMIT(MAX_VARYINGS) ADD_LIMIT(MAX_TRIANGLES) ADD_LIMIT(MAX_LAYERS)
                       ADD_LIMIT(MAX_TEXTURE_SIDE);
}

static PyMethodDef functions[] = {
    {"simd_level", simd_level, METH_NOARGS, NULL},
    {"set_simd_level", set_simd_level, METH_O, NULL},
    {"get_num_threads", get_num_threads, METH_NOARGS, NULL},
    {"set_num_threads", set_num_threads, METH_VARARGS, NULL},
    {"measure", ts_py_measure, METH_VARARGS, NULL},
    {"render", ts_py_render, METH_VARARGS, NULL},
    {"build_mipmaps", ts_py_build_mipmaps, METH_O, NULL},
    {"index_lines", ts_py_index_lines, METH_O, NULL},
    {"find_lines", ts_py_find_lines, METH_VARARGS, NULL},
    {"join_lines", ts_py_join_lines, METH_VARARGS, NULL},
    {"encoded_light", ts_py_encoded_light, METH_VARARGS, NULL},
    {"read_numbers", ts_py_read_numbers, METH_VARARGS, NULL},
    {"read_corners", ts_py_read_corners, METH_VARARGS, NULL},
    {"extremes", ts_py_extremes, METH_O, NULL},
    {"weld", ts_py_weld, METH_VARARGS, NULL},
    {"node_matrices", ts_py_node_matrices, METH_O, NULL},
    {"mesh_arrays", ts_py_mesh_arrays, METH_VARARGS, NULL},
    {"compacted", ts_py_compacted, METH_VARARGS, NULL},
    {"instances", ts_py_instances, METH_VARARGS, NULL},
    {"freeze_matrices", ts_py_freeze_matrices, METH_O, NULL},
    {"take_rows", ts_py_take_rows, METH_VARARGS, NULL},
    {"turned", ts_py_turned, METH_VARARGS, NULL},
    {"triangulate", ts_py_triangulate, METH_VARARGS, NULL},
    {"border_normals", ts_py_border_normals, METH_VARARGS, NULL},
    {"shared_normals", ts_py_shared_normals, METH_VARARGS, NULL},
    {"split_runs", ts_py_split_runs, METH_VARARGS, NULL},
    {"multiply_matrices", ts_py_multiply_matrices, METH_VARARGS, NULL},
    {"world_matrices", ts_py_world_matrices, METH_VARARGS, NULL},
    {"joint_matrices", ts_py_joint_matrices, METH_VARARGS, NULL},
    {"skinned", ts_py_skinned, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};

static PyModuleDef definition = {
    .m_base = PyModuleDef_HEAD_INIT,
    .m_name = "toonshade._toonshade",
    .m_doc = "The C core. _toonshade.pyi describes it.",
    .m_size = -1,
    .m_methods = functions,
};

PyMODINIT_FUNC PyInit__toonshade(void) { /* NOLINT(bugprone-reserved-identifier) */
    if (PyArray_ImportNumPyAPI() < 0) return NULL;
    while (!ts_level_supported(ts_current_level)) ts_current_level++;
    PyObject *module = PyModule_Create(&definition);
    if (module && !add_members(module)) Py_CLEAR(module);
    return module;
}
