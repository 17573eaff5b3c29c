#include "raster/topology.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Positions lie within [-1, 1]. This grid joins seams whose sides differ by rounding. */
static void grid_cell(const float *position, int32_t cell[3]) {
    for (int k = 0; k < 3; k++) cell[k] = (int32_t)(position[k] * 0x1p21 + (0x1p22 + 0.5));
}

bool ts_topology_weld(ts_topology *topology, const ts_mesh *mesh) {
    *topology = (ts_topology){.indices = mesh->indices};
    topology->point = calloc(mesh->vertex_count + 1, sizeof(int32_t));
    if (!topology->point) return false;
    int bits = 1;
    while ((size_t)1 << bits < mesh->vertex_count + mesh->vertex_count / 2) bits++;
    size_t size = (size_t)1 << bits;
    int32_t *table = calloc(size, sizeof(int32_t)); /* 1 + a point's first vertex */
    if (!table) return false;
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        int32_t cell[3], other[3];
        uint64_t hash = 0;
        grid_cell(mesh->positions[v], cell);
        for (int k = 0; k < 3; k++)
            hash = (hash ^ hash >> 29 ^ (uint64_t)cell[k]) * 0x9e3779b97f4a7c15;
        size_t slot = (size_t)(hash >> (64 - bits));
        for (; table[slot]; slot = (slot + 1) & (size - 1)) {
            grid_cell(mesh->positions[table[slot] - 1], other);
            if (!memcmp(cell, other, sizeof cell)) break;
        }
        topology->point[v] =
            table[slot] ? topology->point[table[slot] - 1] : (int32_t)topology->point_count++;
        if (!table[slot]) table[slot] = (int32_t)v + 1;
    }
    free(table);
    return true;
}

static inline bool triangle_points(const ts_topology *topology, size_t triangle,
                                   int32_t points[3]) {
    for (size_t k = 0; k < 3; k++) points[k] = topology->point[topology->indices[3 * triangle + k]];
    return points[0] != points[1] && points[1] != points[2] && points[2] != points[0];
}

bool ts_topology_link(ts_topology *topology, const ts_mesh *mesh) {
    int32_t *first = topology->first = calloc(topology->point_count + 2, sizeof(int32_t));
    topology->corners = calloc(3 * mesh->triangle_count + 1, sizeof(int32_t));
    topology->arrival = calloc(topology->point_count + 1, sizeof(int32_t));
    if (!first || !topology->corners || !topology->arrival) return false;
    int32_t points[3];
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        if (!triangle_points(topology, t, points)) continue;
        for (int k = 0; k < 3; k++) first[points[k] + 2]++;
    }
    for (size_t p = 0; p < topology->point_count; p++) {
        if ((size_t)first[p + 2] > topology->most_corners)
            topology->most_corners = (size_t)first[p + 2];
        first[p + 2] += first[p + 1];
    }
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        if (!triangle_points(topology, t, points)) continue;
        for (int k = 0; k < 3; k++)
            topology->corners[first[points[k] + 1]++] = (int32_t)(3 * t) + k;
    }
    return true;
}

void ts_topology_free(ts_topology *topology) {
    free(topology->point);
    free(topology->first);
    free(topology->corners);
    free(topology->arrival);
}

void ts_topology_visit(ts_topology *topology, size_t point, int32_t *across) {
    int32_t first = topology->first[point], count = topology->first[point + 1] - first;
    const int32_t *corners = topology->corners + first;
    for (int32_t i = 0; i < count; i++) {
        topology->arrival[topology->point[ts_corner_vertex(topology, corners[i], 2)]] =
            first + i + 1;
    }
    for (int32_t i = 0; i < count; i++) { /* marks left by other points are out of this range */
        int32_t other =
            topology->arrival[topology->point[ts_corner_vertex(topology, corners[i], 1)]];
        across[i] = other > first && other <= first + count ? other - first - 1 : -1;
    }
}
