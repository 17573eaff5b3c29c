/* Seeded scenes of random triangles, with shadows, outlines, cutouts and blends. */
#include <math.h>
#include <stdio.h>

#include "raster/render.h"
#include "support.h"

enum { SCENES = 49, OBJECTS = 4, STYLES = 6, DRAWS = 10, ONE = TS_INPUT_COUNT + 1, HALF };

typedef enum { TINY, MEDIUM, VAST, THIN, DEGENERATE, SHEET, MIXED, SHAPES } shape;

/* Everything that a scene borrows. */
typedef struct {
    ts_scene scene;
    ts_mesh meshes[OBJECTS];
    const ts_mesh *pointers[OBJECTS];
    double transforms[OBJECTS][16];
    ts_style styles[STYLES];
    ts_draw draws[DRAWS];
    draft programs[STYLES], vertex, width;
    ts_table texture;
    ts_target targets[2];
} world;

static bool one_in(size_t count) { return random_below(count) == 0; }

static float *random_floats(size_t count, float low, float high, bool awkward) {
    float *numbers = allocate(count * sizeof(float));
    for (size_t i = 0; i < count; i++) {
        numbers[i] = awkward && one_in(8) ? random_awkward() : random_between(low, high);
    }
    return numbers;
}

/* `corners` comes filled with nine numbers from -1 to 1. */
static void shape_triangle(shape kind, float corners[9]) {
    float reach = kind == TINY ? 0.04F : kind == VAST ? ldexpf(1, (int)random_below(24)) : 0.6F;
    for (int i = 3; i < 9; i++) corners[i] = corners[i % 3] + corners[i] * reach;
    size_t how = random_below(3);
    for (int k = 0; k < 3; k++) {
        if (kind == THIN) corners[6 + k] = corners[3 + k] + random_between(-0.002F, 0.002F);
        if (kind != DEGENERATE) continue;
        if (how == 0)
            corners[3 + k] = corners[k]; /* a point; else a line, with or without a middle */
        corners[6 + k] = how == 1 ? corners[k] : (corners[k] + corners[3 + k]) / 2;
    }
}

/* A crumpled sheet of 5 x 5 shared vertices, whose edges run through sample positions. */
static void shape_sheet(float *vertices, int32_t *indices) {
    static const int32_t offsets[] = {0, 1, 6, 0, 6, 5};
    for (size_t i = 0; i < 25; i++) {
        size_t row = i / 5;
        vertices[3 * i] = (float)(i % 5) / 2 - 1;
        vertices[3 * i + 1] = (float)row / 2 - 1;
    }
    for (int32_t i = 0; i < 96; i++) indices[i] = i / 24 * 5 + i / 6 % 4 + offsets[i % 6];
}

static void build_mesh(ts_mesh *mesh, shape kind) {
    size_t triangles = kind == SHEET ? 32
                                     : random_below(kind == TINY   ? 2500
                                                    : kind == VAST ? 6
                                                                   : 60);
    size_t count = 3 * triangles;
    bool awkward = one_in(4);
    float *vertices = random_floats(3 * count, -1, 1, false), *rows[5];
    int32_t *indices = allocate(count * sizeof(int32_t));
    for (size_t i = 0; i < count; i++)
        indices[i] = (int32_t)(kind == MIXED && one_in(3) ? random_below(count) : i);
    for (size_t i = 0; i < triangles && kind != SHEET; i++) {
        shape_triangle(kind == MIXED ? (shape)random_below(SHEET) : kind, vertices + 9 * i);
    }
    if (kind == SHEET) shape_sheet(vertices, indices);
    for (size_t k = 0; k < COUNT(rows); k++) {
        static const size_t widths[] = {3, 2, 2, 4, 4};
        rows[k] = one_in(k == 1 ? 8 : 2)
                      ? NULL
                      : random_floats(widths[k] * count, k == 3 ? 0 : -1, 1, awkward);
    }
    ts_mesh_source source = {.vertex_count = count,
                             .triangle_count = triangles,
                             .vertices = vertices,
                             .normals = rows[0],
                             .uv = rows[1],
                             .uv2 = rows[2],
                             .colors = rows[3],
                             .tangents = rows[4],
                             .indices = indices,
                             .crease_cosine = 0.5F};
    expect(ts_mesh_build(mesh, &source) == TS_MESH_OK && ts_mesh_add_tangents(mesh) &&
               ts_mesh_add_hull(mesh),
           "a mesh was refused");
    for (size_t k = 0; k < COUNT(rows); k++) free(rows[k]);
    free(vertices);
    free(indices);
}

/* Sheared, often mirrored, and now and then flattened or far too large. */
static void place(double matrix[16]) {
    double scale = one_in(20) ? 1e7 : 1;
    bool flat = one_in(12), plain = one_in(3);
    for (int i = 0; i < 12; i++) {
        matrix[i] = plain ? i % 5 == 0 : flat && i < 4 ? 0 : random_between(-1, 1) * scale;
    }
    matrix[15] = 1;
}

static int32_t apply(draft *d, ts_op op, int32_t a, int32_t b, int32_t c) {
    return append_op(d, op, 0, (const int32_t[]){a, b, c});
}

static int32_t of_vectors(draft *d, ts_op op, int32_t a, int32_t b) {
    return append_op(d, op, 0, (const int32_t[]){a, a + 1, a + 2, b, b + 1, b + 2});
}

static void add_output(draft *d, int32_t value) { d->outputs[d->program.output_count++] = value; }

/* Each channel is a lit texel, mixed with any one of the surface's inputs. */
static void write_surface(draft *d, const ts_table *texture, int channels, bool varyings) {
    start_draft(d, TS_INPUT_COUNT, texture, 1);
    int32_t uv = one_in(3) ? TS_IN_uv2 : TS_IN_uv;
    int32_t texel = of_vectors(d, TS_OP_sample, uv, uv + 3);
    int32_t facing = of_vectors(d, TS_OP_cosine, TS_IN_normal, TS_IN_light);
    int32_t lit = apply(d, TS_OP_mad, facing, TS_IN_shadow, HALF);
    int32_t present = one_in(2) ? ONE : apply(d, TS_OP_less, HALF, texel + 3, 0);
    add_output(d, present);
    add_output(d, one_in(4) ? ONE : present);
    for (int k = 0; k < channels; k++) {
        int32_t other = (int32_t)random_below(TS_IN_varyings + (varyings ? 2 : 0));
        int32_t shaded = k % 4 == 3 ? texel + 3 : apply(d, TS_OP_multiply, texel + k % 4, lit, 0);
        add_output(d, apply(d, TS_OP_lerp, shaded, other, HALF));
    }
    check_program(&d->program);
}

static void write_vertex_programs(world *w) {
    start_draft(&w->vertex, TS_INPUT_COUNT, NULL, 0);
    add_output(&w->vertex, of_vectors(&w->vertex, TS_OP_cosine, TS_IN_normal, TS_IN_view));
    add_output(&w->vertex, TS_IN_position);
    check_program(&w->vertex.program);
    start_draft(&w->width, TS_INPUT_COUNT, NULL, 0);
    add_output(&w->width, TS_IN_vertex_color);
    check_program(&w->width.program);
}

static void choose_style(world *w, int index, bool picture) {
    ts_style *style = &w->styles[index];
    style->ordered = picture && index >= STYLES / 2;
    style->layer_count = style->ordered ? 1 + (int)random_below(3) : 1;
    for (int k = 0; k < style->layer_count && style->ordered; k++) {
        style->blends[k] = (uint8_t)random_below(TS_SCREEN + 1);
    }
    style->writes_depth = !style->ordered || one_in(3);
    style->queue = 3000 + (int)random_below(2);
    style->cull = (ts_cull)random_below(3);
    style->receives_shadow = !one_in(4);
    style->ambient[index % 3] = 0.25F;
    if (index % 3 == 2) {
        style->hull_in_world = one_in(2);
        style->hull = random_between(0, one_in(8) ? 1000 : 4) * (style->hull_in_world ? 0.02 : 1);
        style->width = one_in(2) ? &w->width.program : NULL;
        style->cull = TS_CULL_FRONT;
    }
    style->vertex = one_in(3) ? &w->vertex.program : NULL;
    write_surface(&w->programs[index], &w->texture, 4 * style->layer_count, style->vertex != NULL);
    style->program = &w->programs[index].program;
}

static void choose_draws(world *w) {
    for (int i = 0; i < DRAWS; i++) {
        ts_draw *draw = &w->draws[i];
        draw->object = (int32_t)random_below(OBJECTS);
        draw->style = i * STYLES / DRAWS;
        const ts_style *style = &w->styles[draw->style];
        draw->casts_shadow = !(style->hull > 0) && !one_in(4);
        draw->hides = style->ordered && one_in(5) ? draw->object : -1;
        draw->hidden_by = style->ordered && draw->hides < 0 && one_in(2) ? draw->object : -1;
    }
}

static void random_direction(double v[3]) {
    for (int k = 0; k < 3; k++) v[k] = random_between(-1, 1);
    double length = sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
    for (int k = 0; k < 3; k++) v[k] /= length;
}

/* Straight on, or turned half way round some axis; and often among the triangles. */
static void choose_camera(ts_camera *camera) {
    double axis[3] = {0, 0, 1};
    if (!one_in(3)) random_direction(axis);
    for (int i = 0; i < 9; i++)
        camera->axes[i / 3][i % 3] = 2 * axis[i / 3] * axis[i % 3] - (i % 4 == 0);
    camera->perspective = !one_in(3);
    camera->distance = one_in(3) ? 0.5 : 4;
    camera->height = one_in(8) ? 0.01 : one_in(2) ? 2 : 3.3;
    camera->nearest = one_in(4) ? 0.9 * camera->distance : camera->perspective ? 1e-4 : 0;
    camera->farthest = one_in(4) ? camera->distance + 0.5 : INFINITY;
}

static void choose_settings(ts_scene *scene, bool picture) {
    bool square = one_in(4);
    scene->width = square ? 64 : 1 + (int)random_below(150);
    scene->height = square ? 64 : 1 + (int)random_below(100);
    scene->samples = picture && !one_in(3) ? 4 : 1;
    scene->supersample = picture && one_in(5) ? 2 + (int)random_below(2) : 1;
    scene->shadows = one_in(2);
    scene->floats = !picture || one_in(2);
    scene->encode = !one_in(3);
    bool clear = one_in(2);
    for (int k = 0; k < 4 && !clear; k++) scene->background[k] = (float)(k + 1) / 4;
    for (int k = 0; k < 3; k++) scene->light_color[k] = 1;
    if (!one_in(12)) random_direction(scene->light);
    choose_camera(&scene->camera);
}

static void build_world(world *w, int index, bool picture) {
    w->scene = (ts_scene){.meshes = w->pointers,
                          .transforms = (double *)w->transforms,
                          .styles = w->styles,
                          .draws = w->draws,
                          .object_count = OBJECTS,
                          .style_count = STYLES,
                          .draw_count = DRAWS};
    w->texture = random_texture(
        (ts_texture){.width = 32, .height = 16, .levels = 6, .depth = 1, .decode = true});
    for (int i = 0; i < OBJECTS; i++) {
        build_mesh(&w->meshes[i], (shape)(i ? random_below(SHAPES) : (size_t)index % SHAPES));
        w->pointers[i] = &w->meshes[i];
        place(w->transforms[i]);
    }
    write_vertex_programs(w);
    for (int i = 0; i < STYLES; i++) choose_style(w, i, picture);
    choose_draws(w);
    choose_settings(&w->scene, picture);
}

/* Returns the digest of the picture, or of the targets, and whether it is more than one colour. */
static uint64_t draw_world(world *w, bool picture, ts_level level, int threads, bool *varied) {
    ts_scene scene = w->scene;
    size_t pixels = (size_t)scene.width * (size_t)scene.height, each = scene.floats ? 16 : 4;
    char *memory = allocate(pixels * each);
    if (picture) {
        scene.pixels = memory;
    } else {
        w->targets[0] = (ts_target){(void *)memory, 3};
        w->targets[1] = (ts_target){w->targets[0].data + 3 * pixels, 1};
        scene.targets = w->targets;
        scene.target_count = COUNT(w->targets);
    }
    toonshade_set_num_threads(threads);
    expect(!ts_scene_check(&scene) && ts_render(&scene, level, NULL) == TS_OK, "a render failed");
    uint64_t result = digest(0, memory, pixels * each);
    *varied = memcmp(memory, memory + each, (pixels - 1) * each) != 0;
    free(memory);
    return result;
}

static bool check_scene(int index) {
    char name[32];
    bool picture = index % 6 != 5, varied;
    world *w = allocate(sizeof *w);
    snprintf(name, sizeof name, "scene-%d", index);
    seed((uint64_t)index);
    build_world(w, index, picture);
    uint64_t first = draw_world(w, picture, best_level(), 1, &varied);
    EACH_LEVEL(level) {
        int threads = 2 + (index + (int)level) % 4;
        expect(draw_world(w, picture, level, threads, &varied) == first,
               "%s differs at %s with %d threads", name, ts_level_name(level), threads);
    }
    print_digest("raster", name, first);
    for (int i = 0; i < OBJECTS; i++) ts_mesh_free(&w->meshes[i]);
    free_table(&w->texture);
    free(w);
    return varied;
}

void check_raster(void) {
    int drawn = 0;
    uint64_t mode = ts_float_mode_enter();
    for (int index = 0; index < SCENES; index++) drawn += check_scene(index);
    ts_float_mode_restore(mode);
    expect(drawn > SCENES * 3 / 4, "only %d scenes show anything", drawn);
}
