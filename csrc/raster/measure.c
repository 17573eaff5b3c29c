/* ts_measure: the room that placed meshes take, for bounds and for framing. */
#include <math.h>

#include "raster/lens.h"

static double along(const double row[4], const float *p) {
    return row[0] * p[0] + row[1] * p[1] + row[2] * p[2] + row[3];
}

static void widen_box(const ts_mesh *mesh, const ts_matrix *m, double box[6]) {
    for (int k = 0; k < 3; k++) {
        const double *row = m->rows[k];
        /* Where an axis only maps to an axis, the mesh's own box has the answer. */
        bool simple = (row[0] != 0) + (row[1] != 0) + (row[2] != 0) <= 1;
        double low = box[k], high = box[3 + k];
        for (size_t v = 0; v < (simple ? 2 : mesh->vertex_count); v++) {
            double x = along(row, !simple ? mesh->positions[v] : v ? mesh->high : mesh->low);
            low = x < low ? x : low;
            high = x > high ? x : high;
        }
        box[k] = low;
        box[3 + k] = high;
    }
}

static void widen_profile(const ts_mesh *mesh, const ts_matrix *m, double height, double *profile,
                          size_t slabs) {
    double *squares = profile, *lows = profile + slabs, *highs = profile + 2 * slabs;
    double steps = (double)slabs, per_unit = height > 0 ? steps / height : 0;
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        const float *p = mesh->positions[v];
        double x = along(m->rows[0], p), y = along(m->rows[1], p), z = along(m->rows[2], p);
        double step = y * per_unit + steps / 2, square = x * x + z * z;
        size_t slab = step >= steps ? slabs - 1 : step > 0 ? (size_t)(int)step : 0;
        if (square > squares[slab]) squares[slab] = square;
        if (y < lows[slab]) lows[slab] = y;
        if (y > highs[slab]) highs[slab] = y;
    }
}

void ts_measure(const ts_mesh *const *meshes, const double *transforms, size_t count, double box[6],
                double *profile, size_t slabs) {
    double middle[3] = {0, 0, 0};
    for (int k = 0; k < 6; k++) box[k] = k < 3 ? INFINITY : -INFINITY;
    for (size_t i = 0; i < count; i++) {
        ts_matrix m = ts_place_mesh(meshes[i], transforms + 16 * i, middle, 1);
        if (meshes[i]->triangle_count) widen_box(meshes[i], &m, box);
    }
    for (int k = 0; k < 3; k++) {
        if (!(box[k] <= box[3 + k])) box[k] = box[3 + k] = 0;
        middle[k] = (box[k] + box[3 + k]) / 2;
    }
    for (size_t i = 0; i < 3 * slabs; i++)
        profile[i] = i < slabs ? -1 : i < 2 * slabs ? INFINITY : -INFINITY;
    for (size_t i = 0; i < count; i++) {
        ts_matrix m = ts_place_mesh(meshes[i], transforms + 16 * i, middle, 1);
        widen_profile(meshes[i], &m, box[4] - box[1], profile, slabs);
    }
    for (size_t i = 0; i < slabs; i++) profile[i] = profile[i] < 0 ? -1 : sqrt(profile[i]);
}
