/* Shades what the depth buffer has found, into the tile's sums or into a scene's targets. */
#include "raster/fragments.h"

enum { MOST_VISIBLE = 4 * TS_TILE_PIXELS + LANES }; /* fragments, with room for a last vector */

INLINE size_t append_fragments(fragment *items, size_t count, vi chosen, vi triangles, vi where) {
    uint32_t bits = sign_bits(chosen);
    if (!bits) return count;
    if (bits != (1U << LANES) - 1) {
        triangles = compress(triangles, bits);
        where = compress(where, bits);
    }
    store_fragments(items + count, triangles, where);
    return count + (size_t)__builtin_popcount(bits);
}

/* Lists each triangle once at each pixel where it is seen, and starts the pixel's sum with the
 * background's share. */
INLINE size_t list_visible(tile *t, int samples, fragment *items) {
    const float *background = t->stage->scene->background;
    tile_memory *memory = t->memory;
    size_t count = 0;
    for (int y = 0; y < t->height; y++) {
        for (int pixel = y * TS_TILE, end = pixel + t->width; pixel < end; pixel += LANES) {
            vf seen[4], bare = splat(0), sums[4];
            if (samples == 1) seen[0] = load(memory->owners + pixel);
            if (samples == 4)
                load4((const char *)(memory->owners + (ptrdiff_t)4 * pixel), 16, seen);
            UNROLLED for (int k = 0; k < samples; k++) {
                vi owner = (vi)seen[k], fresh = owner >= 0,
                   spot = (lane_index() + pixel) | 1 << (MASK_SHIFT + k);
                bare += where(~fresh, splat(1.0F / (float)samples));
                UNROLLED for (int j = 0; j < samples; j++) {
                    if (j < k) fresh &= owner != (vi)seen[j];
                    if (j > k) spot |= (owner == (vi)seen[j]) & 1 << (MASK_SHIFT + j);
                }
                count = append_fragments(items, count, fresh, owner, spot);
            }
            if (samples == 1 && !any(bare > 0)) continue; /* they will be overwritten */
            UNROLLED for (int k = 0; k < 4; k++) sums[k] = bare * background[k];
            store4(memory->sums[pixel], sizeof(ts_float4), sums);
        }
    }
    return count;
}

/* Sorts fragments of the triangles from `first` up to `end` by draw, onto the end of `sorted`, and
 * keeps their order within each draw. It halves the draws, so it recurses under 32 deep. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void sort_by_draw(tile *t, fragment *items, size_t count, size_t first, size_t end,
                         fragment *spare, fragment_list *sorted) {
    if (!count) return;
    uint32_t lowest = t->entries[first].actor, highest = t->entries[end - 1].actor;
    if (lowest == highest) {
        fragment *to = reserve_fragments(t, sorted, count);
        if (to) memcpy(to + sorted->count, items, count * sizeof *items);
        if (to) sorted->count = pad_fragments(to, sorted->count + count);
        return;
    }
    size_t middle = first, before = 0, after = 0;
    for (size_t span = end - first; span > 1; span -= span / 2) {
        if (t->entries[middle + span / 2].actor <= lowest + (highest - lowest) / 2)
            middle += span / 2;
    }
    for (size_t i = 0; i < count; i += LANES) {
        vi triangles, spot, live = lane_index() < (int32_t)(count - i);
        load_fragments(items + i, &triangles, &spot);
        vi early = triangles <= (int32_t)middle;
        before = append_fragments(spare, before, live & early, triangles, spot);
        after = append_fragments(spare + MOST_VISIBLE, after, live & ~early, triangles, spot);
    }
    if (before && after) {
        memcpy(items, spare, before * sizeof *items);
        memcpy(items + before, spare + MOST_VISIBLE, after * sizeof *items);
    }
    sort_by_draw(t, items, before, first, middle + 1, spare, sorted);
    sort_by_draw(t, items + before, after, middle + 1, end, spare, sorted);
}

/* A picture of bytes clamps each sample, or one bright sample would swamp an edge. */
INLINE vf as_sample(vf x, bool floats) { return floats ? x : confine(x, splat(0), splat(1)); }

INLINE void add_to_sums(tile *t, const fragment *items, const shaded_block *block, int samples) {
    bool floats = t->stage->scene->floats;
    ts_float4 *sums = t->memory->sums;
    for (size_t i = 0; i < block->count; i += LANES, items += LANES) {
        vi triangles, spot;
        load_fragments(items, &triangles, &spot);
        vi mask = spot >> MASK_SHIFT, pairs = (mask & 5) + (mask >> 1 & 5);
        vf color[4] = {[3] =
                           samples == 1 ? splat(1) : to_float((pairs & 3) + (pairs >> 2)) * 0.25F};
        UNROLLED for (int k = 0; k < 3; k++) {
            color[k] =
                as_sample(load_output(&block->frame, block->outputs[TS_OUT_COLOR + k], i), floats);
            if (samples > 1) color[k] = where(mask != 0, color[k] * color[3]);
        }
        quad rows[LANES];
        store4(rows, sizeof *rows, color);
        UNROLLED for (int lane = 0; lane < LANES;
                      lane++) { /* padding repeats a fragment's colour */
            float *sum = sums[items[lane].where & PIXEL_BITS];
            store_quad(sum, samples == 1 ? rows[lane] : load_quad(sum) + rows[lane]);
        }
    }
}

/* Ordered surfaces blend with each sample's own colour. */
static void keep_samples(tile *t, const fragment *items, const shaded_block *block) {
    for (size_t i = 0; i < block->count; i++) {
        int pixel = items[i].where & PIXEL_BITS;
        if (!sheet_count(t, pixel)) continue;
        quad color = {output_at(block, TS_OUT_COLOR, i), output_at(block, TS_OUT_COLOR + 1, i),
                      output_at(block, TS_OUT_COLOR + 2, i), 1};
        for (uint32_t mask = (uint32_t)items[i].where >> MASK_SHIFT; mask; mask &= mask - 1) {
            store_quad(t->memory->beneath[4 * pixel + __builtin_ctz(mask)], color);
        }
    }
}

INLINE void scatter_rows(const tile *t, const fragment *items, size_t count, const float *rows,
                         float *data, size_t width) {
    size_t pitch = (size_t)t->pass->lens->width;
    data += ((size_t)t->y * pitch + (size_t)t->x) * width;
    for (size_t i = 0; i < count; i++) {
        size_t pixel = (size_t)items[i].where & PIXEL_BITS;
        memcpy(data + (pixel / TS_TILE * pitch + pixel % TS_TILE) * width, rows + i * width,
               width * sizeof(float));
    }
}

static void write_targets(const tile *t, const fragment *items, const shaded_block *block) {
    const ts_scene *scene = t->stage->scene;
    const ts_place *outputs = block->outputs + TS_OUT_COLOR;
    float rows[4 * TS_BLOCK];
    for (const ts_target *target = scene->targets; target < scene->targets + scene->target_count;
         outputs += target++->width) {
        block->role->color.plan.kernels->pack(&block->frame, outputs, target->width, false, rows);
        UNROLLED for (size_t width = 1; width <= 4; width++) {
            if ((size_t)target->width == width)
                scatter_rows(t, items, block->count, rows, target->data, width);
        }
    }
}

static void shade_opaque(tile *t) {
    bool several = t->pass->samples > 1;
    fragment *items =
        ts_reserve(t->stage, &t->slot->fragments[2], sizeof *items * 3 * MOST_VISIBLE);
    if (!items) return;
    size_t count = several ? list_visible(t, 4, items) : list_visible(t, 1, items);
    if (t->entries[0].actor != t->entries[t->last_drawn].actor) {
        fragment_list sorted = {.items = &t->slot->fragments[3]};
        sort_by_draw(t, items, count, 0, t->last_drawn + 1, items + MOST_VISIBLE, &sorted);
        items = sorted.items->data;
        count = sorted.count;
    }
    count = pad_fragments(items, count);
    SHADE (t, items, count, color) {
        const fragment *shaded = items + block.first;
        if (!t->stage->scene->pixels) {
            write_targets(t, shaded, &block);
        } else if (several) {
            add_to_sums(t, shaded, &block, 4);
        } else {
            add_to_sums(t, shaded, &block, 1);
        }
        if (t->ordered.count) keep_samples(t, shaded, &block);
    }
}
