/* Chooses the shadow maps. The first covers the casters around the camera's target, with texels
 * about the size of pixels, so no floor can blur it. A second covers the casters that reach beyond.
 */
#include <math.h>

#include "raster/frame.h"

enum { LONGEST_SIDE = 2048, SHORTEST_SIDE = 32, BORDER = 8 };

/* Across the light, in stage units. */
typedef struct {
    double low[2], high[2];
} region;

static const region NOWHERE = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};

static double span_of(region r) { return fmax(r.high[0] - r.low[0], r.high[1] - r.low[1]); }
static bool is_empty(region r) { return !(r.low[0] <= r.high[0] && r.low[1] <= r.high[1]); }

static region joined(region a, region b) {
    return (region){{fmin(a.low[0], b.low[0]), fmin(a.low[1], b.low[1])},
                    {fmax(a.high[0], b.high[0]), fmax(a.high[1], b.high[1])}};
}

static region common(region a, region b) {
    return (region){{fmax(a.low[0], b.low[0]), fmax(a.low[1], b.low[1])},
                    {fmin(a.high[0], b.high[0]), fmin(a.high[1], b.high[1])}};
}

static bool contains(region outer, region inner) {
    return outer.low[0] <= inner.low[0] && outer.low[1] <= inner.low[1] &&
           outer.high[0] >= inner.high[0] && outer.high[1] >= inner.high[1];
}

/* The middle of a draw along a direction, and how far it reaches: the tighter of box and ball. */
static double reach_along(const ts_placed *placed, const double *direction, double *middle) {
    const ts_mesh *mesh = placed->mesh;
    const double (*m)[4] = placed->placement.rows;
    double box = 0, square = 0;
    *middle = direction[0] * m[0][3] + direction[1] * m[1][3] + direction[2] * m[2][3];
    for (int k = 0; k < 3; k++) {
        double slope = direction[0] * m[0][k] + direction[1] * m[1][k] + direction[2] * m[2][k];
        *middle += slope * ((double)mesh->low[k] + mesh->high[k]) / 2;
        box += fabs(slope) * ((double)mesh->high[k] - mesh->low[k]) / 2;
        square += slope * slope;
    }
    return fmin(box, sqrt(square) * mesh->radius);
}

static region region_of(const ts_placed *placed, const ts_matrix *axes) {
    region r;
    for (int k = 0; k < 2; k++) {
        double middle, reach = reach_along(placed, axes->rows[k], &middle);
        r.low[k] = middle - reach;
        r.high[k] = middle + reach;
    }
    return r;
}

/* Right, down and forward for a lens that looks along the light (Duff et al. 2017). */
static ts_matrix light_axes(const double *light) {
    double x = -light[0], y = -light[1], z = -light[2];
    double sign = z < 0 ? -1 : 1, a = -1 / (sign + z), b = x * y * a;
    return (ts_matrix){{{1 + sign * x * x * a, sign * b, -sign * x, 0},
                        {b, sign + y * y * a, -y, 0},
                        {x, y, z, 0}}};
}

/* A flat caster with everything on its lit side shadows nothing. */
static bool is_floor(const ts_stage *stage, const ts_placed *flat) {
    int axis = 0;
    while (axis < 3 && flat->mesh->low[axis] != flat->mesh->high[axis]) axis++;
    if (axis == 3) return false;
    double up[3], level, facing = 0;
    for (int k = 0; k < 3; k++)
        facing += flat->normal_matrix.rows[k][axis] * stage->scene->light[k];
    for (int k = 0; k < 3; k++) up[k] = flat->normal_matrix.rows[k][axis] * (facing < 0 ? -1 : 1);
    reach_along(flat, up, &level);
    for (size_t i = 0; i < stage->placed_count; i++) {
        double middle, reach = reach_along(&stage->placed[i], up, &middle);
        if (middle - reach < level - 1e-4 * reach - 1e-9) return false;
    }
    return true;
}

static void add_map(ts_stage *stage, const ts_matrix *axes, region r, double pixel) {
    ts_shadow_map *map = &stage->maps[stage->map_count++];
    double span = span_of(r);
    double texel = fmax(fmin(pixel, span / SHORTEST_SIDE), span / (LONGEST_SIDE - 2 * BORDER - 1));
    texel = fmax(texel, pixel / 64);
    int sides[2];
    ts_lens *lens = &map->lens;
    for (int i = 0; i < 3; i++) {
        for (int k = 0; k < 3; k++) lens->from_stage.rows[i][k] = axes->rows[i][k] / texel;
        lens->from_stage.rows[i][3] = i < 2 ? -(r.low[i] + r.high[i]) / (2 * texel) : 0;
        if (i < 2) sides[i] = (int)((r.high[i] - r.low[i]) / texel) + 1 + 2 * BORDER;
    }
    ts_matrix to_texels = lens->from_stage;
    for (int k = 0; k < 2; k++) to_texels.rows[k][3] += sides[k] / 2.0 - 1.5;
    for (int k = 0; k < 3; k++) to_texels.rows[2][k] *= -1;
    ts_round_matrix(&to_texels, map->from_stage);
    map->texels_per_unit = (float)(1 / texel);
    *lens = (ts_lens){lens->from_stage, false, 1, -1e30F, INFINITY, sides[0], sides[1]};
}

void ts_fit_shadow_maps(ts_stage *stage) {
    const double *light = stage->scene->light;
    ts_matrix axes = light_axes(light);
    ts_placed *placed = stage->placed, *end = placed + stage->placed_count, *widest = NULL;
    double aspect = (double)stage->lens.width / stage->lens.height, widest_span = 0;
    double radius = 0.6 * sqrt(1 + aspect * aspect); /* the picture is one stage unit high */
    bool received = false;
    for (ts_placed *p = placed; p < end; p++) {
        ts_matrix normals = ts_compose(&axes, &p->normal_matrix);
        for (int k = 0; k < 3; k++) normals.rows[2][k] *= -1; /* depth keys grow toward the light */
        ts_round_matrix(&normals, p->normals_to_maps);
        received |= p->role->color.reads >> TS_IN_shadow & 1;
        if (!p->draw->casts_shadow || p->role->shadowless) continue;
        region r = region_of(p, &axes);
        p->maps = !is_empty(r) && span_of(r) < 1e30;
        if (p->maps && span_of(r) > widest_span) {
            widest_span = span_of(r);
            widest = p;
        }
    }
    if (!received || !widest || !(light[0] || light[1] || light[2])) return;
    if (is_floor(stage, widest)) widest->maps = 0;

    region focus = {{-radius, -radius}, {radius, radius}}, modest = NOWHERE, all = NOWHERE;
    for (ts_placed *p = placed; p < end; p++) {
        region r = p->maps ? region_of(p, &axes) : NOWHERE;
        all = joined(all, r);
        if (span_of(r) < 4 * radius) modest = joined(modest, r);
    }
    region sharp = common(is_empty(common(modest, focus)) ? all : modest, focus), rest = NOWHERE;
    if (span_of(all) <= 2 * radius) sharp = all;
    double pixel = 1.2 / stage->lens.height; /* a shadow's edge is then about a pixel wide */
    if (!is_empty(sharp)) add_map(stage, &axes, sharp, pixel);
    for (ts_placed *p = placed; p < end; p++) {
        if (!p->maps) continue;
        region r = region_of(p, &axes);
        bool beyond = is_empty(sharp) || !contains(sharp, r);
        p->maps = (uint8_t)(stage->map_count + (beyond << stage->map_count));
        if (beyond) rest = joined(rest, r);
    }
    if (!is_empty(rest)) add_map(stage, &axes, rest, 2 * pixel);
}
