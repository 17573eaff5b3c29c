/* render(): describes a scene to the rasterizer. _toonshade.pyi lists the arguments. */
#include "python/binding.h"

enum { MAX_TARGETS = 24 };

static int optional_program(PyObject *object, void *program) {
    if (object != Py_None && (PyObject *)Py_TYPE(object) != ts_shader_type) {
        PyErr_SetString(PyExc_TypeError, "expected a Shader or None");
        return 0;
    }
    *(const ts_program **)program = object == Py_None ? NULL : &((ts_shader *)object)->program;
    return 1;
}

static bool parse_style(PyObject *description, ts_style *style) {
    const char *blends;
    Py_ssize_t layers;
    int in_world, cull, receives, ordered, writes;
    if (!PyArg_Parse(description, "(O&O&O&(fff)dpipppiy#)", optional_program, &style->program,
                     optional_program, &style->vertex, optional_program, &style->width,
                     &style->ambient[0], &style->ambient[1], &style->ambient[2], &style->hull,
                     &in_world, &cull, &receives, &ordered, &writes, &style->queue, &blends,
                     &layers)) {
        return false;
    }
    style->hull_in_world = in_world;
    style->cull = cull == TS_CULL_BACK    ? TS_CULL_BACK
                  : cull == TS_CULL_FRONT ? TS_CULL_FRONT
                                          : TS_CULL_NONE;
    style->receives_shadow = receives;
    style->ordered = ordered;
    style->writes_depth = writes;
    style->layer_count = layers <= TS_MAX_LAYERS ? (int)layers : 0;
    memcpy(style->blends, blends, (size_t)style->layer_count);
    return true;
}

static int parse_vector(PyObject *object, void *vector) {
    double *v = vector;
    return PyArg_Parse(object, "(ddd)", v, v + 1, v + 2);
}

static int parse_camera(PyObject *object, void *address) {
    ts_camera *c = address;
    int perspective = 0;
    int parsed = PyArg_Parse(object, "(O&(O&O&O&)ddddp)", parse_vector, c->target, parse_vector,
                             c->axes[0], parse_vector, c->axes[1], parse_vector, c->axes[2],
                             &c->distance, &c->height, &c->nearest, &c->farthest, &perspective);
    c->perspective = perspective;
    return parsed;
}

/* The data of a writable (height, width, channels) array, whose size goes into the scene. */
static void *parse_output(PyObject *object, int type, ts_scene *scene, int *channels) {
    PyArrayObject *array = (PyArrayObject *)object;
    void *data = ts_array_data(object, type, 1);
    if (!data) return NULL;
    const npy_intp *shape = PyArray_DIMS(array);
    if (PyArray_NDIM(array) != 3 || !PyArray_ISWRITEABLE(array) || shape[0] > TS_MAX_SIDE ||
        shape[1] > TS_MAX_SIDE || shape[2] > 4 || (*channels && shape[2] != *channels) ||
        (scene->height && (shape[0] != scene->height || shape[1] != scene->width))) {
        PyErr_SetString(PyExc_ValueError, "an output has the wrong shape");
        return NULL;
    }
    scene->height = (int)shape[0];
    scene->width = (int)shape[1];
    *channels = (int)shape[2];
    return data;
}

static bool parse_outputs(PyObject *out, ts_scene *scene, ts_target targets[MAX_TARGETS]) {
    if (!PyTuple_Check(out) || PyTuple_Size(out) > MAX_TARGETS) {
        int channels = 4;
        scene->floats = PyArray_Check(out) && PyArray_TYPE((PyArrayObject *)out) == NPY_FLOAT32;
        scene->pixels =
            parse_output(out, scene->floats ? NPY_FLOAT32 : NPY_UINT8, scene, &channels);
        return scene->pixels != NULL;
    }
    scene->targets = targets;
    scene->target_count = (size_t)PyTuple_Size(out);
    for (size_t i = 0; i < scene->target_count; i++) {
        targets[i].width = 0;
        targets[i].data = parse_output(PyTuple_GetItem(out, (Py_ssize_t)i), NPY_FLOAT32, scene,
                                       &targets[i].width);
        if (!targets[i].data) return false;
    }
    return true;
}

/* The GIL is held here, which keeps two threads from completing one mesh at once. */
static bool complete_meshes(const ts_scene *scene, ts_mesh **meshes) {
    bool enough = true, tangents = false;
    uint64_t mode = ts_float_mode_enter();
    for (size_t i = 0; enough && i < scene->draw_count; i++) {
        const ts_draw *draw = &scene->draws[i];
        const ts_style *style = &scene->styles[draw->style];
        if (!i || draw->style != draw[-1].style) tangents = ts_style_reads_tangent(style);
        enough = (!tangents || ts_mesh_add_tangents(meshes[draw->object])) &&
                 (!(style->hull > 0) || ts_mesh_add_hull(meshes[draw->object]));
    }
    ts_float_mode_restore(mode);
    return enough || PyErr_NoMemory();
}

static bool draw(ts_scene *scene, PyObject *descriptions, ts_style *styles, ts_mesh **meshes) {
    for (size_t i = 0; i < scene->style_count; i++) {
        if (!parse_style(PyTuple_GetItem(descriptions, (Py_ssize_t)i), &styles[i])) return false;
    }
    scene->styles = styles;
    scene->meshes = (const ts_mesh *const *)meshes;
    const char *problem = ts_scene_check(scene);
    if (problem) PyErr_Format(PyExc_ValueError, "cannot render a scene with %s", problem);
    if (problem || !complete_meshes(scene, meshes)) return false;
    ts_unlocked work;
    ts_level level = ts_current_level;
    ts_unlocked_begin(&work);
    return ts_unlocked_end(&work, ts_render(scene, level, &work.interrupt));
}

PyObject *ts_py_render(PyObject *Py_UNUSED(module), PyObject *args) {
    ts_scene scene = {0};
    ts_target targets[MAX_TARGETS];
    PyObject *geometries, *transforms, *descriptions, *draws, *out;
    float *color = scene.light_color, *behind = scene.background;
    int shadows, encode;
    if (!PyArg_ParseTuple(args, "O!OO!SO&O&(fff)f(ffff)piipO", &PyTuple_Type, &geometries,
                          &transforms, &PyTuple_Type, &descriptions, &draws, parse_camera,
                          &scene.camera, parse_vector, scene.light, color, color + 1, color + 2,
                          &scene.time, behind, behind + 1, behind + 2, behind + 3, &shadows,
                          &scene.samples, &scene.supersample, &encode, &out) ||
        !parse_outputs(out, &scene, targets)) {
        return NULL;
    }
    scene.shadows = shadows;
    scene.encode = encode;
    scene.object_count = (size_t)PyTuple_Size(geometries);
    scene.style_count = (size_t)PyTuple_Size(descriptions);
    scene.draws = (const ts_draw *)PyBytes_AsString(draws);
    scene.draw_count = (size_t)PyBytes_Size(draws) / sizeof(ts_draw);
    scene.transforms = ts_array_data(transforms, NPY_FLOAT64, 32 * scene.object_count);
    if (scene.transforms) scene.frames = scene.transforms + 16 * scene.object_count;
    ts_mesh **meshes = scene.transforms ? ts_meshes_of(geometries) : NULL;
    if (!meshes) return NULL;
    ts_style *styles = PyMem_Calloc(scene.style_count, sizeof *styles);
    bool done = styles ? draw(&scene, descriptions, styles, meshes) : PyErr_NoMemory() != NULL;
    PyMem_Free(styles);
    PyMem_Free((void *)meshes);
    return done ? Py_NewRef(Py_None) : NULL;
}
