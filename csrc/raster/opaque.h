/* Shades what the depth buffer has found, into the tile's sums or into a scene's targets. */
#include "raster/fragments.h"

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

/* Sorts fragments by draw, keeping their order within each. */
static fragment *group_by_draw(tile *t, fragment *items, size_t *count) {
    size_t triangles = t->triangle_count;
    if (t->entries[0].actor == t->entries[triangles - 1].actor) {
        *count = pad_fragments(items, *count);
        return items;
    }
    uint32_t *runs = ts_reserve(t->stage, &t->slot->runs, (2 * triangles + 1) * sizeof *runs),
             last = 0;
    if (!runs) return NULL;
    uint32_t *next = runs + triangles, total = 0;
    for (size_t i = 0; i < triangles; i++)
        runs[i] = last += i && t->entries[i].actor != t->entries[i - 1].actor;
    memset(next, 0, (last + 1) * sizeof *next);
    for (size_t i = 0; i < *count; i++) next[runs[items[i].triangle]]++;
    for (uint32_t run = 0; run <= last; run++) {
        uint32_t size = (next[run] + LANES - 1) & -(uint32_t)LANES;
        next[run] = total;
        total += size;
    }
    fragment *sorted = ts_reserve(t->stage, &t->slot->fragments[3], total * sizeof *sorted);
    if (!sorted) return NULL;
    for (size_t i = 0; i < *count; i++) sorted[next[runs[items[i].triangle]]++] = items[i];
    for (uint32_t run = 0; run <= last; run++) pad_fragments(sorted, next[run]);
    *count = total;
    return sorted;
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
        ts_reserve(t->stage, &t->slot->fragments[2], (4 * TS_TILE_PIXELS + LANES) * sizeof *items);
    if (!items) return;
    size_t count = several ? list_visible(t, 4, items) : list_visible(t, 1, items);
    items = group_by_draw(t, items, &count);
    SHADE(t, items, items ? count : 0, color) {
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
