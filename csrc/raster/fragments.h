/* Runs programs over lists of fragments, a block of one style at a time. */
#ifndef TS_FRAGMENTS_H
#define TS_FRAGMENTS_H

#include <stddef.h>

#include "raster/tile_state.h"

INLINE void load_fragments(const fragment *items, vi *triangles, vi *where) {
    vf low = load_spaced((const char *)items, 32),
       high = load_spaced((const char *)(items + 2), 32);
    *triangles = (vi)SHUFFLE(low, high, 0, 2, 4, 6);
    *where = (vi)SHUFFLE(low, high, 1, 3, 5, 7);
}

INLINE void store_fragments(fragment *items, vi triangles, vi where) {
    vf pairs[4];
    interleave((vf[4]){(vf)triangles, (vf)where}, 2, pairs);
    store(items, pairs[0]);
    store(items + LANES / 2, pairs[1]);
}

/* The mean of the samples in each mask, along x or y. */
INLINE vf mean_sample(vi mask, const int32_t eighths[4]) {
    vi sum = splat_int(0), count = splat_int(0);
    UNROLLED for (int k = 0; k < 4; k++) {
        vi held = (vi)((vu)mask << (31 - k)) >> 31;
        sum += held & eighths[k];
        count += held & 8;
    }
    return to_float(sum) / to_float(greater_int(count, splat_int(8)));
}

INLINE void weights_at(vf planes[3][4], vf x, vf y, vf weights[3]) {
    UNROLLED for (int c = 0; c < 3; c++) weights[c] =
        mad(planes[c][0], x, mad(planes[c][1], y, planes[c][2]));
}

/* A fragment is shaded at its pixel's centre. Where that is outside the triangle, extrapolated
 * values would sparkle, so it is shaded amid its samples. */
static void locate_fragments(const tile *t, const fragment *items, const stretch *s) {
    points *at = s->at;
    const triangle_planes *planes = t->planes;
    bool slopes = needs_slopes(s->routine), several = t->pass->samples > 1;
    float left = (float)t->x - (float)t->pass->lens->width / 2,
          top = (float)t->y - (float)t->pass->lens->height / 2;
    ALONG (s) {
        vi triangles, spot;
        int32_t index[LANES];
        load_fragments(items + i, &triangles, &spot);
        UNROLLED for (size_t lane = 0; lane < LANES; lane++) index[lane] = items[i + lane].triangle;
        vf x = to_float(spot & (TS_TILE - 1)) + 0.5F, y = to_float((spot & PIXEL_BITS) >> 6) + 0.5F,
           p[3][4], weights[3];
        UNROLLED for (int c = 0; c < 3; c++) {
            gather4(planes->corners[c], index, sizeof *planes, p[c]);
            store_int(at->corners[c] + i, c ? (vi)p[c][3] : (vi)p[c][3] & INT32_MAX);
        }
        weights_at(p, x, y, weights);
        if (several) {
            vi outside = lesser(weights[0], lesser(weights[1], weights[2])) <
                         -1e-4F * (weights[0] + weights[1] + weights[2]);
            if (any(outside)) {
                x += where(outside, mean_sample(spot >> MASK_SHIFT, SAMPLE_X) - 0.5F);
                y += where(outside, mean_sample(spot >> MASK_SHIFT, SAMPLE_Y) - 0.5F);
                weights_at(p, x, y, weights);
            }
        }
        /* On a sliver, rounding can take a weight below zero, or all three to zero. */
        UNROLLED for (int c = 0; c < 3; c++) weights[c] = greater(weights[c], splat(1e-32F));
        store(at->screen[0] + i, x + left);
        store(at->screen[1] + i, y + top);
        store_int(at->back + i, (vi)p[0][3] >> 31);
        UNROLLED for (int c = 0; c < 3; c++) {
            store(at->weights[c] + i, weights[c]);
            if (!slopes) continue;
            UNROLLED for (int axis = 0; axis < 2; axis++)
                store(at->slopes[axis][c] + i, p[c][axis]);
        }
    }
    ALONG (s) { /* apart, so that the loop above does not wait for the division */
        vf share =
            1.0F / (load(at->weights[0] + i) + load(at->weights[1] + i) + load(at->weights[2] + i));
        UNROLLED for (int c = 1; c < 3; c++) {
            store(at->weights[c] + i, load(at->weights[c] + i) * share);
        }
        store(at->weights[0] + i, share);
    }
}

/* A block that has been shaded: `count` fragments from `first` on. */
typedef struct {
    const ts_role *role;
    const ts_place *outputs;
    ts_frame frame;
    size_t first, count;
} shaded_block;

/* Shades the block after `block`, with the routine at byte `routine` of its role. Returns false at
 * the end of the list. */
static bool shade_next(tile *t, const fragment *items, size_t total, size_t routine,
                       shaded_block *block) {
    block->first += block->count;
    if (block->first >= total) return false;
    items += block->first;
    size_t most = total - block->first < TS_BLOCK ? total - block->first : TS_BLOCK;
    block->role = placed_of(t, items->triangle)->role;
    stretch s = {t->stage,
                 NULL,
                 (const ts_routine *)((const char *)block->role + routine),
                 t->registers,
                 &t->memory->at,
                 0,
                 0,
                 t->pass->map != NULL};
    for (; s.first < most; s.first = s.end) {
        s.placed = placed_of(t, items[s.first].triangle);
        if (s.placed->role != block->role) break;
        s.end = placed_of(t, items[most - 1].triangle) == s.placed ? most : s.first + LANES;
        while (s.end < most && placed_of(t, items[s.end].triangle) == s.placed) s.end += LANES;
        if (!s.routine->reads) continue;
        locate_fragments(t, items, &s);
        fill_inputs(&s);
    }
    block->count = s.first;
    block->outputs = s.routine->plan.outputs;
    block->frame = run_routine(s.routine, t->registers, block->count);
    return true;
}

#define SHADE(t, items, total, routine)                                                            \
    for (shaded_block block = {0}; shade_next(t, items, total, offsetof(ts_role, routine), &block);)

/* A scalar output for one fragment of a block. */
INLINE float output_at(const shaded_block *block, int output, size_t i) {
    ts_place place = block->outputs[output];
    return ts_locate(&block->frame, place)[i & ts_index_mask(place)];
}

/* Tests the waiting cutout fragments, and lets those that pass into the depth buffer. */
static void settle_cutouts(tile *t) {
    fragment *items = t->cutouts.items->data;
    const ts_float4 *depths = t->cutouts.depths->data;
    size_t total = pad_fragments(items, t->cutouts.count);
    int samples = t->pass->samples;
    t->cutouts.count = 0;
    size_t routine = t->pass->map ? offsetof(ts_role, casts) : offsetof(ts_role, present);
    for (shaded_block block = {0}; shade_next(t, items, total, routine, &block);) {
        for (size_t i = 0; i < block.count; i++) {
            fragment f = items[block.first + i];
            const float *depth = depths[block.first + i];
            ptrdiff_t at = (ptrdiff_t)(f.where & PIXEL_BITS) * samples;
            float *stored = t->memory->depths + at;
            if (!(f.where >> MASK_SHIFT) ||
                output_at(&block, t->pass->map ? TS_OUT_CASTS : TS_OUT_PRESENT, i) == 0)
                continue;
            if (t->pass->map) {
                stored += t->memory->at.back[i] ? 2 * TS_TILE_PIXELS : 0;
                float second = *depth < *stored ? *depth : *stored;
                stored[TS_TILE_PIXELS] =
                    second > stored[TS_TILE_PIXELS] ? second : stored[TS_TILE_PIXELS];
                *stored = *depth > *stored ? *depth : *stored;
                continue;
            }
            int32_t *owners = t->memory->owners + at;
            if (samples == 1) {
                *owners = *depth >= *stored ? f.triangle : *owners;
                *stored = *depth >= *stored ? *depth : *stored;
                continue;
            }
            quad_mask held = ((quad_mask){1, 2, 4, 8} & f.where >> MASK_SHIFT) != 0;
            quad_mask nearer = held & (load_quad(depth) >= load_quad(stored));
            store_quad(stored, quad_choose(nearer, load_quad(depth), load_quad(stored)));
            store_quad(owners,
                       quad_choose(nearer, (quad)((quad_mask){0} + f.triangle), load_quad(owners)));
        }
    }
}

#endif
