/* The rasterizer's own copy of a mesh. Once built it is only read, apart from ts_mesh_add_*, which
 * the caller must not run beside each other. */
#ifndef TS_MESH_H
#define TS_MESH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    TS_MAX_TRIANGLES = 100000000,
    TS_MESH_PADDING = 16, /* vertices and triangles that may be read past the end, all zero */
};

typedef float ts_float4[4];

/* An edge from a sharp vertex: its other end, and the third corner of each triangle beside it. */
typedef struct {
    int32_t end, sides[2];
} ts_spoke;

/* What an outline needs. Vertices at one position share a normal, so that the hull stays closed. */
typedef struct {
    ts_float4 *normals; /* w: as an int32_t, 0 for a smooth vertex, or its index in `first_spoke` */
    int32_t *first_spoke; /* a sharp vertex's spokes run from entry w - 1 to entry w */
    ts_spoke *spokes;
} ts_hull;

typedef struct {
    size_t vertex_count, triangle_count;
    int32_t *indices;
    /* The user's position is centre + scale * position. Both keep a float's digits for the shape,
     * whatever its size and wherever it is. The first UV set rides in the spare w's. */
    double centre[3], scale;
    float low[3], high[3], radius; /* around the positions; the radius from the box's middle */
    ts_float4 *positions, *normals;
    ts_float4 *uv2, *colors; /* may be NULL */
    ts_float4 *tangents;     /* for triangles whose UVs wind one way, then for the others */
    bool authored_tangents;  /* then there is one set, with the handedness in w */
    ts_hull *hull;
} ts_mesh;

/* All but the vertices and indices may be NULL. Rows have 3, 3, 2, 2, 4 and 4 numbers. */
typedef struct {
    size_t vertex_count, triangle_count;
    const void *vertices;
    bool double_vertices;
    const float *normals, *uv, *uv2, *colors, *tangents;
    const int32_t *indices;
    float crease_cosine; /* generated normals are smooth across edges that bend less than this */
} ts_mesh_source;

typedef enum { TS_MESH_OK, TS_MESH_NO_MEMORY, TS_MESH_INVALID } ts_mesh_status;

/* `mesh` starts zeroed, and must be freed whatever the outcome. */
ts_mesh_status ts_mesh_build(ts_mesh *mesh, const ts_mesh_source *source);
void ts_mesh_free(ts_mesh *mesh);

/* These do nothing the second time. False means no memory. */
bool ts_mesh_add_tangents(ts_mesh *mesh);
bool ts_mesh_add_hull(ts_mesh *mesh);

/* The box around `count` meshes under their row-major 4 x 4 matrices, and for each of `slabs` equal
 * steps of height, the greatest distance from the upright axis through the box's middle (-1 for
 * none), then the lowest and the highest height from that middle: three rows in `profile`. */
void ts_measure(const ts_mesh *const *meshes, const double *transforms, size_t count, double box[6],
                double *profile, size_t slabs);

#endif
