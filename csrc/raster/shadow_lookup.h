/* How much of the light reaches a point, counting cast shadows alone.
 *
 * A side that faces the light is tested against the nearest surface of any kind, from a point
 * lifted off its triangle's own plane by as much as the filter needs. A convex body lies wholly
 * behind that triangle, so it cannot shadow itself, and there is no bias to tune.
 *
 * An averted side must ignore its own body. Its plane of the map holds the depth beyond which a
 * point is behind something else as well: the second lit surface, or halfway between the first two
 * averted ones (Woo 1992), or where there is no averted surface, the first lit one. For a lone
 * convex body that depth is infinite. The point is moved inward, to keep the filter within the
 * body's outline.
 *
 * The change from one test to the other would show the facets inside a shadow. So the first also
 * serves wherever the smooth normal faces the light, from a point above the triangle's corners, and
 * a little past the terminator where the surface is hollow along the light, as inside a ring. */
#ifndef TS_SHADOW_LOOKUP_H
#define TS_SHADOW_LOOKUP_H

#include "raster/frame.h"
#include "simd/gather.h"

/* Where the light meets the back of an open surface first, such as a wall that stands on a floor,
 * no body fills the corner and the filter would let light in. Such a texel has its lowest bit set,
 * counts fourfold, and is moved this many texels toward the light, which is more than a point
 * rises.
 */
#define OPEN_BACK_ADVANCE 4.0F

INLINE void apply_matrix(const ts_float4 m[3], const vf p[3], bool point, vf out[3]) {
    vf x = p[0], y = p[1], z = p[2];
    UNROLLED for (int i = 0; i < 3; i++) {
        vf sum = point ? mad(x, splat(m[i][0]), splat(m[i][3])) : x * m[i][0];
        out[i] = mad(z, splat(m[i][2]), mad(y, splat(m[i][1]), sum));
    }
}

/* Within 0.2%, from the float's own bits and one Newton step. */
INLINE vf rough_inverse_root(vf x) {
    vf y = (vf)(0x5f375a86U - ((vu)x >> 1));
    return y * mad(x * y, y * -0.5F, splat(1.5F));
}

/* The cubic B-spline, whose contours are smooth even when a look cuts a hard edge from them. */
INLINE void spline_weights(vf t, vf weights[4]) {
    vf s = 1.0F - t;
    weights[0] = s * s * (s * (1.0F / 6));
    weights[1] = mad(t * t, mad(t, splat(0.5F), splat(-1)), splat(2.0F / 3));
    weights[2] = mad(s * s, mad(s, splat(0.5F), splat(-1)), splat(2.0F / 3));
    weights[3] = t * t * (t * (1.0F / 6));
}

/* A block of points, on their way through the shadow maps. */
typedef struct {
    vf points[3][TS_BLOCK / LANES];  /* on the stage */
    vf normals[3][TS_BLOCK / LANES]; /* of their triangles' fronts: unit, and in the maps' axes */
    vi turned[TS_BLOCK / LANES];     /* the front is to be taken as facing away from the light */
    vi averted[TS_BLOCK / LANES];    /* and that is the side being shaded */
} receivers;

/* Where the filter's 4 x 4 texels start in a map, and the point's place among them. */
typedef struct {
    vi index, inside;
    vf across, down, depth;
    vi back; /* the point is itself on the lit back of a surface */
} probe;

INLINE probe aim_probe(const ts_shadow_map *map, const receivers *r, size_t j, float slack,
                       vi casts) {
    vf normal[3] = {r->normals[0][j], r->normals[1][j], r->normals[2][j]}, at[3];
    vf slant = magnitude(normal[0]) + magnitude(normal[1]);
    /* A lit side rises toward the light, which does not shift the shadow, as far as that helps. */
    vf needed = mad(slant, choose(r->averted[j], splat(2), splat(1.05F)), splat(slack));
    vf facing = where(~r->averted[j] & (r->turned[j] == (normal[2] < 0)), magnitude(normal[2]));
    vf rise = lesser(needed * 2.5F, needed / (facing + 1e-6F)) * saturate(facing * 4.0F);
    vf lift = flip_sign(mad(-rise, facing, needed), r->turned[j]);
    apply_matrix(map->from_stage, (vf[3]){r->points[0][j], r->points[1][j], r->points[2][j]}, true,
                 at);
    UNROLLED for (int k = 0; k < 3; k++) at[k] = mad(normal[k], lift, at[k]);
    at[2] += where(casts, rise) + slack;
    vf x = confine(at[0], splat(0), splat((float)map->lens.width - 4));
    vf y = confine(at[1], splat(0), splat((float)map->lens.height - 4));
    vi column = to_int(x), row = to_int(y),
       plane = r->averted[j] & (int32_t)(map->averted - map->nearest);
    return (probe){row * (int32_t)map->pitch + column + plane,
                   (x == at[0]) & (y == at[1]),
                   x - to_float(column),
                   y - to_float(row),
                   at[2],
                   r->turned[j] & ~r->averted[j]};
}

/* The weight of the texels that are nearer the light than the point is. */
INLINE vf blocked_share(const ts_shadow_map *map, const probe *p) {
    int32_t index[LANES];
    vf across[4], down[4], texels[4], sum = splat(0);
    spill(index, p->index);
    spline_weights(p->across, across);
    spline_weights(p->down, down);
    UNROLLED for (size_t r = 0; r < 4; r++) {
        gather4(map->nearest + r * map->pitch, index, sizeof(float), texels);
        UNROLLED for (int c = 0; c < 4; c++) {
            vi open = (vi)((vu)texels[c] << 31) >> 31;
            vf weight = (vf)((vi)across[c] + (open & ~p->back & 2 << 23));
            texels[c] = where(
                texels[c] > p->depth + where(open & p->back, splat(OPEN_BACK_ADVANCE)), weight);
        }
        sum = mad((texels[0] + texels[1]) + (texels[2] + texels[3]), down[r], sum);
    }
    return sum;
}

/* The filter's outer texels may see the surface itself, so alone they count for nothing. */
INLINE vf filter_light(const ts_shadow_map *map, const probe *p, vi averted) {
    vi upper[2], lower[2];
    gather_pairs(map->nearest + map->pitch + 1, p->index, upper);
    gather_pairs(map->nearest + 2 * map->pitch + 1, p->index, lower);
    vf nearest = greater(greater((vf)upper[0], (vf)upper[1]), greater((vf)lower[0], (vf)lower[1]));
    vi touched = p->inside & (nearest > p->depth);
    if (!any(touched)) return splat(1);
    vf light = mad(blocked_share(map, p), splat(-2), choose(averted, splat(1.2F), splat(1.55F)));
    return choose(touched, saturate(light), splat(1));
}

/* For vectors `first` up to `end`. The sharpest map that holds a point has the last word. */
static void find_light(const ts_stage *stage, const receivers *r, size_t first, size_t end,
                       const ts_placed *placed, vf *light) {
    probe probes[TS_BLOCK / LANES];
    for (int m = stage->map_count; m-- > 0;) {
        const ts_shadow_map map = stage->maps[m];
        float slack = 0.05F + placed->slack * map.texels_per_unit;
        vi casts = splat_int(-(placed->maps != 0)); /* else it cannot shadow itself */
        for (size_t j = first; j < end; j++) probes[j] = aim_probe(&map, r, j, slack, casts);
        for (size_t j = first; j < end; j++) {
            vf before = m == stage->map_count - 1 ? splat(1) : light[j];
            light[j] = any(probes[j].inside)
                           ? choose(probes[j].inside, filter_light(&map, &probes[j], r->averted[j]),
                                    before)
                           : before;
        }
    }
}

#endif
