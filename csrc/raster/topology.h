/* Which triangles meet where, judged by position, so that seams in the indices do not count. */
#ifndef TS_TOPOLOGY_H
#define TS_TOPOLOGY_H

#include "raster/mesh.h"

/* A point is a position that one or more vertices share. Corner 3t + k is corner k of triangle t.
 * Triangles with two corners at one point are left out. */
typedef struct {
    const int32_t *indices;
    size_t point_count;
    int32_t *point; /* per vertex */
    int32_t *first; /* point p has corners[first[p]] up to corners[first[p + 1]] */
    int32_t *corners;
    int32_t *arrival; /* per point: scratch for ts_topology_visit */
    size_t most_corners;
} ts_topology;

/* The first finds the points, and the second their corners. False means no memory. `topology` must
 * be freed whatever the outcome. */
bool ts_topology_weld(ts_topology *topology, const ts_mesh *mesh);
bool ts_topology_link(ts_topology *topology, const ts_mesh *mesh);
void ts_topology_free(ts_topology *topology);

/* The vertex `steps` corners on from a corner, within its triangle. */
static inline int32_t ts_corner_vertex(const ts_topology *topology, int32_t corner, int steps) {
    return topology
        ->indices[corner + steps - ((uint32_t)corner % 3 + (uint32_t)steps >= 3 ? 3 : 0)];
}

/* For each of a point's corners, sets across[i] to the one whose triangle shares the edge that
 * leaves corner i, or to -1. Both count from the point's first corner. */
void ts_topology_visit(ts_topology *topology, size_t point, int32_t *across);

/* Fills in the normals that are zero, splitting vertices at creases (normals.c). */
bool ts_generate_normals(ts_mesh *mesh, float crease_cosine);

void ts_hull_free(ts_hull *hull);

#endif
