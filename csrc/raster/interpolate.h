/* Fills a program's input registers for a block of points on triangles. Only what it reads is
 * computed, each in a loop of its own. */
#ifndef TS_INTERPOLATE_H
#define TS_INTERPOLATE_H

#include "raster/shadow_lookup.h"

/* Fragments, or vertices: those have one corner three times over. */
typedef struct {
    _Alignas(64) int32_t corners[3][TS_BLOCK];
    /* The first corner's weight follows from the others, so its row holds the slopes' scale. */
    float weights[3][TS_BLOCK];
    float slopes[2][3][TS_BLOCK]; /* of the weights, per pixel, if needed */
    float screen[2][TS_BLOCK];    /* pixels from the centre of the picture */
    int32_t back[TS_BLOCK];       /* -1 on a back face */
    float unread[TS_BLOCK];       /* takes the inputs that the routine has no use for */
} points;

/* The points from `first` up to `end`, which lie on one draw. */
typedef struct {
    const ts_stage *stage;
    const ts_placed *placed;
    const ts_routine *routine;
    float *registers;
    points *at;
    size_t first, end;
    bool view_from_position; /* `screen` is not the camera's */
} stretch;

#define INPUT_BITS(name) (((uint64_t)2 << TS_IN_##name##_last) - ((uint64_t)1 << TS_IN_##name))
#define READS(routine, name) (((routine)->reads & INPUT_BITS(name)) != 0)
#define ALONG(s) for (size_t i = (s)->first, end_ = (s)->end; i < end_; i += LANES)

INLINE bool needs_slopes(const ts_routine *r) {
    return READS(r, uv_dx) || READS(r, uv_dy) || READS(r, uv2_dx) || READS(r, uv2_dy);
}

INLINE void find_inputs(const stretch *s, int first, int count, float **to) {
    UNROLLED for (int k = 0; k < count; k++) {
        ts_place place = s->routine->plan.inputs[first + k];
        to[k] = place == TS_UNUSED ? s->at->unread : s->registers + place;
    }
}

INLINE void put(float *const *to, int count, size_t i, const vf *values) {
    UNROLLED for (int k = 0; k < count; k++) store(to[k] + i, values[k]);
}

static void put_constant(const stretch *s, int input, float value) {
    float *to;
    find_inputs(s, input, 1, &to);
    ALONG (s) store(to + i, splat(value));
}

INLINE vf weigh(const float weights[3][TS_BLOCK], size_t i, vf a, vf b, vf c) {
    /* From the first corner, so that a value that all three share comes out exactly. */
    return mad(load(weights[2] + i), c - a, mad(load(weights[1] + i), b - a, a));
}

/* Reads rows at each corner, moved on by `shift` rows, and weighs them. */
INLINE void interpolate(const points *at, size_t i, const ts_float4 *rows, const vi *shift,
                        vf corners[3][4], vf out[4]) {
    UNROLLED for (int c = 0; c < 3; c++) {
        int32_t moved[LANES];
        if (shift) spill(moved, load_int(at->corners[c] + i) + *shift);
        gather4(rows, shift ? moved : at->corners[c] + i, sizeof *rows, corners[c]);
    }
    UNROLLED for (int k = 0; k < 4; k++) out[k] =
        weigh(at->weights, i, corners[0][k], corners[1][k], corners[2][k]);
}

/* One texture coordinate, and its change to the right and down: inputs `first`, + 2 and + 4. */
typedef struct {
    float *to[3];
    bool slopes;
} coordinate;

INLINE coordinate find_coordinate(const stretch *s, int first) {
    coordinate c = {.slopes = needs_slopes(s->routine)};
    UNROLLED for (int k = 0; k < 3; k++) find_inputs(s, first + 2 * k, 1, &c.to[k]);
    return c;
}

INLINE void put_coordinate(const points *at, const coordinate *c, size_t i, vf corners[3][4], int k,
                           vf value) {
    store(c->to[0] + i, value);
    if (!c->slopes) return;
    UNROLLED for (int axis = 0; axis < 2; axis++) {
        vf sum = load(at->slopes[axis][0] + i) * (corners[0][k] - value);
        sum = mad(load(at->slopes[axis][1] + i), corners[1][k] - value, sum);
        sum = mad(load(at->slopes[axis][2] + i), corners[2][k] - value, sum);
        store(c->to[1 + axis] + i, sum * load(at->weights[0] + i));
    }
}

INLINE void fill_normal_and_v(const stretch *s, bool with_v) {
    float *normal[3];
    find_inputs(s, TS_IN_normal, 3, normal);
    coordinate v = find_coordinate(s, TS_IN_uv + 1);
    const ts_float4 *rows = s->placed->mesh->normals;
    const points *at = s->at;
    bool turned = s->placed->turned;
    ALONG (s) {
        vf corners[3][4], n[4];
        interpolate(at, i, rows, NULL, corners, n);
        if (turned) apply_matrix(s->placed->to_normals, n, false, n);
        put(normal, 3, i, n);
        if (with_v) put_coordinate(at, &v, i, corners, 3, n[3]);
    }
}

/* Of the points on triangles that just face away from the light, those that are tested as if they
 * faced it: see shadow_lookup.h. */
static vi counts_as_lit(const stretch *s, size_t i, vi grazing, receivers *r) {
    const ts_placed *placed = s->placed;
    size_t j = i / LANES;
    vf light[3], p[3][4], n[3][4], smooth[4], point[4], edges[3][3], face[3], across[3];
    UNROLLED for (int k = 0; k < 3; k++) light[k] = splat(placed->normals_to_maps[2][k]);
    interpolate(s->at, i, placed->mesh->normals, NULL, n, smooth);
    vf facing = dot3(smooth, light), first = dot3(n[0], light), height = splat(0);
    if (!any(grazing &= facing > -0.3F)) return grazing;
    interpolate(s->at, i, placed->mesh->positions, NULL, p, point);
    UNROLLED for (int c = 0; c < 3; c++) {
        UNROLLED for (int k = 0; k < 3; k++) edges[c][k] =
            (p[(c + 2) % 3][k] - p[(c + 1) % 3][k]) * 0x1p16F;
        height = greater(
            dot3((vf[3]){p[c][0] - point[0], p[c][1] - point[1], p[c][2] - point[2]}, smooth),
            height);
    }
    /* How `facing` changes toward the light. The margin keeps rounding from hollowing a cylinder.
     */
    cross3(edges[1], edges[2], face);
    cross3(light, face, across);
    vf change = mad(dot3(n[1], light) - first, dot3(edges[1], across),
                    (dot3(n[2], light) - first) * dot3(edges[2], across));
    vi hollow = change < -1e-3F * 0x1p-16F * dot3(face, face);
    /* Normals that an artist has turned further than this say nothing about the surface. */
    vi lit = grazing & (facing > 0) & (facing < r->normals[2][j] + 0.15F);
    UNROLLED for (int k = 0; k < 3; k++) point[k] = mad(smooth[k], 2.0F * height, point[k]);
    apply_matrix(placed->to_stage, point, true, point);
    UNROLLED for (int k = 0; k < 3; k++) r->points[k][j] =
        choose(lit & ~hollow, point[k], r->points[k][j]);
    return lit | (grazing & hollow);
}

static void fill_placed(const stretch *s, const receivers *r) {
    const ts_camera *camera = &s->stage->scene->camera;
    float *position[3], *view[3], *depth, unit = (float)s->stage->unit;
    find_inputs(s, TS_IN_position, 3, position);
    find_inputs(s, TS_IN_view, 3, view);
    find_inputs(s, TS_IN_depth, 1, &depth);
    ALONG (s) {
        vf ahead = splat((float)camera->distance);
        UNROLLED for (int k = 0; k < 3; k++) {
            vf p = r->points[k][i / LANES];
            store(position[k] + i, mad(p, splat(unit), splat((float)camera->target[k])));
            ahead = mad(p, splat((float)-camera->axes[2][k] * unit), ahead);
            float eye = (float)(camera->axes[2][k] * camera->distance / s->stage->unit);
            if (s->view_from_position) store(view[k] + i, eye - p);
        }
        store(depth + i, ahead);
    }
}

/* The receivers' normals come in of any length, and in mesh space. */
static void fill_shadow(const stretch *s, receivers *r) {
    float *shadow;
    find_inputs(s, TS_IN_shadow, 1, &shadow);
    vi hull = splat_int(-(s->placed->role->style->hull > 0));
    ALONG (s) {
        size_t j = i / LANES;
        vf n[3] = {r->normals[0][j], r->normals[1][j], r->normals[2][j]};
        apply_matrix(s->placed->normals_to_maps, n, false, n);
        vf scale = rough_inverse_root(dot3(n, n) + 1e-30F);
        UNROLLED for (int k = 0; k < 3; k++) r->normals[k][j] = n[k] * scale;
    }
    ALONG (s) {
        size_t j = i / LANES;
        vi front = ~load_int(s->at->back + i) | hull, turned = r->normals[2][j] < 0;
        vi grazing = front & turned & (r->normals[2][j] > -0.5F);
        r->turned[j] = any(grazing) ? turned & ~counts_as_lit(s, i, grazing, r) : turned;
        r->averted[j] = front & r->turned[j];
    }
    find_light(s->stage, r, s->first / LANES, s->end / LANES, s->placed, (vf *)shadow);
}

static void fill_position_and_u(const stretch *s, bool with_u, bool placed, bool shadowed) {
    receivers r;
    coordinate u = find_coordinate(s, TS_IN_uv);
    const ts_float4 *rows = s->placed->mesh->positions;
    ALONG (s) {
        vf corners[3][4], p[4], edges[2][3];
        interpolate(s->at, i, rows, NULL, corners, p);
        if (with_u) put_coordinate(s->at, &u, i, corners, 3, p[3]);
        if (!placed && !shadowed) continue;
        apply_matrix(s->placed->to_stage, p, true, p);
        UNROLLED for (int k = 0; k < 3;
                      k++) { /* enlarged, so that tiny triangles' squares survive */
            r.points[k][i / LANES] = p[k];
            edges[0][k] = (corners[1][k] - corners[0][k]) * 0x1p40F;
            edges[1][k] = corners[2][k] - corners[0][k];
        }
        cross3(edges[0], edges[1], p);
        UNROLLED for (int k = 0; k < 3; k++) r.normals[k][i / LANES] = p[k];
    }
    if (placed) fill_placed(s, &r);
    if (shadowed) fill_shadow(s, &r);
}

static void fill_view(const stretch *s) {
    const double (*axes)[3] = s->stage->scene->camera.axes;
    float *view[3];
    find_inputs(s, TS_IN_view, 3, view);
    for (int k = 0; k < 3; k++) {
        vf right = splat((float)(-axes[0][k] / s->stage->lens.focal));
        vf down = splat((float)(axes[1][k] / s->stage->lens.focal)),
           back = splat((float)axes[2][k]);
        ALONG (s)
            store(view[k] + i, mad(load(s->at->screen[0] + i), right,
                                   mad(load(s->at->screen[1] + i), down, back)));
    }
}

static void fill_uv2(const stretch *s) {
    const ts_mesh *mesh = s->placed->mesh;
    for (int k = 0; k < 2; k++) { /* without a second set, the first stands in */
        coordinate c = find_coordinate(s, TS_IN_uv2 + k);
        const ts_float4 *rows = mesh->uv2 ? mesh->uv2 : k ? mesh->normals : mesh->positions;
        int field = mesh->uv2 ? k : 3;
        ALONG (s) {
            vf corners[3][4], value[4];
            interpolate(s->at, i, rows, NULL, corners, value);
            put_coordinate(s->at, &c, i, corners, field, value[field]);
        }
    }
}

/* The handedness is glTF's, and 0 on a triangle whose UVs lie on a line. */
static void fill_tangent(const stretch *s) {
    const ts_mesh *mesh = s->placed->mesh;
    float *tangent[4];
    find_inputs(s, TS_IN_tangent, 4, tangent);
    ALONG (s) {
        vf u[3][4], v[3][4], t[4];
        interpolate(s->at, i, mesh->positions, NULL, u, t);
        interpolate(s->at, i, mesh->normals, NULL, v, t);
        vf one = (u[1][3] - u[0][3]) * (v[2][3] - v[0][3]),
           other = (u[2][3] - u[0][3]) * (v[1][3] - v[0][3]);
        vi reversed = one - other < 0, usable = magnitude(one - other) > 1e-5F * magnitude(one);
        vi shift = reversed & (mesh->authored_tangents ? 0 : (int32_t)mesh->vertex_count);
        interpolate(s->at, i, mesh->tangents, &shift, u, t);
        vi left_handed = mesh->authored_tangents ? t[3] < 0 : ~reversed;
        t[3] = where(usable, flip_sign(splat(s->placed->mirrored ? -1 : 1), left_handed));
        apply_matrix(s->placed->to_tangents, t, false, t);
        put(tangent, 4, i, t);
    }
}

/* Four inputs from rows, or from the rows `back_rows` further on for back faces. */
static void fill_rows(const stretch *s, int first, const ts_float4 *rows, size_t back_rows) {
    float *to[4];
    find_inputs(s, first, 4, to);
    ALONG (s) {
        vf corners[3][4], value[4];
        vi shift = load_int(s->at->back + i) & (int32_t)back_rows;
        interpolate(s->at, i, rows, &shift, corners, value);
        put(to, 4, i, value);
    }
}

/* Where a draw keeps one quad of its varyings, for one side. */
INLINE ts_float4 *varying_rows(const ts_placed *placed, size_t quad, size_t side) {
    size_t sides = placed->role->varying_sides;
    return placed->varyings +
           (quad * sides + side % sides) * (placed->mesh->vertex_count + TS_MESH_PADDING);
}

static void fill_object(const stretch *s) {
    const ts_routine *r = s->routine;
    const ts_placed *placed = s->placed;
    if (READS(r, right) || READS(r, up) || READS(r, forward)) {
        for (int k = 0; k < 9; k++) put_constant(s, TS_IN_right + k, placed->axes[k % 3][k / 3]);
    }
    if (READS(r, object_id)) put_constant(s, TS_IN_object_id, (float)placed->draw->object);
    if (READS(r, vertex_color) && placed->mesh->colors) {
        fill_rows(s, TS_IN_vertex_color, placed->mesh->colors, 0);
    } else if (READS(r, vertex_color)) {
        for (int k = 0; k < 4; k++) put_constant(s, TS_IN_vertex_color + k, 1);
    }
    for (size_t q = 0; q < placed->role->varying_quads && r->reads >> TS_IN_varyings; q++) {
        const ts_float4 *front = varying_rows(placed, q, 0);
        fill_rows(s, TS_IN_varyings + 4 * (int)q, front,
                  (size_t)(varying_rows(placed, q, 1) - front));
    }
}

static void fill_inputs(const stretch *s) {
    const ts_routine *r = s->routine;
    bool uv = READS(r, uv) || READS(r, uv_dx) || READS(r, uv_dy);
    bool placed =
        READS(r, position) || READS(r, depth) || (READS(r, view) && s->view_from_position);
    bool shadowed = READS(r, shadow) && s->stage->map_count;
    if (uv) fill_normal_and_v(s, true);
    if (!uv && READS(r, normal)) fill_normal_and_v(s, false);
    if (uv || placed || shadowed) fill_position_and_u(s, uv, placed, shadowed);
    if (READS(r, shadow) && !shadowed) put_constant(s, TS_IN_shadow, 1);
    if (READS(r, view) && !s->view_from_position) fill_view(s);
    if (READS(r, uv2) || READS(r, uv2_dx) || READS(r, uv2_dy)) fill_uv2(s);
    if (READS(r, tangent)) fill_tangent(s);
    if (READS(r, front_facing)) {
        float *facing;
        find_inputs(s, TS_IN_front_facing, 1, &facing);
        ALONG (s) store(facing + i, where(~load_int(s->at->back + i), splat(1)));
    }
    fill_object(s);
}

/* Runs a routine on `count` points. The rest of the last chunk repeats the last vector. */
static ts_frame run_routine(const ts_routine *routine, float *registers, size_t count) {
    const ts_plan *plan = &routine->plan;
    for (size_t i = count; i & (plan->kernels->chunk - 1); i += LANES) {
        for (float *r = registers + i; r < registers + plan->input_registers * TS_BLOCK;
             r += TS_BLOCK) {
            store(r, load(r - LANES));
        }
    }
    return ts_plan_run(plan, registers, count);
}

INLINE vf load_output(const ts_frame *frame, ts_place place, size_t i) {
    return load(ts_locate(frame, place) + (i & ts_index_mask(place)));
}

INLINE float *reserve_registers(ts_stage *stage, ts_slot *slot) {
    return ts_reserve(stage, &slot->registers, stage->register_count * TS_BLOCK * sizeof(float));
}

#endif
