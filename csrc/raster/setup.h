/* Turns a vector of a tile's triangles into edge functions, depth planes and corner weights. */
#include "raster/list.h"
#include "raster/tile_state.h"

/* Edge k is opposite corner k. At (x, y) units from the top left of the box's first pixel, the
 * point is inside if origin + a x + b y >= 0 for all three: the fill rule is in the origins. */
typedef struct {
    _Alignas(64) int32_t box[4][LANES]; /* first x and y, then last, in pixels of the tile */
    int32_t a[3][LANES], b[3][LANES];
    int32_t origins[3][LANES]; /* small triangles: in units of 32, which is an eighth of a pixel */
    float depth[3][LANES];     /* at the origin, per pixel to the right, and per pixel down */
    float edges[3][LANES];     /* the origins again, for finding spans */
    float nearest[LANES];      /* the greatest depth key of its corners */
    int32_t back[LANES];
    int64_t wide_origins[3][LANES]; /* large triangles */
    uint32_t large;                 /* a bit per lane */
} setup;

typedef struct {
    vi xy[2][3], indices[3], mirrored;
    vf depths[3];
    const ts_piece *pieces[LANES];
    uint32_t clipped;
} corner_set;

INLINE void load_corners(const tile *t, size_t first, corner_set *set) {
    const ts_pass *pass = t->pass;
    const ts_vertex *vertices[3][LANES];
    quad triples[LANES];
    int32_t mirrored[LANES];
    set->clipped = 0;
    for (size_t lane = 0; lane < LANES; lane++) {
        ts_entry entry = t->entries[first + lane];
        const ts_actor *actor = &pass->actors[entry.actor];
        const ts_piece *piece = NULL;
        if (RARELY(entry.triangle & TS_PIECE)) {
            piece =
                t->stage->memory->chunks[(entry.triangle & ~TS_PIECE) >> TS_PIECE_BITS].pieces.data;
            set->pieces[lane] = piece += entry.triangle & ((1U << TS_PIECE_BITS) - 1);
            set->clipped |= 1U << lane;
            entry.triangle = piece->triangle;
        }
        const int32_t *indices = actor->placed->mesh->indices + 3 * (size_t)entry.triangle;
        const ts_vertex *own = pass->vertices + actor->first_vertex;
        UNROLLED for (int c = 0; c < 3; c++) vertices[c][lane] =
            piece ? &piece->corners[c] : &own[indices[c]];
        triples[lane] = load_quad(indices);
        mirrored[lane] = -actor->placed->mirrored;
    }
    vf v[4];
    UNROLLED for (int c = 0; c < 3; c++) {
        quad rows[LANES];
        UNROLLED for (int lane = 0; lane < LANES; lane++) rows[lane] = load_quad(vertices[c][lane]);
        load4((const char *)rows, sizeof *rows, v);
        set->xy[0][c] = (vi)v[0] - t->x * TS_PIXEL;
        set->xy[1][c] = (vi)v[1] - t->y * TS_PIXEL;
        set->depths[c] = v[2];
    }
    load4((const char *)triples, sizeof *triples, v);
    UNROLLED for (int c = 0; c < 3; c++) set->indices[c] = (vi)v[c];
    set->mirrored = load_int(mirrored);
}

/* The weights of a clipped triangle's corners, from those of its piece's. */
static void reweigh(const ts_piece *piece, triangle_planes *planes) {
    triangle_planes own = *planes;
    for (int c = 0; c < 3; c++) {
        for (int k = 0; k < 3; k++) {
            planes->corners[c][k] = piece->weights[0][c] * own.corners[0][k] +
                                    piece->weights[1][c] * own.corners[1][k] +
                                    piece->weights[2][c] * own.corners[2][k];
        }
    }
}

static void set_up(const tile *t, size_t first, setup *s) {
    corner_set set;
    vi from[2], a[3], b[3], large = splat_int(0);
    load_corners(t, first, &set);
    UNROLLED for (int k = 0; k < 2; k++) {
        vi low = least(set.xy[k]), high = most(set.xy[k]);
        large |= high - low >= TS_SMALL_SPAN - TS_PIXEL;
        from[k] = greater_int(TS_FIRST_PIXEL(low, t->pass->samples), splat_int(0));
        store_int(s->box[k], from[k]);
        store_int(s->box[2 + k], lesser_int(TS_LAST_PIXEL(high, t->pass->samples),
                                            splat_int((k ? t->height : t->width) - 1)));
        UNROLLED for (int c = 0; c < 3; c++) set.xy[k][c] -= from[k] * TS_PIXEL;
    }
    const vi *x = set.xy[0], *y = set.xy[1];
    vi origins[3];
    vf edges[3];
    UNROLLED for (int k = 0; k < 3; k++) {
        int p = (k + 1) % 3, q = (k + 2) % 3;
        a[k] = y[p] - y[q];
        b[k] = x[q] - x[p];
        origins[k] = cross_int(x[p], y[q], y[p], x[q]);
        edges[k] = to_float(origins[k]);
    }
    vf area = to_float((vi)((vu)origins[0] + (vu)origins[1] + (vu)origins[2]));
    s->large = sign_bits(large);
    for (uint32_t left = s->large; left; left &= left - 1) {
        int lane = __builtin_ctz(left);
        int64_t wide[3], sum = 0;
        for (int k = 0; k < 3; k++) {
            int p = (k + 1) % 3, q = (k + 2) % 3;
            sum += wide[k] = (int64_t)x[p][lane] * y[q][lane] - (int64_t)y[p][lane] * x[q][lane];
            edges[k][lane] = (float)wide[k];
        }
        for (int k = 0; k < 3; k++) s->wide_origins[k][lane] = sum < 0 ? -wide[k] : wide[k];
        area[lane] = (float)sum;
    }

    vi flip = area < 0, back = ~flip ^ set.mirrored;
    vf inverse = 1.0F / area, plane[3][4], depth[3] = {set.depths[0], splat(0), splat(0)};
    store_int(s->back, back);
    store(s->nearest, greater(set.depths[0], greater(set.depths[1], set.depths[2])));
    UNROLLED for (int k = 0; k < 3; k++) {
        vf unit[3] = {edges[k] * inverse, to_float(a[k]) * (inverse * (float)TS_PIXEL),
                      to_float(b[k]) * (inverse * (float)TS_PIXEL)};
        UNROLLED for (int j = 0; j < 3 && k; j++) depth[j] =
            mad(unit[j], set.depths[k] - set.depths[0], depth[j]);
        vf closeness = t->pass->lens->perspective ? set.depths[k] : splat(1);
        plane[k][0] = unit[1] * closeness;
        plane[k][1] = unit[2] * closeness;
        plane[k][2] =
            mad(-unit[2], to_float(from[1]), mad(-unit[1], to_float(from[0]), unit[0])) * closeness;
        plane[k][3] = (vf)(k ? set.indices[k] : set.indices[k] | (back & INT32_MIN));
        store4(t->planes[first].corners[k], sizeof(triangle_planes), plane[k]);

        a[k] = (a[k] ^ flip) - flip;
        b[k] = (b[k] ^ flip) - flip;
        vi excluded = (a[k] < 0) | ((a[k] == 0) & (b[k] < 0)); /* neither a left nor a top edge */
        store_int(s->a[k], a[k]);
        store_int(s->b[k], b[k]);
        store_int(s->origins[k], (vi)((vu)(origins[k] ^ flip) - (vu)flip + (vu)excluded) >> 5);
        store(s->edges[k], flip_sign(edges[k], flip));
    }
    UNROLLED for (int j = 0; j < 3; j++) store(s->depth[j], depth[j]);
    for (uint32_t left = set.clipped; left; left &= left - 1) {
        reweigh(set.pieces[__builtin_ctz(left)], &t->planes[first + (size_t)__builtin_ctz(left)]);
    }
}
