/* The first phase: vertices to the screen, with their hull offsets and vertex programs. */
#include "raster/interpolate.h"

/* Keeps a hull behind the surface that it touches, as a fraction of the depth. */
#define HULL_SETBACK 0x1p-16F
#define HULL_RETREAT 2.0F /* widths */

/* Runs a vertex program on `count` vertices from `first` on. */
static ts_frame shade_vertices(const ts_pass *pass, const ts_placed *placed,
                               const ts_routine *routine, float *registers, size_t first,
                               size_t count, int32_t back) {
    points at;
    stretch s = {pass->stage, placed, routine, registers, &at, 0, count, true};
    ALONG (&s) {
        for (int c = 0; c < 3; c++) {
            store_int(at.corners[c] + i, lane_index() + (int32_t)(first + i));
            store(at.weights[c] + i, splat(0));
            for (int axis = 0; axis < 2; axis++) store(at.slopes[axis][c] + i, splat(0));
        }
        store_int(at.back + i, splat_int(back));
    }
    fill_inputs(&s);
    return run_routine(routine, registers, count);
}

static void find_varyings(const ts_pass *pass, const ts_placed *placed, float *registers,
                          size_t first, size_t count) {
    const ts_role *role = placed->role;
    for (int32_t side = 0; side < (int32_t)role->varying_sides; side++) {
        ts_frame frame =
            shade_vertices(pass, placed, &role->vertex, registers, first, count, -side);
        for (size_t q = 0; q < role->varying_quads; q++) {
            for (size_t i = 0; i < count; i += LANES) {
                vf v[4] = {0};
                for (size_t k = 0; k < 4 && 4 * q + k < role->style->vertex->output_count; k++) {
                    v[k] = load_output(&frame, role->vertex.plan.outputs[4 * q + k], i);
                }
                store4(varying_rows(placed, q, (size_t)side) + first + i, sizeof(ts_float4), v);
            }
        }
    }
}

/* Pushes view-space points out along their normals, by `scale` times the hull's width. Returns
 * which of them are sharp. */
INLINE vi inflate(const ts_pass *pass, const ts_actor *actor, size_t first, vf scale, vf p[3]) {
    const ts_style *style = actor->placed->role->style;
    const ts_lens *lens = pass->lens;
    vf n[4], ray[3] = {splat(0), splat(0), splat(1)}, depth = splat(1);
    load4((const char *)(actor->placed->mesh->hull->normals + first), sizeof(ts_float4), n);
    apply_matrix(actor->normals_to_view, n, false, n);
    vf shrink = 1.0F / root(dot3(n, n) + 1e-30F);
    UNROLLED for (int k = 0; k < 3; k++) n[k] *= shrink;
    if (lens->perspective) {
        depth = greater(p[2], splat(lens->nearest));
        UNROLLED for (int k = 0; k < 2; k++) ray[k] = p[k] / depth;
    }
    vf sideways[2] = {mad(-ray[0], n[2], n[0]), mad(-ray[1], n[2], n[1])};
    vf width = scale * (float)(style->hull / pass->stage->unit);
    if (!style->hull_in_world) {
        /* Toward the sides of a wide picture, perspective stretches what is across the ray. */
        vf along = dot3(n, ray), across = greater(1.0F - along * along / dot3(ray, ray), splat(0));
        vf stretched = mad(sideways[0], sideways[0], sideways[1] * sideways[1]);
        vf even = root((across + 1e-3F) / (stretched + 1e-3F));
        width = scale * depth * (float)(style->hull / lens->focal);
        UNROLLED for (int k = 0; k < 3; k++) n[k] *= even;
    }
    for (uint32_t sharp = sign_bits((vi)n[3] != 0); sharp; sharp &= sharp - 1) {
        int lane = __builtin_ctz(sharp);
        float offset[2] = {sideways[0][lane], sideways[1][lane]};
        ts_miter(actor, lens->perspective, first + (size_t)lane, ((vi)n[3])[lane], offset);
        for (int k = 0; k < 2; k++) n[k][lane] = offset[k] + ray[k][lane] * n[2][lane];
    }
    UNROLLED for (int k = 0; k < 3; k++) p[k] = mad(n[k], width, p[k]);
    /* A width that was not chosen for the model would bring the hulls of its hollows, such as a
     * mouth, out through the skin. Moving away along the ray changes nothing else. */
    vf retreat = width * (style->hull_in_world ? 0 : HULL_RETREAT);
    if (lens->perspective) {
        UNROLLED for (int k = 0; k < 3; k++) p[k] *= retreat / depth + (1 + HULL_SETBACK);
    } else {
        p[2] += mad(magnitude(p[2]) + 1.0F, splat(HULL_SETBACK), retreat);
    }
    return (vi)n[3] != 0;
}

INLINE void store_projected(const ts_lens *lens, const vf p[3], vi sharp, ts_vertex *to) {
    vf w = lens->perspective ? p[2] : splat(1), inverse = 1.0F / w, out[4];
    vi fits = (p[2] >= lens->nearest) & (p[2] < 1e30F), code = (p[2] < lens->nearest) & TS_OUT_NEAR;
    UNROLLED for (int k = 0; k < 2; k++) {
        int side = k ? lens->height : lens->width;
        vf at = p[k] * lens->focal, edge = w * ((float)side / 2 + 1);
        code |= ((at < -edge) & (TS_OUT_LEFT << 2 * k)) | ((at > edge) & (TS_OUT_RIGHT << 2 * k));
        at *= inverse;
        fits &= magnitude(at) < (float)(TS_GUARD - 1);
        at = confine(at, splat(-TS_GUARD), splat(TS_GUARD));
        out[k] = (vf)(to_int(round_even(at * (float)TS_PIXEL)) + side * (TS_PIXEL / 2));
    }
    out[2] = lens->perspective ? inverse : -p[2];
    UNROLLED for (int k = 0; k < 3; k++) out[k] = choose(fits, out[k], p[k]);
    out[3] = (vf)(code | (sharp & TS_SHARP) | (~fits & TS_UNPROJECTED));
    store4(to, sizeof *to, out);
}

/* At most a block of one actor's vertices. */
static void project_block(const ts_pass *pass, const ts_actor *actor, float *registers,
                          size_t first, size_t count) {
    const ts_placed *placed = actor->placed;
    const ts_role *role = placed->role;
    const ts_lens lens = *pass->lens;
    ts_frame widths = {0};
    if (role->style->vertex && (!pass->map || role->cutout_shadow)) {
        find_varyings(pass, placed, registers, first, count);
    }
    if (role->style->width)
        widths = shade_vertices(pass, placed, &role->width, registers, first, count, 0);
    for (size_t i = 0; i < count; i += LANES) {
        vf p[4];
        vi sharp = splat_int(0);
        load4((const char *)(placed->mesh->positions + first + i), sizeof(ts_float4), p);
        apply_matrix(actor->to_view, p, true, p);
        if (role->style->hull > 0) {
            vf scale = role->style->width ? load_output(&widths, role->width.plan.outputs[0], i)
                                          : splat(1);
            sharp = inflate(pass, actor, first + i, greater(scale, splat(0)), p);
        }
        store_projected(&lens, p, sharp, pass->vertices + actor->first_vertex + first + i);
    }
}

static void project_task(void *context, size_t index, int slot) {
    const ts_pass *pass = context;
    float *registers = reserve_registers(pass->stage, &pass->stage->memory->slots[slot]);
    size_t vertex = index * TS_VERTICES_PER_TASK, end = vertex + TS_VERTICES_PER_TASK;
    const ts_actor *actor = ts_actor_at(pass, vertex, true);
    while (registers && vertex < end && actor < pass->actors + pass->actor_count) {
        size_t stop = actor[1].first_vertex < end ? actor[1].first_vertex : end;
        size_t count = stop - vertex < TS_BLOCK ? stop - vertex : TS_BLOCK;
        project_block(pass, actor, registers, vertex - actor->first_vertex, count);
        vertex += count;
        actor += vertex == actor[1].first_vertex;
    }
}
