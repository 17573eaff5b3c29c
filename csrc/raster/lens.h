/* The spaces of a render. Matrices are composed in double and only then rounded, so that a scene is
 * drawn alike at any size and any distance from the origin.
 *
 *   mesh   what ts_mesh stores
 *   stage  the world, less the camera's target, over the camera's unit
 *   view   x right, y down and w forward from a lens
 *   screen pixels from the top left corner, as integers with TS_SUBPIXEL_BITS fraction bits */
#ifndef TS_LENS_H
#define TS_LENS_H

#include "raster/mesh.h"

typedef struct {
    double rows[3][4];
} ts_matrix;

typedef struct {
    ts_matrix from_stage; /* to view */
    bool perspective;
    float focal;             /* pixels per view unit, at w = 1 under perspective */
    float nearest, farthest; /* w */
    int width, height;
} ts_lens;

/* From mesh space to (world - origin) / unit, under a row-major 4 x 4 transform. */
static inline ts_matrix ts_place_mesh(const ts_mesh *mesh, const double *transform,
                                      const double origin[3], double unit) {
    ts_matrix m;
    for (size_t i = 0; i < 3; i++) {
        const double *row = transform + 4 * i, *c = mesh->centre;
        for (int k = 0; k < 3; k++) m.rows[i][k] = row[k] * mesh->scale / unit;
        m.rows[i][3] =
            (row[0] * c[0] + row[1] * c[1] + row[2] * c[2] + (row[3] - origin[i])) / unit;
    }
    return m;
}

/* a after b */
static inline ts_matrix ts_compose(const ts_matrix *a, const ts_matrix *b) {
    ts_matrix m;
    for (int i = 0; i < 3; i++) {
        const double *row = a->rows[i];
        for (int k = 0; k < 4; k++) {
            m.rows[i][k] = row[0] * b->rows[0][k] + row[1] * b->rows[1][k] + row[2] * b->rows[2][k];
        }
        m.rows[i][3] += row[3];
    }
    return m;
}

static inline void ts_round_matrix(const ts_matrix *m, ts_float4 rows[3]) {
    for (int i = 0; i < 12; i++) rows[i / 4][i % 4] = (float)m->rows[i / 4][i % 4];
}

#endif
