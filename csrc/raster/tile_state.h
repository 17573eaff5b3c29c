/* What one thread holds while it draws a tile.
 *
 * A triangle is known by its number within the tile, which rises in drawing order. A fragment is a
 * triangle at a pixel, with the samples that it holds there, and is shaded once. */
#ifndef TS_TILE_STATE_H
#define TS_TILE_STATE_H

#include "raster/interpolate.h"

typedef struct {
    /* Rows of TS_TILE pixels, each with its samples side by side. A shadow map has four planes in
     * `depths` instead: the nearest two surfaces that face the light, then the two averted. */
    _Alignas(64) float depths[4 * TS_TILE_PIXELS];
    int32_t owners[4 * TS_TILE_PIXELS];      /* the triangle seen at each sample, or -1 */
    ts_float4 sums[TS_TILE_PIXELS];          /* premultiplied colour */
    int32_t first_sheet[TS_TILE_PIXELS + 2]; /* where each pixel's ordered fragments start */
    ts_float4 beneath[4 * TS_TILE_PIXELS];   /* per sample, for the pixels that have one */
    points at;
} tile_memory;

/* For each corner: a, b and c of its weight a x + b y + c at a point of the tile, to be divided by
 * the sum of the three, and its vertex. The first vertex has its sign bit set on a back face. */
typedef struct {
    ts_float4 corners[3];
} triangle_planes;

enum { MASK_SHIFT = 12, PIXEL_BITS = (1 << MASK_SHIFT) - 1 };

typedef struct {
    int32_t triangle;
    int32_t where; /* the pixel, and its samples from MASK_SHIFT up */
} fragment;

/* Each draw's fragments are padded to whole vectors with ones that hold no sample. */
typedef struct {
    ts_buffer *items, *depths; /* `depths`, if there, has a ts_float4 of samples per fragment */
    size_t count;
    uint32_t actor; /* of the last one */
} fragment_list;

typedef struct {
    const ts_pass *pass;
    ts_stage *stage;
    ts_slot *slot;
    tile_memory *memory;
    float *registers;
    int x, y, width, height;
    const ts_entry *entries;
    triangle_planes *planes;
    size_t triangle_count, last_drawn;
    fragment_list cutouts, ordered;
    ptrdiff_t room; /* for more ordered fragments, padding apart: drawing stops when it runs out */
} tile;

INLINE const ts_placed *placed_of(const tile *t, int32_t triangle) {
    return t->pass->actors[t->entries[triangle].actor].placed;
}

/* Makes room for `more` fragments and their padding. */
INLINE fragment *reserve_fragments(tile *t, fragment_list *list, size_t more) {
    size_t count = list->count + more + LANES;
    if (list->depths && !ts_reserve(t->stage, list->depths, count * sizeof(ts_float4))) return NULL;
    return ts_reserve(t->stage, list->items, count * sizeof(fragment));
}

INLINE size_t sheet_count(const tile *t, int pixel) {
    return (size_t)(t->memory->first_sheet[pixel + 1] - t->memory->first_sheet[pixel]);
}

INLINE size_t pad_fragments(fragment *items, size_t count) {
    for (; count % LANES; count++) {
        items[count] = (fragment){items[count - 1].triangle, items[count - 1].where & PIXEL_BITS};
    }
    return count;
}

/* Direct3D's standard pattern, in eighths of a pixel. */
static const int32_t SAMPLE_X[4] = {3, 7, 1, 5}, SAMPLE_Y[4] = {1, 3, 5, 7};

#endif
