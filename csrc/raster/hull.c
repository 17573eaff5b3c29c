/* The normals along which an outline's hull is pushed out, and the edges around its sharp corners.
 */
#include <stdlib.h>
#include <string.h>

#include "raster/topology.h"
#include "raster/vector.h"

#define SHARP_COSINE 0.97F /* a normal this far from the mean at its point makes a corner */
enum { MAX_SPOKES = 256 };

typedef struct {
    vec3 sum;
    float count;
    int32_t sharp;
} gathering;

void ts_hull_free(ts_hull *hull) {
    if (!hull) return;
    free(hull->normals);
    free(hull->first_spoke);
    free(hull->spokes);
    free(hull);
}

/* Where normals cancel, as on a card that is doubled back to back, each keeps its own. */
static bool cancels(const gathering *point) {
    return vec3_dot(point->sum, point->sum) < 0.01F * point->count * point->count;
}

static void share_normals(ts_hull *hull, const ts_mesh *mesh, const int32_t *point,
                          gathering *points) {
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        points[point[v]].sum = vec3_add(points[point[v]].sum, vec3_at(mesh->normals[v]));
        points[point[v]].count += 1;
    }
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        gathering *at = &points[point[v]];
        vec3 own = vec3_at(mesh->normals[v]);
        vec3 shared = at->count == 1 || cancels(at) ? own : vec3_unit(at->sum);
        vec3_put(hull->normals[v], shared);
        at->sharp |= !vec3_is_zero(own) && vec3_dot(own, shared) < SHARP_COSINE;
    }
}

static bool list_spokes(ts_hull *hull, ts_topology *topology, gathering *points) {
    size_t spokes = 0, sharp = 0;
    for (size_t p = 0; p < topology->point_count; p++) {
        int32_t count = topology->first[p + 1] - topology->first[p];
        points[p].sharp = points[p].sharp && count <= MAX_SPOKES ? (int32_t)++sharp : 0;
        spokes += points[p].sharp ? (size_t)count : 0;
    }
    hull->first_spoke = calloc(sharp + 1, sizeof(int32_t));
    hull->spokes = calloc(spokes + 1, sizeof(ts_spoke));
    if (!hull->first_spoke || !hull->spokes) return false;
    int32_t listed = 0, across[MAX_SPOKES] = {0};
    for (size_t p = 0; p < topology->point_count; p++) {
        if (!points[p].sharp) continue;
        const int32_t *corners = topology->corners + topology->first[p];
        ts_topology_visit(topology, p, across);
        for (int32_t i = 0; i < topology->first[p + 1] - topology->first[p]; i++) {
            if (across[i] < 0) continue;
            hull->spokes[listed++] =
                (ts_spoke){ts_corner_vertex(topology, corners[i], 1),
                           {ts_corner_vertex(topology, corners[i], 2),
                            ts_corner_vertex(topology, corners[across[i]], 1)}};
        }
        hull->first_spoke[points[p].sharp] = listed;
    }
    return true;
}

bool ts_mesh_add_hull(ts_mesh *mesh) {
    if (mesh->hull) return true;
    ts_topology topology;
    bool fine = ts_topology_weld(&topology, mesh);
    ts_hull *hull = calloc(1, sizeof *hull);
    gathering *points = calloc(topology.point_count + 1, sizeof *points);
    if (hull) hull->normals = calloc(mesh->vertex_count + TS_MESH_PADDING, sizeof(ts_float4));
    fine = fine && points && hull && hull->normals;
    if (fine) share_normals(hull, mesh, topology.point, points);
    bool sharp = false;
    for (size_t p = 0; fine && p < topology.point_count; p++) sharp |= points[p].sharp != 0;
    if (sharp) fine = ts_topology_link(&topology, mesh) && list_spokes(hull, &topology, points);
    for (size_t v = 0; fine && v < mesh->vertex_count; v++) {
        memcpy(&hull->normals[v][3], &points[topology.point[v]].sharp, sizeof(int32_t));
    }
    ts_topology_free(&topology);
    free(points);
    if (fine) {
        mesh->hull = hull;
    } else {
        ts_hull_free(hull);
    }
    return fine;
}
