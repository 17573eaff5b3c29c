/* The Shader type: takes a program from Python, and checks it and its tables. */
#include "python/binding.h"

static bool invalid(const char *problem) {
    PyErr_Format(PyExc_ValueError, "invalid program: %s", problem);
    return false;
}

static bool parse_piecewise(PyObject *description, ts_piecewise *table) {
    PyObject *rows;
    int cubic;
    if (!PyArg_ParseTuple(description, "Oiip", &rows, &table->pieces, &table->pitch, &cubic)) {
        return false;
    }
    if (table->pieces < 1 || table->pitch < 8 || table->pitch < table->pieces) {
        return invalid("a piecewise table of the wrong size");
    }
    table->cubic = cubic;
    table->rows = ts_array_data(rows, NPY_FLOAT32, (size_t)table->pitch * TS_PIECE_ROWS);
    return table->rows != NULL;
}

static bool parse_texture(PyObject *description, ts_texture *table) {
    PyObject *texels;
    int nearest, decode;
    if (!PyArg_ParseTuple(description, "O!iiiiipp", &PyArray_Type, &texels, &table->width,
                          &table->height, &table->levels, &table->wrap[0], &table->wrap[1],
                          &nearest, &decode)) {
        return false;
    }
    if (table->width < 1 || table->width > TS_MAX_TEXTURE_SIDE || table->height < 1 ||
        table->height > TS_MAX_TEXTURE_SIDE || table->levels < 1 || table->levels > TS_MAX_LEVELS) {
        return invalid("a texture of the wrong size");
    }
    int type = PyArray_TYPE((PyArrayObject *)texels);
    table->depth = type == NPY_UINT8 ? 1 : type == NPY_UINT16 ? 2 : 4;
    table->nearest = nearest;
    table->decode = decode;
    table->texels = ts_array_data(texels, table->depth == 4 ? NPY_FLOAT32 : type,
                                  4 * ts_texture_lay_out(table));
    return table->texels != NULL;
}

static bool parse_tables(PyObject *descriptions, ts_program *program) {
    program->table_count = (size_t)PyTuple_Size(descriptions);
    ts_table *tables = PyMem_Calloc(program->table_count, sizeof(ts_table));
    program->tables = tables;
    if (!tables) return PyErr_NoMemory() != NULL;
    for (size_t i = 0; i < program->table_count; i++) {
        PyObject *description = PyTuple_GetItem(descriptions, (Py_ssize_t)i);
        if (!PyTuple_Check(description)) return invalid("a table that is not a tuple");
        bool piecewise = PyTuple_Size(description) == 4;
        tables[i].kind = piecewise ? TS_TABLE_PIECEWISE : TS_TABLE_TEXTURE;
        if (!(piecewise ? parse_piecewise(description, &tables[i].piecewise)
                        : parse_texture(description, &tables[i].texture))) {
            return false;
        }
    }
    return true;
}

static bool parse_parameters(PyObject *descriptions, ts_shader *shader) {
    shader->parameter_count = (size_t)PyTuple_Size(descriptions);
    if (shader->parameter_count > TS_MAX_ARRAYS) return invalid("too many arguments");
    for (size_t i = 0; i < shader->parameter_count; i++) {
        PyObject *description = PyTuple_GetItem(descriptions, (Py_ssize_t)i);
        ts_parameter *p = &shader->parameters[i];
        if (!PyTuple_Check(description)) return invalid("an argument that is not a tuple");
        if (!PyArg_ParseTuple(description, "Uii", &p->name, &p->width, &p->kind)) return false;
        if (p->width < 1 || p->width > 4 || p->kind < 0 || p->kind >= TS_KIND_COUNT) {
            return invalid("an argument of no known kind");
        }
        shader->program.input_count += (size_t)p->width;
    }
    return true;
}

/* The code, outputs and constants are bytes, so nothing can change them after the check. */
static bool parse_shader(PyObject *args, ts_shader *shader) {
    ts_program *program = &shader->program;
    PyObject *parameters, *code, *outputs, *constants, *tables;
    if (!PyArg_ParseTuple(args, "O!SSSO!", &PyTuple_Type, &parameters, &code, &outputs, &constants,
                          &PyTuple_Type, &tables) ||
        !parse_parameters(parameters, shader) || !parse_tables(tables, program)) {
        return false;
    }
    program->code = (const int32_t *)PyBytes_AsString(code);
    program->code_length = (size_t)PyBytes_Size(code) / 4;
    program->outputs = (const int32_t *)PyBytes_AsString(outputs);
    program->output_count = (size_t)PyBytes_Size(outputs) / 4;
    program->constants = (const float *)PyBytes_AsString(constants);
    program->constant_count = (size_t)PyBytes_Size(constants) / 4;
    const char *problem = ts_program_check(program);
    return problem ? invalid(problem) : true;
}

static PyObject *create(PyTypeObject *type, PyObject *args, PyObject *Py_UNUSED(keywords)) {
    PyObject *self = PyType_GenericAlloc(type, 0);
    if (!self) return NULL;
    ((ts_shader *)self)->owner = Py_NewRef(args);
    if (!parse_shader(args, (ts_shader *)self)) Py_CLEAR(self);
    return self;
}

static void destroy(PyObject *self) {
    PyObject *type = (PyObject *)Py_TYPE(self);
    PyMem_Free((void *)((ts_shader *)self)->program.tables);
    Py_DECREF(((ts_shader *)self)->owner);
    PyObject_Free(self);
    Py_DECREF(type);
}

PyObject *ts_py_build_mipmaps(PyObject *Py_UNUSED(module), PyObject *texture) {
    ts_texture table = {0};
    ts_unlocked work;
    if (!PyTuple_Check(texture)) invalid("a table that is not a tuple");
    if (PyErr_Occurred() || !parse_texture(texture, &table)) return NULL;
    ts_unlocked_begin(&work);
    ts_build_mipmaps(&table, (void *)table.texels, ts_current_level);
    ts_unlocked_end(&work, TS_OK);
    Py_RETURN_NONE;
}

static PyObject *reduce(PyObject *self, PyObject *Py_UNUSED(none)) {
    return PyTuple_Pack(2, (PyObject *)Py_TYPE(self), ((ts_shader *)self)->owner);
}

static PyMethodDef methods[] = {
    {"__reduce__", reduce, METH_NOARGS, NULL},
    {"run", (PyCFunction)(void (*)(void))ts_shader_run, METH_FASTCALL, NULL},
    {NULL, NULL, 0, NULL},
};

static PyType_Slot slots[] = {
    {Py_tp_new, (void *)create},
    {Py_tp_dealloc, (void *)destroy},
    {Py_tp_methods, methods},
    {0, NULL},
};

PyType_Spec ts_shader_spec = {"toonshade._toonshade.Shader", sizeof(ts_shader), 0,
                              Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE, slots};
