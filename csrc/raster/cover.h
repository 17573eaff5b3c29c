/* Finds the samples inside a triangle. A vector is LANES samples in a row of the tile: as many
 * pixels with one sample, and a quarter as many with four. */
#include "raster/setup.h"

typedef enum {
    COVER_NEAREST, /* keeps the nearest triangle at each sample */
    COVER_CASTER,  /* keeps the nearest two depths, for a shadow map */
    COVER_COLLECT, /* lists fragments, to be shaded before they count */
} cover_mode;

enum { WIDE_BOX = 6 }; /* in vectors: beyond this, it pays to find each row's span */

/* Each lane's sample, in eighths of a pixel from the vector's first pixel. */
INLINE vi sample_eighths(int samples, bool down) {
    vi lane = lane_index();
    if (samples == 1) return down ? splat_int(4) : 8 * lane + 4;
    vi offsets = splat_int(0);
    UNROLLED for (int k = 0; k < LANES; k++) offsets[k] =
        down ? SAMPLE_Y[k % 4] : SAMPLE_X[k % 4] + 8 * (k / 4);
    return offsets;
}

/* Edge functions for the first vector, with their steps per pixel. Only their signs count. */
typedef struct {
    vi row[3];
    int32_t across[3], down[3];
} walker;

/* A large triangle's edges drop the subpixel bits of each sample separately, which is exact. With
 * steps under 2^23 and a tile of 2^6, a value beyond 2^30 keeps its sign throughout. */
static void start_large(const setup *s, int lane, int samples, int shift, walker *w) {
    for (int k = 0; k < 3; k++) {
        int64_t a = w->across[k] = s->a[k][lane], b = w->down[k] = s->b[k][lane];
        int64_t origin = s->wide_origins[k][lane] - (a < 0 || (a == 0 && b < 0));
        int32_t values[4];
        for (int i = 0; i < samples; i++) {
            int64_t x = samples == 1 ? 4 : SAMPLE_X[i], y = samples == 1 ? 4 : SAMPLE_Y[i];
            int64_t value = (origin + 32 * (a * x + b * y)) >> TS_SUBPIXEL_BITS;
            values[i] = (int32_t)(value > 1 << 30      ? 1 << 30
                                  : value < -(1 << 30) ? -(1 << 30)
                                                       : value);
        }
        for (int i = 0; i < LANES; i++)
            w->row[k][i] = values[i % samples] + (int32_t)a * (i / samples + shift);
    }
}

/* Bounds on x, in pixels from the box's first, that move by a step each row. They err outward. */
typedef struct {
    quad low, high, low_step, high_step;
} fences;

static fences find_fences(const setup *s, int lane) {
    fences f = {.low = {0, 0, 0, 0}, .high = {TS_TILE, TS_TILE, TS_TILE, TS_TILE}};
    for (int k = 0; k < 3; k++) {
        float a = (float)s->a[k][lane], step = -(float)s->b[k][lane] / a;
        if (a == 0) continue;
        float middle = 0.5F * step - s->edges[k][lane] / (a * TS_PIXEL),
              margin = 0.51F * fabsf(step) + 0.01F;
        if (a > 0) {
            f.low[k] = middle - margin;
            f.low_step[k] = step;
        } else {
            f.high[k] = middle + margin;
            f.high_step[k] = step;
        }
    }
    return f;
}

INLINE void span_of_row(const fences *f, float row, int box_first, int *first, int *last) {
    quad low = f->low + f->low_step * row, high = f->high + f->high_step * row;
    float from = 0, to = (float)(*last - box_first);
    UNROLLED for (int k = 0; k < 3; k++) {
        from = low[k] > from ? low[k] : from;
        to = high[k] < to ? high[k] : to;
    }
    *first = box_first + (int)(from < TS_TILE ? from : TS_TILE);
    *last = to < 0 ? -1 : box_first + (int)to;
}

INLINE size_t collect(fragment_list *list, size_t count, int samples, int32_t triangle, int pixel,
                      uint32_t bits, vf depth) {
    fragment *items = list->items->data;
    ts_float4 *depths = list->depths->data;
    float values[LANES + 3];
    store(values, depth);
    while (bits) {
        int lane = __builtin_ctz(bits) & -samples;
        uint32_t own = (1U << samples) - 1, mask = bits >> lane & own;
        bits &= ~(own << lane);
        store_quad(depths[count], samples == 1 ? (quad){values[lane]} : load_quad(values + lane));
        items[count++] =
            (fragment){triangle, (pixel + lane / samples) | (int32_t)mask << MASK_SHIFT};
    }
    return count;
}

INLINE void keep_nearest_two(float *first, vf depth) {
    vf nearest = load(first);
    store(first + TS_TILE_PIXELS, greater(lesser(depth, nearest), load(first + TS_TILE_PIXELS)));
    store(first, greater(depth, nearest));
}

INLINE void cover(tile *t, const setup *s, int lane, int32_t triangle, int samples, cover_mode mode,
                  fragment_list *list) {
    const int pixels = LANES / samples;
    int box_first = s->box[0][lane], box_last = s->box[2][lane], top = s->box[1][lane];
    int start = box_first & -pixels, rows = s->box[3][lane] - top + 1;
    if (mode == COVER_COLLECT && !reserve_fragments(t, list, TS_TILE_PIXELS)) return;
    vi eighths_x = sample_eighths(samples, false) + 8 * (start - box_first),
       eighths_y = sample_eighths(samples, true);
    walker w;
    UNROLLED for (int k = 0; k < 3; k++) {
        w.row[k] = (vi)((vu)eighths_x * (uint32_t)s->a[k][lane] +
                        (vu)eighths_y * (uint32_t)s->b[k][lane] + (uint32_t)s->origins[k][lane]);
        w.across[k] = 8 * s->a[k][lane];
        w.down[k] = 8 * s->b[k][lane];
    }
    if (RARELY(s->large >> lane & 1)) {
        walker exact;
        start_large(s, lane, samples, start - box_first, &exact);
        w = exact;
    }
    bool wide = box_last - start >= WIDE_BOX * pixels;
    fences f = wide ? find_fences(s, lane) : (fences){0};
    vf first_x = to_float(eighths_x) * 0.125F, y = to_float(eighths_y) * 0.125F;
    vf origin = splat(s->depth[0][lane]), slope_x = splat(s->depth[1][lane]),
       slope_y = splat(s->depth[2][lane]);
    float *depths =
        t->memory->depths + (mode == COVER_CASTER && s->back[lane] ? 2 * TS_TILE_PIXELS : 0);
    int32_t *owners = t->memory->owners;
    size_t count = mode == COVER_COLLECT ? list->count : 0;
    for (int row = 0; row < rows; row++, y += 1.0F) {
        int first = start, last = box_last;
        vi e[3] = {w.row[0], w.row[1], w.row[2]};
        vf x = first_x, row_depth = mad(y, slope_y, origin);
        if (wide) {
            span_of_row(&f, (float)row, box_first, &first, &last);
            first = first <= last ? first & -pixels : start;
            x += (float)(first - start);
            UNROLLED for (int k = 0; k < 3; k++) e[k] =
                (vi)((vu)e[k] + (uint32_t)(w.across[k] * (first - start)));
        }
        for (int pixel = (top + row) * TS_TILE + first, end = pixel - first + last; pixel <= end;
             pixel += pixels) {
            ptrdiff_t at = (ptrdiff_t)pixel * samples;
            vi inside = (e[0] | e[1] | e[2]) >= 0;
            vf depth = mad(x, slope_x, row_depth), stored = load(depths + at);
            vi nearer = inside & (depth >= stored);
            if (mode == COVER_NEAREST) {
                store(depths + at, choose(nearer, depth, stored));
                store_int(owners + at,
                          choose_int(nearer, splat_int(triangle), load_int(owners + at)));
            } else if (mode == COVER_CASTER) {
                keep_nearest_two(depths + at, choose(inside, depth, splat(-INFINITY)));
            } else {
                count = collect(list, count, samples, triangle, pixel,
                                sign_bits(t->pass->map ? inside : nearer), depth);
            }
            UNROLLED for (int k = 0; k < 3; k++) e[k] =
                (vi)((vu)e[k] + (uint32_t)w.across[k] * (uint32_t)pixels);
            x += (float)pixels;
        }
        UNROLLED for (int k = 0; k < 3; k++) w.row[k] = (vi)((vu)w.row[k] + (uint32_t)w.down[k]);
    }
    if (mode == COVER_COLLECT) list->count = count;
}
