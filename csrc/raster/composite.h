/* Lays ordered surfaces over each sample, sorted there by queue, then depth, then drawing order. */
#include <stdlib.h>

#include "raster/fragments.h"

typedef int32_t quad_mask __attribute__((vector_size(16)));

typedef struct {
    float depths[4];
    const ts_placed *placed;
    int32_t fragment;
    uint32_t mask;
} sheet;

INLINE quad quad_choose(quad_mask mask, quad a, quad b) {
    return (quad)((mask & (quad_mask)a) | (~mask & (quad_mask)b));
}

/* NaN becomes 0. */
INLINE quad quad_saturate(quad x) {
    quad zero = {0}, one = {1, 1, 1, 1};
    return quad_choose(x > zero, quad_choose(x < one, x, one), zero);
}

/* A layer over a premultiplied colour: toonshade/materials/blending.py explains these. */
INLINE quad blend(ts_blend mode, quad source, quad color) {
    quad bounded = quad_saturate(source);
    float alpha = color[3], cover = 1;
    if (mode == TS_OPAQUE) {
        color = source;
    } else if (mode == TS_ALPHA) {
        cover = bounded[3];
        color += (source - color) * cover;
    } else if (mode == TS_MULTIPLY) {
        float passed = bounded[0] < bounded[1] ? bounded[0] : bounded[1];
        passed = passed < bounded[2] ? passed : bounded[2];
        cover = 1 - passed;
        color = color * source + (bounded - passed) * (1 - alpha);
    } else {
        cover = bounded[0] > bounded[1] ? bounded[0] : bounded[1];
        cover = cover > bounded[2] ? cover : bounded[2];
        color += mode == TS_ADD ? source : bounded * quad_saturate(1.0F - color);
    }
    color[3] = alpha + (1 - alpha) * cover;
    return color;
}

/* Makes a sheet of each fragment that is there, pixel by pixel and in drawing order. */
static bool make_sheets(tile *t) {
    const fragment *items = t->ordered.items->data;
    const ts_float4 *depths = t->ordered.depths->data;
    int32_t *first = t->memory->first_sheet, deepest = 0;
    for (int pixel = 2; pixel < TS_TILE_PIXELS + 2; pixel++) {
        deepest = first[pixel] > deepest ? first[pixel] : deepest;
        first[pixel] += first[pixel - 1];
    }
    sheet *sheets =
        ts_reserve(t->stage, &t->slot->sheets, (size_t)first[TS_TILE_PIXELS + 1] * sizeof *sheets);
    if (!sheets || !ts_reserve(t->stage, &t->slot->spare_sheets, (size_t)deepest * sizeof *sheets))
        return false;
    for (size_t i = 0; i < t->ordered.count; i++) {
        if (!(items[i].where >> MASK_SHIFT)) continue;
        const ts_placed *placed = placed_of(t, items[i].triangle);
        sheet *s = &sheets[first[(items[i].where & PIXEL_BITS) + 1]++];
        *s = (sheet){{0}, placed, (int32_t)i, (uint32_t)items[i].where >> MASK_SHIFT};
        store_quad(s->depths, load_quad(depths[i]));
    }
    return true;
}

static bool shade_ordered(tile *t) {
    fragment *items = t->ordered.items->data;
    size_t total = t->ordered.count = pad_fragments(items, t->ordered.count),
           layers = t->stage->most_layers;
    ts_float4 *colors = ts_reserve(t->stage, &t->slot->colors, total * layers * sizeof *colors);
    if (total > INT32_MAX) t->stage->out_of_memory = true;
    if (t->stage->out_of_memory) return false;
    memset(t->memory->first_sheet, 0, sizeof t->memory->first_sheet);
    SHADE (t, items, total, color) {
        for (size_t layer = 0; layer < (size_t)block.role->style->layer_count; layer++) {
            for (size_t i = 0; i < block.count; i += LANES) {
                vf rgba[4];
                UNROLLED for (size_t k = 0; k < 4; k++) rgba[k] =
                    load_output(&block.frame, block.outputs[TS_OUT_COLOR + 4 * layer + k], i);
                store4(colors[(block.first + i) * layers + layer], layers * sizeof *colors, rgba);
            }
        }
        for (size_t i = 0; i < block.count; i++) {
            int32_t *spot = &items[block.first + i].where;
            if (output_at(&block, TS_OUT_PRESENT, i) == 0) *spot &= PIXEL_BITS;
            t->memory->first_sheet[(*spot & PIXEL_BITS) + 2] += *spot > PIXEL_BITS;
        }
        if (block.first % 65536 < TS_BLOCK && block.first && ts_stopping()) return false;
    }
    return make_sheets(t);
}

INLINE bool goes_under(const sheet *a, const sheet *b, int sample) {
    if (a->placed->queue != b->placed->queue) return a->placed->queue < b->placed->queue;
    if (a->depths[sample] != b->depths[sample]) return a->depths[sample] < b->depths[sample];
    return a->fragment < b->fragment;
}

/* A merge sort that is linear on sorted input, as each sample after the first nearly always is.
 * `spare` has room for `count` sheets. Returns whether anything moved. */
static bool sort_sheets(sheet *sheets, size_t count, int sample, sheet *spare) {
    bool moved = false;
    for (size_t width = 1; width < count; width *= 2) {
        for (size_t middle = width; middle < count; middle += 2 * width) {
            if (!goes_under(&sheets[middle], &sheets[middle - 1], sample)) continue;
            size_t end = middle + width < count ? middle + width : count, left = 0, right = middle;
            for (size_t i = 0; i < width; i++) spare[i] = sheets[middle - width + i];
            for (size_t to = middle - width; left < width; to++) {
                bool from_right = right < end && goes_under(&sheets[right], &spare[left], sample);
                sheets[to] = from_right ? sheets[right++] : spare[left++];
            }
            moved = true;
        }
    }
    return moved;
}

static quad composite_sample(const tile *t, const sheet *sheets, size_t count, int sample,
                             quad color) {
    const ts_float4 *colors = t->slot->colors.data;
    float *hiders = t->slot->hiders.data,
          written = -INFINITY; /* `hiders` has a spare first entry */
    for (const sheet *s = sheets; count > 1 && s < sheets + count; s++) {
        hiders[s->placed->draw->hides + 1] = hiders[s->placed->draw->hidden_by + 1] = -INFINITY;
    }
    for (const sheet *s = sheets; count > 1 && s < sheets + count; s++) {
        int32_t key = s->placed->draw->hides + 1;
        if (key && s->mask >> sample & 1 && s->depths[sample] > hiders[key])
            hiders[key] = s->depths[sample];
    }
    for (const sheet *s = sheets; s < sheets + count; s++) {
        const ts_style *style = s->placed->role->style;
        float depth = s->depths[sample];
        if (!(s->mask >> sample & 1) || depth < written) continue;
        if (count > 1 && depth < hiders[s->placed->draw->hidden_by + 1]) continue;
        const ts_float4 *layers = colors + (size_t)s->fragment * t->stage->most_layers;
        for (int k = 0; k < style->layer_count; k++)
            color = blend(style->blends[k], load_quad(layers[k]), color);
        if (style->writes_depth) written = depth;
    }
    return color;
}

static void composite_pixel(tile *t, int pixel) {
    const ts_scene *scene = t->stage->scene;
    int samples = t->pass->samples;
    const int32_t *owners = t->memory->owners + (ptrdiff_t)pixel * samples;
    size_t count = sheet_count(t, pixel);
    sheet *sheets = (sheet *)t->slot->sheets.data + t->memory->first_sheet[pixel];
    uint32_t changes = 0; /* bit k: sample k is under other sheets than sample k - 1 */
    quad sum = {0}, color = {0};
    for (size_t i = 0; i < count; i++) changes |= sheets[i].mask ^ sheets[i].mask << 1;
    for (int k = 0; k < samples; k++) {
        bool moved = count > 1 && sort_sheets(sheets, count, k, t->slot->spare_sheets.data);
        if (!k || moved || changes >> k & 1 || owners[k] != owners[k - 1]) {
            color =
                load_quad(owners[k] < 0 ? scene->background : t->memory->beneath[4 * pixel + k]);
            color = composite_sample(t, sheets, count, k, color);
            if (!scene->floats) color = quad_saturate(color);
        }
        sum += color;
    }
    store_quad(t->memory->sums[pixel], sum * (1.0F / (float)samples));
}

static void composite(tile *t) {
    if (!ts_reserve(t->stage, &t->slot->hiders,
                    (t->stage->scene->object_count + 1) * sizeof(float)))
        return;
    for (int y = 0; y < t->height; y++) {
        for (int pixel = y * TS_TILE; pixel < y * TS_TILE + t->width; pixel++) {
            if (sheet_count(t, pixel)) composite_pixel(t, pixel);
        }
    }
}
