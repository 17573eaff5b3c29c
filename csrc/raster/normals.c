/* Generated normals. Around each point, triangles that are joined by gentle edges form a group and
 * share one normal, weighted by their angles (Thürmer and Wüthrich 1998). */
#include <stdlib.h>
#include <string.h>

#include "platform/pool.h"
#include "raster/topology.h"
#include "raster/vector.h"

enum { FACETS_PER_TASK = 8192 };

typedef struct {
    vec3 normal;
    float angles[3];
} facet;

typedef struct {
    vec3 face, sum;
    int32_t parent;
} wedge;

typedef struct {
    ts_mesh *mesh;
    ts_topology topology;
    float crease_cosine;
    facet *facets;    /* per triangle */
    wedge *wedges;    /* per corner of the point in hand */
    int32_t *across;  /* likewise */
    int32_t *indices; /* the new ones */
    /* Per vertex: -1 if authored, else 0 or 1 + the first corner of the last group to use it; and
     * the vertex that stands for it in that group. */
    int32_t *owner, *stand_in;
    size_t capacity;
} smoother;

/* acos to 7e-5 (Hastings 1955). The C library's is not the same everywhere. */
static float angle_from(float cosine) {
    float x = fabsf(cosine) < 1 ? fabsf(cosine) : 1;
    float angle =
        sqrtf(1 - x) * (1.5707288F + x * (-0.2121144F + x * (0.074261F - x * 0.0187293F)));
    return cosine < 0 ? 3.14159274F - angle : angle;
}

static int32_t group_of(wedge *wedges, int32_t i) {
    while (wedges[i].parent != i) i = wedges[i].parent = wedges[wedges[i].parent].parent;
    return i;
}

static void measure_facets(void *context, size_t task, int slot) {
    const smoother *s = context;
    const ts_mesh *mesh = s->mesh;
    (void)slot;
    for (size_t t = task * FACETS_PER_TASK;
         t < (task + 1) * FACETS_PER_TASK && t < mesh->triangle_count; t++) {
        const int32_t *v = mesh->indices + 3 * t;
        vec3 edges[3];
        for (int k = 0; k < 3; k++)
            edges[k] = vec3_unit(
                vec3_sub(vec3_at(mesh->positions[v[(k + 1) % 3]]), vec3_at(mesh->positions[v[k]])));
        s->facets[t].normal = vec3_unit(vec3_cross(edges[0], edges[1]));
        for (int k = 0; k < 3; k++)
            s->facets[t].angles[k] = angle_from(-vec3_dot(edges[k], edges[(k + 2) % 3])) + 1e-6F;
    }
}

/* Returns a new vertex like `vertex`, or -1 for no memory. */
static int32_t split_vertex(smoother *s, int32_t vertex) {
    ts_mesh *mesh = s->mesh;
    ts_float4 **arrays[] = {&mesh->positions, &mesh->normals, &mesh->uv2, &mesh->colors,
                            &mesh->tangents};
    size_t count = mesh->vertex_count, capacity = count < s->capacity ? s->capacity : 2 * count;
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) {
        if (*arrays[i] && capacity != s->capacity) {
            ts_float4 *grown =
                realloc(*arrays[i], (capacity + TS_MESH_PADDING) * sizeof(ts_float4));
            if (!grown) return -1;
            *arrays[i] = grown;
        }
        if (!*arrays[i]) continue;
        memcpy((*arrays[i])[count], (*arrays[i])[vertex], sizeof(ts_float4));
        memset((*arrays[i])[count + TS_MESH_PADDING], 0, sizeof(ts_float4));
    }
    s->capacity = capacity;
    return (int32_t)mesh->vertex_count++;
}

static bool assign(smoother *s, int32_t corner, int32_t group, vec3 normal) {
    int32_t vertex = s->mesh->indices[corner];
    if (s->owner[vertex] < 0) return true;
    if (s->owner[vertex] != group + 1) {
        s->stand_in[vertex] = s->owner[vertex] ? split_vertex(s, vertex) : vertex;
        s->owner[vertex] = group + 1;
        if (s->stand_in[vertex] < 0) return false;
        vec3_put(s->mesh->normals[s->stand_in[vertex]], vec3_unit(normal));
    }
    s->indices[corner] = s->stand_in[vertex];
    return true;
}

static bool smooth_point(smoother *s, size_t point) {
    int32_t first = s->topology.first[point], count = s->topology.first[point + 1] - first;
    const int32_t *corners = s->topology.corners + first;
    int32_t *next = s->across;
    wedge *w = s->wedges;
    ts_topology_visit(&s->topology, point, s->across);
    for (int32_t i = 0; i < count; i++) {
        const facet *f = &s->facets[corners[i] / 3];
        w[i] = (wedge){f->normal, vec3_scale(f->normal, f->angles[corners[i] % 3]), i};
    }
    for (int32_t i = 0; i < count; i++) {
        int32_t other = s->across[i];
        if (other < 0 || vec3_dot(w[i].face, w[other].face) < s->crease_cosine) continue;
        int32_t a = group_of(w, i), b = group_of(w, other);
        w[a > b ? a : b].parent = a > b ? b : a;
    }
    for (int32_t i = 0; i < count; i++) { /* chains each group behind its first wedge */
        int32_t group = group_of(w, i);
        next[i] = group == i ? -1 : next[group];
        if (group == i) continue;
        next[group] = i;
        w[group].sum = vec3_add(w[group].sum, w[i].sum);
    }
    for (int32_t group = 0; group < count; group++) {
        for (int32_t i = group; w[group].parent == group && i >= 0; i = next[i]) {
            if (!assign(s, corners[i], corners[group], w[group].sum)) return false;
        }
    }
    return true;
}

bool ts_generate_normals(ts_mesh *mesh, float crease_cosine) {
    size_t count = mesh->vertex_count;
    size_t index_bytes = 3 * (mesh->triangle_count + TS_MESH_PADDING) * sizeof(int32_t);
    smoother s = {.mesh = mesh, .crease_cosine = crease_cosine - 1e-6F, .capacity = count};
    bool fine = ts_topology_weld(&s.topology, mesh) && ts_topology_link(&s.topology, mesh);
    s.wedges = calloc(s.topology.most_corners + 1, sizeof(wedge));
    s.across = calloc(s.topology.most_corners + 1, sizeof(int32_t));
    s.owner = calloc(2 * count + 1, sizeof(int32_t));
    s.indices = malloc(index_bytes);
    s.facets = calloc(mesh->triangle_count + 1, sizeof(facet));
    fine = fine && s.facets && s.wedges && s.across && s.owner && s.indices;
    if (fine) {
        ts_parallel(measure_facets, &s, mesh->triangle_count / FACETS_PER_TASK + 1,
                    toonshade_get_num_threads(), NULL);
        s.stand_in = s.owner + count;
        memcpy(s.indices, mesh->indices, index_bytes);
        for (size_t v = 0; v < count; v++) s.owner[v] = -!vec3_is_zero(vec3_at(mesh->normals[v]));
        for (size_t p = 0; fine && p < s.topology.point_count; p++) fine = smooth_point(&s, p);
        memcpy(mesh->indices, s.indices, index_bytes);
    }
    ts_topology_free(&s.topology);
    free(s.facets);
    free(s.wedges);
    free(s.across);
    free(s.owner);
    free(s.indices);
    return fine;
}
