/* How much of the light reaches a point, counting cast shadows alone.
 *
 * A side that faces the light is tested against the nearest surface of any kind, from a point
 * lifted along its triangle's own normal by as much as the filter needs. A convex body lies wholly
 * behind that triangle, so it cannot shadow itself, and there is no bias to tune.
 *
 * An averted side must ignore its own body. Its plane of the map holds the depth beyond which a
 * point is behind something else as well: the second lit surface, or halfway between the first two
 * averted ones (Woo 1992), or where there is no averted surface, the first lit one. For a lone
 * convex body that depth is infinite. The point is moved inward, to keep the filter within the
 * body's outline.
 *
 * Where a surface is hollow along the light, as inside a ring, its own cast shadow begins at the
 * terminator. There the smooth normal chooses between the two tests, or the facets would show. */
#ifndef TS_SHADOW_LOOKUP_H
#define TS_SHADOW_LOOKUP_H

#include "raster/frame.h"
#include "simd/shuffle.h"

INLINE void apply_matrix(const ts_float4 m[3], const vf p[3], bool point, vf out[3]) {
    vf x = p[0], y = p[1], z = p[2];
    UNROLLED for (int i = 0; i < 3; i++) {
        vf sum = point ? mad(x, splat(m[i][0]), splat(m[i][3])) : x * m[i][0];
        out[i] = mad(z, splat(m[i][2]), mad(y, splat(m[i][1]), sum));
    }
}

/* The cubic B-spline, whose contours are smooth even when a look cuts a hard edge from them. */
INLINE void spline_weights(vf t, vf weights[4]) {
    vf s = 1.0F - t;
    weights[0] = s * s * (s * (1.0F / 6));
    weights[1] = mad(t * t, mad(t, splat(0.5F), splat(-1)), splat(2.0F / 3));
    weights[2] = mad(s * s, mad(s, splat(0.5F), splat(-1)), splat(2.0F / 3));
    weights[3] = t * t * (t * (1.0F / 6));
}

/* The weight of the 4 x 4 texels around `at` that are nearer the light than it is. */
INLINE vf blocked_share(const ts_shadow_map *map, const vf at[3], vi averted) {
    vf x = confine(at[0] - 1.5F, splat(0), splat((float)map->lens.width - 4));
    vf y = confine(at[1] - 1.5F, splat(0), splat((float)map->lens.height - 4));
    vi column = to_int(x), row = to_int(y);
    int32_t index[LANES];
    store_int(index, row * (int32_t)map->pitch + column +
                         (averted & (int32_t)(map->averted - map->nearest)));
    vf across[4], down[4], texels[4], sum = splat(0);
    spline_weights(x - to_float(column), across);
    spline_weights(y - to_float(row), down);
    UNROLLED for (size_t r = 0; r < 4; r++) {
        gather4(map->nearest + r * map->pitch, index, sizeof(float), texels);
        UNROLLED for (int c = 0; c < 4; c++) texels[c] = where(texels[c] > at[2], across[c]);
        sum = mad((texels[0] + texels[1]) + (texels[2] + texels[3]), down[r], sum);
    }
    return sum;
}

/* `point` is on the stage, and `normal` is the unit normal of its triangle's front, in the maps'
 * axes. `hollow` points take the lit side's test, whichever way they face. */
INLINE vf light_reaching(const ts_stage *stage, const vf point[3], const vf normal[3], vi front,
                         vi hollow, float slack) {
    vf light = splat(1), at[3];
    vi pending = splat_int(-1);
    vi turned = ~hollow & (normal[2] < 0), averted = front & turned;
    vf slant = magnitude(normal[0]) + magnitude(normal[1]);
    for (const ts_shadow_map *map = stage->maps; map < stage->maps + stage->map_count; map++) {
        vf lift = mad(slant, choose(averted, splat(2), splat(1.2F)),
                      splat(0.05F + slack * map->texels_per_unit));
        lift = flip_sign(lift, turned);
        apply_matrix(map->from_stage, point, true, at);
        UNROLLED for (int k = 0; k < 3; k++) at[k] = mad(normal[k], lift, at[k]);
        vi here = pending & (at[0] > 2.0F) & (at[0] < (float)map->lens.width - 3) & (at[1] > 2.0F) &
                  (at[1] < (float)map->lens.height - 3);
        if (!any(here)) continue;
        /* The filter's outer texels may see the surface itself, so their share counts for nothing.
         */
        vf lit = saturate(mad(blocked_share(map, at, averted), splat(-2),
                              choose(averted, splat(1.2F), splat(1.55F))));
        light = choose(here, lit, light);
        pending &= ~here;
    }
    return light;
}

#endif
