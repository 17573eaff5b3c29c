#include "raster/mesh.h"

#include <stdlib.h>
#include <string.h>

#include "raster/topology.h"
#include "raster/vector.h"

static double coordinate(const ts_mesh_source *source, size_t vertex, size_t axis) {
    return source->double_vertices ? ((const double *)source->vertices)[3 * vertex + axis]
                                   : ((const float *)source->vertices)[3 * vertex + axis];
}

/* A mesh near the origin is only scaled, by a power of two, so that its coordinates stay exact and
 * it still meets its neighbours without a crack. */
static bool choose_frame(ts_mesh *mesh, const ts_mesh_source *source, const bool *used) {
    double low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    double size = 0, reach = 0;
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        for (size_t k = 0; k < 3 && used[v]; k++) {
            double x = coordinate(source, v, k);
            if (!(fabs(x) < 1e100)) return false;
            low[k] = x < low[k] ? x : low[k];
            high[k] = x > high[k] ? x : high[k];
        }
    }
    for (int k = 0; k < 3; k++) size = fmax(size, high[k] - low[k]);
    for (int k = 0; k < 3; k++) {
        double middle = (low[k] + high[k]) / 2;
        mesh->centre[k] = fabs(middle) > 2 * size ? middle : 0;
        reach = fmax(reach, fmax(high[k] - mesh->centre[k], mesh->centre[k] - low[k]));
    }
    mesh->scale = reach > 1e-300 ? ldexp(1, ilogb(reach) + 1) : 1;
    for (int k = 0; k < 3; k++) {
        mesh->low[k] = (float)((low[k] - mesh->centre[k]) / mesh->scale);
        mesh->high[k] = (float)((high[k] - mesh->centre[k]) / mesh->scale);
    }
    return true;
}

/* A vertex that no triangle uses is moved onto one that is used, where it changes no bounds. */
static void copy_positions(ts_mesh *mesh, const ts_mesh_source *source, const bool *used) {
    vec3 middle = vec3_scale(vec3_add(vec3_at(mesh->low), vec3_at(mesh->high)), 0.5F);
    double shrink = 1 / mesh->scale;
    float farthest = 0;
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        size_t from = used[v] ? v : (size_t)mesh->indices[0];
        for (size_t k = 0; k < 3; k++) {
            mesh->positions[v][k] =
                (float)((coordinate(source, from, k) - mesh->centre[k]) * shrink);
        }
        vec3 offset = vec3_sub(vec3_at(mesh->positions[v]), middle);
        float square = vec3_dot(offset, offset);
        farthest = square > farthest ? square : farthest;
    }
    mesh->radius = sqrtf(farthest);
}

static ts_float4 *new_rows(size_t count) {
    return calloc(count + TS_MESH_PADDING, sizeof(ts_float4));
}

static bool copy_rows(ts_float4 **to, const float *from, size_t count, size_t width) {
    *to = from ? new_rows(count) : NULL;
    for (size_t v = 0; *to && v < count; v++) {
        for (size_t k = 0; k < width; k++) (*to)[v][k] = from[v * width + k];
    }
    return *to || !from;
}

/* Returns whether some normal has to be generated. */
static bool copy_normals_and_uv(ts_mesh *mesh, const ts_mesh_source *source, const bool *used) {
    bool missing = !source->normals;
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        if (source->normals) {
            vec3 normal = vec3_at(source->normals + 3 * v);
            bool unit = fabsf(vec3_dot(normal, normal) - 1) < 1e-6F;
            vec3_put(mesh->normals[v], unit ? normal : vec3_unit(normal));
            missing |= used[v] && vec3_is_zero(normal);
        }
        if (source->uv) {
            mesh->positions[v][3] = source->uv[2 * v];
            mesh->normals[v][3] = source->uv[2 * v + 1];
        }
    }
    return missing;
}

static ts_mesh_status fill(ts_mesh *mesh, const ts_mesh_source *source, bool *used) {
    size_t count = mesh->vertex_count;
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++) {
        int32_t index = mesh->indices[i] = source->indices[i];
        if (index < 0 || (size_t)index >= count) return TS_MESH_INVALID;
        used[index] = true;
    }
    if (!choose_frame(mesh, source, used)) return TS_MESH_INVALID;
    copy_positions(mesh, source, used);
    mesh->authored_tangents = source->tangents != NULL;
    bool enough = copy_rows(&mesh->uv2, source->uv2, count, 2) &&
                  copy_rows(&mesh->colors, source->colors, count, 4) &&
                  copy_rows(&mesh->tangents, source->tangents, count, 4) &&
                  (!copy_normals_and_uv(mesh, source, used) ||
                   ts_generate_normals(mesh, source->crease_cosine));
    return enough ? TS_MESH_OK : TS_MESH_NO_MEMORY;
}

ts_mesh_status ts_mesh_build(ts_mesh *mesh, const ts_mesh_source *source) {
    if (source->vertex_count > TS_MAX_TRIANGLES || source->triangle_count > TS_MAX_TRIANGLES) {
        return TS_MESH_INVALID;
    }
    mesh->scale = 1;
    if (!source->triangle_count) return TS_MESH_OK;
    mesh->vertex_count = source->vertex_count;
    mesh->triangle_count = source->triangle_count;
    mesh->indices = calloc(3 * (mesh->triangle_count + TS_MESH_PADDING), sizeof(int32_t));
    mesh->positions = new_rows(mesh->vertex_count);
    mesh->normals = new_rows(mesh->vertex_count);
    bool *used = calloc(mesh->vertex_count + 1, sizeof(bool));
    bool enough = mesh->indices && mesh->positions && mesh->normals && used;
    ts_mesh_status status = enough ? fill(mesh, source, used) : TS_MESH_NO_MEMORY;
    free(used);
    return status;
}

void ts_mesh_free(ts_mesh *mesh) {
    void *arrays[] = {mesh->indices, mesh->positions, mesh->normals,
                      mesh->uv2,     mesh->colors,    mesh->tangents};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) free(arrays[i]);
    ts_hull_free(mesh->hull);
}

/* Lengyel 2001: the way u grows, summed over a vertex's triangles. The two windings are kept apart,
 * or the sides of a mirrored seam would cancel. */
bool ts_mesh_add_tangents(ts_mesh *mesh) {
    if (mesh->tangents) return true;
    size_t count = mesh->vertex_count;
    ts_float4 *tangents = new_rows(2 * count), *p = mesh->positions, *n = mesh->normals;
    if (!tangents) return false;
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        const int32_t *v = mesh->indices + 3 * t;
        float du1 = p[v[1]][3] - p[v[0]][3], du2 = p[v[2]][3] - p[v[0]][3];
        float dv1 = n[v[1]][3] - n[v[0]][3], dv2 = n[v[2]][3] - n[v[0]][3];
        float area = du1 * dv2 - du2 * dv1;
        vec3 along = vec3_sub(vec3_scale(vec3_sub(vec3_at(p[v[1]]), vec3_at(p[v[0]])), dv2),
                              vec3_scale(vec3_sub(vec3_at(p[v[2]]), vec3_at(p[v[0]])), dv1));
        along = vec3_scale(vec3_unit(along), area < 0 ? -1.0F : 1.0F);
        for (int k = 0; k < 3 && area != 0 && isfinite(along.x + along.y + along.z); k++) {
            float *sum = tangents[(size_t)v[k] + (area < 0 ? count : 0)];
            vec3_put(sum, vec3_add(vec3_at(sum), along));
        }
    }
    for (size_t i = 0; i < 2 * count; i++) {
        vec3 tangent = vec3_at(tangents[i]), normal = vec3_at(n[i % count]);
        if (vec3_is_zero(tangent)) tangent = vec3_at(tangents[(i + count) % (2 * count)]);
        if (vec3_is_zero(tangent)) tangent = vec3_cross((vec3){0, 1, 0}, normal); /* no UVs */
        if (vec3_is_zero(tangent)) tangent.x = 1;
        vec3_put(tangents[i], vec3_unit(tangent));
    }
    mesh->tangents = tangents;
    return true;
}
