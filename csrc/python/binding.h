/* What the files of the module toonshade._toonshade share. They alone include Python or NumPy, and
 * they alone turn a status into an exception. */
#ifndef TS_BINDING_H
#define TS_BINDING_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#define NPY_TARGET_VERSION NPY_2_0_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL toonshade_numpy
#ifndef TS_MODULE_FILE
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>

#include <string.h>

#include "engine/run.h"
#include "raster/render.h"

/* What an argument of Shader.run holds. */
#define TS_KINDS(X)                                                                                \
    X(NUMBER)       /* plain numbers */                                                            \
    X(FRACTION)     /* unsigned types span [0, 1] */                                               \
    X(VECTOR)       /* unsigned types are refused */                                               \
    X(DIRECTION)    /* a vector whose length does not count */                                     \
    X(LINEAR_COLOR) /* unsigned types are sRGB, and are decoded; one number is a grey */           \
    X(GAMMA_COLOR)  /* the same, left encoded */
#define TS_KIND_ENUM_(name) TS_KIND_##name,
typedef enum { TS_KINDS(TS_KIND_ENUM_) TS_KIND_COUNT } ts_kind;

typedef struct {
    PyObject *name;
    int width, kind;
} ts_parameter;

/* A checked program, with its constants and tables and the arguments that feed its inputs. */
typedef struct {
    PyObject ob_base;
    ts_program program;
    ts_parameter parameters[TS_MAX_ARRAYS];
    size_t parameter_count;
    PyObject *owner; /* the constructor's arguments, which hold the program's memory */
} ts_shader;

typedef struct {
    PyObject ob_base;
    ts_mesh mesh;
} ts_geometry;

extern ts_level ts_current_level;
extern PyObject *ts_shader_type, *ts_geometry_type;
extern PyType_Spec ts_shader_spec, ts_geometry_spec;

PyObject *ts_shader_run(PyObject *self, PyObject *const *args, Py_ssize_t count);
PyObject *ts_py_build_mipmaps(PyObject *module, PyObject *texture);
PyObject *ts_py_measure(PyObject *module, PyObject *args);
PyObject *ts_py_render(PyObject *module, PyObject *args);
PyObject *ts_py_index_lines(PyObject *module, PyObject *bytes);
PyObject *ts_py_find_lines(PyObject *module, PyObject *args);
PyObject *ts_py_join_lines(PyObject *module, PyObject *args);
PyObject *ts_py_encoded_light(PyObject *module, PyObject *args);
PyObject *ts_py_read_numbers(PyObject *module, PyObject *args);
PyObject *ts_py_read_corners(PyObject *module, PyObject *args);
PyObject *ts_py_extremes(PyObject *module, PyObject *object);
PyObject *ts_py_weld(PyObject *module, PyObject *args);
PyObject *ts_py_node_matrices(PyObject *module, PyObject *rows);
PyObject *ts_py_mesh_arrays(PyObject *module, PyObject *args);
PyObject *ts_py_compacted(PyObject *module, PyObject *args);
PyObject *ts_py_instances(PyObject *module, PyObject *args);
PyObject *ts_py_freeze_matrices(PyObject *module, PyObject *matrices);
PyObject *ts_py_take_rows(PyObject *module, PyObject *args);
PyObject *ts_py_turned(PyObject *module, PyObject *args);
PyObject *ts_py_triangulate(PyObject *module, PyObject *args);
PyObject *ts_py_border_normals(PyObject *module, PyObject *args);
PyObject *ts_py_shared_normals(PyObject *module, PyObject *args);
PyObject *ts_py_split_runs(PyObject *module, PyObject *args);
PyObject *ts_py_multiply_matrices(PyObject *module, PyObject *args);
PyObject *ts_py_world_matrices(PyObject *module, PyObject *args);
PyObject *ts_py_joint_matrices(PyObject *module, PyObject *args);
PyObject *ts_py_skinned(PyObject *module, PyObject *args);

/* The meshes of a tuple of Geometry, to be given to PyMem_Free; or NULL with an exception set. */
ts_mesh **ts_meshes_of(PyObject *geometries);

/* The data of an aligned, native, C-ordered array of `type` with at least `count` elements, or NULL
 * with an exception set. */
void *ts_array_data(PyObject *object, int type, size_t count);

/* Work without the GIL, in the kernels' floating-point mode, that Ctrl-C can stop. `end` sets the
 * exception for a status, if it needs one, and returns whether all went well. */
typedef struct {
    ts_interrupt interrupt;
    PyThreadState *thread;
    uint64_t caller_mode;
} ts_unlocked;
void ts_unlocked_begin(ts_unlocked *work);
bool ts_unlocked_end(ts_unlocked *work, ts_status status);

#endif
