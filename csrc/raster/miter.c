/* No fixed direction gives a sharp corner an even outline. So the corner moves, in each view, to
 * where every silhouette edge that meets there has moved out by one width. */
#include "raster/frame.h"
#include "raster/vector.h"

#define LONGEST_MITER 2.5F
#define PULL 0.01F /* toward the normal, which settles what the edges leave open */

/* A vertex as a homogeneous point of the screen. */
static vec3 seen(const ts_actor *actor, bool perspective, size_t vertex) {
    vec3 p = vec3_at(actor->placed->mesh->positions[vertex]);
    const ts_float4 *m = actor->to_view;
    return (vec3){vec3_dot(vec3_at(m[0]), p) + m[0][3], vec3_dot(vec3_at(m[1]), p) + m[1][3],
                  perspective ? vec3_dot(vec3_at(m[2]), p) + m[2][3] : 1};
}

/* -1, 0 or 1, where 0 is a face seen edge on. */
static int side_of(vec3 line, vec3 offset) {
    float side = vec3_dot(line, offset);
    return side * side <= 1e-10F * vec3_dot(offset, offset) ? 0 : side > 0 ? 1 : -1;
}

bool ts_faces_lens(const ts_actor *actor, bool perspective, size_t triangle) {
    vec3 p[3];
    for (size_t k = 0; k < 3; k++) {
        p[k] = seen(actor, perspective, (size_t)actor->placed->mesh->indices[3 * triangle + k]);
    }
    vec3 a = vec3_sub(p[1], p[0]), b = vec3_sub(p[2], p[0]);
    return side_of(vec3_unit(vec3_cross(a, b)), p[0]) == (actor->placed->mirrored ? 1 : -1);
}

void ts_miter(const ts_actor *actor, bool perspective, size_t vertex, int32_t sharp,
              float offset[2]) {
    const ts_hull *hull = actor->placed->mesh->hull;
    vec3 corner = seen(actor, perspective, vertex);
    float xx = PULL, xy = 0, yy = PULL, x = PULL * offset[0], y = PULL * offset[1];
    for (int32_t i = hull->first_spoke[sharp - 1]; i < hull->first_spoke[sharp]; i++) {
        const ts_spoke *spoke = &hull->spokes[i];
        vec3 line =
            vec3_cross(corner, vec3_sub(seen(actor, perspective, (size_t)spoke->end), corner));
        float length = sqrtf(line.x * line.x + line.y * line.y);
        if (!(length > 1e-7F * corner.z * corner.z)) continue;
        line = vec3_scale(line, 1 / length);
        int sides = 0;
        for (int k = 0; k < 2; k++) {
            sides +=
                side_of(line, vec3_sub(seen(actor, perspective, (size_t)spoke->sides[k]), corner));
        }
        if (!sides) continue; /* the surface goes on across this edge */
        xx += line.x * line.x;
        xy += line.x * line.y;
        yy += line.y * line.y;
        x += sides > 0 ? -line.x : line.x;
        y += sides > 0 ? -line.y : line.y;
    }
    float determinant = xx * yy - xy * xy;
    float across = (yy * x - xy * y) / determinant, down = (xx * y - xy * x) / determinant;
    float length = sqrtf(across * across + down * down);
    float scale = length > LONGEST_MITER ? LONGEST_MITER / length : 1;
    offset[0] = across * scale;
    offset[1] = down * scale;
}
