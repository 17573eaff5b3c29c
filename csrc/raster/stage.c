/* Readies a scene for its passes: a plan for each program, and matrices for each draw. */
#include <math.h>
#include <string.h>

#include "raster/frame.h"

static void set_uniform(bool *varying, float *values, int first, int count, const float *from) {
    for (int k = 0; k < count; k++) {
        varying[first + k] = false;
        values[first + k] = from[k];
    }
}

static bool plan_routine(ts_stage *stage, const ts_style *style, const ts_kernels *kernels,
                         const ts_program *program, uint64_t wanted, ts_routine *routine) {
    const ts_scene *scene = stage->scene;
    const float one = 1;
    bool varying[TS_INPUT_COUNT], shadowed = scene->shadows && style->receives_shadow;
    float values[TS_INPUT_COUNT] = {0}, light[3], view[3];
    size_t varyings = program == style->program && style->vertex ? style->vertex->output_count : 0;
    for (size_t i = 0; i < TS_INPUT_COUNT; i++) varying[i] = i < TS_IN_varyings + varyings;
    for (int k = 0; k < 3; k++) {
        light[k] = (float)scene->light[k];
        view[k] = (float)scene->camera.axes[2][k];
    }
    set_uniform(varying, values, TS_IN_light, 3, light);
    set_uniform(varying, values, TS_IN_light_color, 3, scene->light_color);
    set_uniform(varying, values, TS_IN_ambient, 3, style->ambient);
    set_uniform(varying, values, TS_IN_time, 1, &scene->time);
    if (!scene->camera.perspective) set_uniform(varying, values, TS_IN_view, 3, view);
    if (!shadowed || routine->before_shadows) set_uniform(varying, values, TS_IN_shadow, 1, &one);
    if (style->cull != TS_CULL_NONE) set_uniform(varying, values, TS_IN_front_facing, 1, &one);
    if (!ts_plan_build(&routine->plan, program, kernels, varying, values, wanted)) return false;
    for (int i = 0; i < TS_INPUT_COUNT; i++) {
        if (routine->plan.inputs[i] != TS_UNUSED)
            routine->reads |= (uint64_t)1 << (i < 63 ? i : 63);
    }
    if (routine->plan.register_count > stage->register_count) {
        stage->register_count = routine->plan.register_count;
    }
    return true;
}

/* A test that comes out the same everywhere is settled here, and costs nothing per pixel. */
static void settle(const ts_plan *plan, int output, bool *varies, bool *fails) {
    ts_place place = plan->outputs[output];
    *varies = !(place & TS_UNIFORM);
    *fails = !*varies && plan->uniforms[place & ~1U] == 0;
}

static bool plan_role(ts_stage *stage, const ts_kernels *kernels, ts_role *role) {
    const ts_style *style = role->style;
    uint64_t present = 1 << TS_OUT_PRESENT, casts = 1 << TS_OUT_CASTS;
    uint64_t color = style->ordered ? ~casts : ~(casts | present);
    if (!style->ordered && stage->scene->pixels) color &= ~((uint64_t)1 << (TS_OUT_COLOR + 3));
    role->casts.before_shadows = role->vertex.before_shadows = role->width.before_shadows = true;
    if (!plan_routine(stage, style, kernels, style->program, color, &role->color) ||
        !plan_routine(stage, style, kernels, style->program, present, &role->present) ||
        !plan_routine(stage, style, kernels, style->program, casts, &role->casts) ||
        (style->vertex &&
         !plan_routine(stage, style, kernels, style->vertex, UINT64_MAX, &role->vertex)) ||
        (style->width && !plan_routine(stage, style, kernels, style->width, 1, &role->width))) {
        return false;
    }
    settle(&role->present.plan, TS_OUT_PRESENT, &role->cutout, &role->absent);
    settle(&role->casts.plan, TS_OUT_CASTS, &role->cutout_shadow, &role->shadowless);
    role->varying_quads = style->vertex ? (style->vertex->output_count + 3) / 4 : 0;
    role->varying_sides = style->cull == TS_CULL_NONE ? 2 : 1;
    if ((size_t)style->layer_count > stage->most_layers)
        stage->most_layers = (size_t)style->layer_count;
    return true;
}

/* The 3 x 3 part, scaled so that a rotation keeps lengths. */
static ts_matrix without_scale(ts_matrix m) {
    double largest = 0, square = 0;
    for (int i = 0; i < 9; i++) largest = fmax(largest, fabs(m.rows[i / 3][i % 3]));
    for (int i = 0; i < 9 && largest > 0; i++) {
        double x = m.rows[i / 3][i % 3] /= largest;
        square += x * x / 3;
    }
    for (int i = 0; i < 12 && largest > 0; i++) {
        m.rows[i / 4][i % 4] = i % 4 == 3 ? 0 : m.rows[i / 4][i % 4] / sqrt(square);
    }
    return m;
}

static void place(const ts_stage *stage, ts_placed *placed) {
    const ts_scene *scene = stage->scene;
    const double *transform = scene->transforms + 16 * (size_t)placed->draw->object;
    placed->placement = ts_place_mesh(placed->mesh, transform, scene->camera.target, stage->unit);
    ts_matrix turn = without_scale(placed->placement), cofactors = {{{0}}};
    double determinant = 0, reach = 1;
    for (int i = 0; i < 3; i++) {
        const double *a = turn.rows[(i + 1) % 3], *b = turn.rows[(i + 2) % 3];
        for (int k = 0; k < 3; k++) {
            cofactors.rows[i][k] =
                a[(k + 1) % 3] * b[(k + 2) % 3] - a[(k + 2) % 3] * b[(k + 1) % 3];
        }
        determinant += turn.rows[i][0] * cofactors.rows[i][0];
        for (int k = 0; k < 4; k++) reach = fmax(reach, fabs(placed->placement.rows[i][k]));
    }
    placed->mirrored = determinant < 0;
    for (int i = 0; i < 9 && placed->mirrored; i++) cofactors.rows[i / 3][i % 3] *= -1;
    placed->normal_matrix = without_scale(cofactors);
    placed->slack = (float)(reach * 0x1p-21);
    ts_round_matrix(&placed->placement, placed->to_stage);
    ts_round_matrix(&placed->normal_matrix, placed->to_normals);
    placed->turned = false;
    for (int i = 0; i < 9; i++)
        placed->turned |= placed->to_normals[i / 3][i % 3] != (float)(i % 4 == 0);
    ts_round_matrix(&turn, placed->to_tangents);
    if (scene->frames) {
        memcpy(turn.rows, scene->frames + 16 * (size_t)placed->draw->object, sizeof turn.rows);
        turn = without_scale(turn);
    }
    ts_round_matrix(&turn, placed->axes);
}

static void aim_camera(ts_stage *stage) {
    const ts_scene *scene = stage->scene;
    const ts_camera *camera = &scene->camera;
    ts_lens *lens = &stage->lens;
    stage->unit = camera->height;
    lens->perspective = camera->perspective;
    lens->width = scene->width * scene->supersample;
    lens->height = scene->height * scene->supersample;
    for (int i = 0; i < 9; i++) {
        lens->from_stage.rows[i / 3][i % 3] = camera->axes[i / 3][i % 3] * (i < 3 ? 1 : -1);
    }
    /* Without perspective, w counts from the target, which keeps the digits of a distant eye. */
    double eye = camera->distance / stage->unit, origin = camera->perspective ? 0 : eye;
    lens->from_stage.rows[2][3] = eye - origin;
    lens->focal = (float)(lens->height * (camera->perspective ? eye : 1));
    lens->nearest = (float)(camera->nearest / stage->unit - origin);
    lens->farthest = (float)(camera->farthest / stage->unit - origin);
    if (camera->perspective && !(lens->nearest > 1e-20F)) lens->nearest = 1e-20F;
}

/* A hull under a thousandth of a pixel wide would only fight with its surface. */
static bool is_hairline(const ts_stage *stage, const ts_style *style) {
    double pixels = style->hull * (style->hull_in_world ? stage->lens.height / stage->unit : 1);
    return style->hull > 0 && pixels < 1e-3;
}

static size_t varying_rows(const ts_placed *placed) {
    const ts_role *role = placed->role;
    return role->varying_sides * role->varying_quads *
           (placed->mesh->vertex_count + TS_MESH_PADDING);
}

bool ts_stage_set(ts_stage *stage, const ts_kernels *kernels) {
    const ts_scene *scene = stage->scene;
    stage->roles = ts_reserve(stage, &stage->memory->roles, scene->style_count * sizeof(ts_role));
    if (!stage->roles) return false;
    memset(stage->roles, 0, scene->style_count * sizeof(ts_role));
    for (size_t i = 0; i < scene->style_count; i++) {
        stage->roles[i].style = &scene->styles[i];
        if (!plan_role(stage, kernels, &stage->roles[i])) return false;
    }
    aim_camera(stage);
    stage->placed =
        ts_reserve(stage, &stage->memory->placed, scene->draw_count * sizeof(ts_placed));
    if (!stage->placed) return false;
    size_t rows = 0;
    for (const ts_draw *draw = scene->draws; draw < scene->draws + scene->draw_count; draw++) {
        const ts_mesh *mesh = scene->meshes[draw->object];
        if (!mesh->triangle_count || stage->roles[draw->style].absent ||
            is_hairline(stage, &scene->styles[draw->style]))
            continue;
        ts_placed *placed = &stage->placed[stage->placed_count++];
        placed->draw = draw;
        placed->mesh = mesh;
        placed->maps = 0;
        placed->queue = scene->styles[draw->style].queue;
        placed->role = &stage->roles[draw->style];
        place(stage, placed);
        rows += varying_rows(placed);
    }
    ts_float4 *varyings = ts_reserve(stage, &stage->memory->varyings, rows * sizeof(ts_float4));
    for (size_t i = 0; varyings && i < stage->placed_count;
         varyings += varying_rows(&stage->placed[i++])) {
        stage->placed[i].varyings = varyings;
    }
    return !stage->out_of_memory;
}

void ts_stage_clear(ts_stage *stage) {
    for (size_t i = 0; stage->roles && i < stage->scene->style_count; i++) {
        ts_role *role = &stage->roles[i];
        ts_routine *routines[] = {&role->color, &role->present, &role->casts, &role->vertex,
                                  &role->width};
        for (size_t k = 0; k < 5; k++) ts_plan_free(&routines[k]->plan);
    }
}
