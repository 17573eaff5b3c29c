/* Lays ordered surfaces over each sample, sorted there by queue, then depth, then drawing order. */
#include <stdlib.h>

#include "raster/fragments.h"

typedef struct {
    float depths[4];
    const ts_placed *placed;
    int32_t fragment;
    uint32_t mask;
} sheet;

enum { SHALLOW = 8 }; /* sheets in a pixel that are sorted soon enough from any order */

/* NaN becomes 0. */
INLINE quad quad_saturate(quad x) {
    quad zero = {0}, one = {1, 1, 1, 1};
    return quad_choose(x > zero, quad_choose(x < one, x, one), zero);
}

/* A layer takes a premultiplied colour d to d * kept + added * weight(d), alpha included.
 * toonshade/materials/blending.py explains the five blends. */
typedef struct {
    ts_float4 kept, added;
} coat;

INLINE void make_coats(ts_blend mode, const vf source[4], coat *to, size_t stride) {
    vf bounded[4], kept[4], added[4], one = splat(1);
    UNROLLED for (int k = 0; k < 4; k++) bounded[k] = confine(source[k], splat(0), one);
    vf passed = lesser(bounded[0], lesser(bounded[1], bounded[2]));
    vf brightest = greater(bounded[0], greater(bounded[1], bounded[2]));
    vf cover = mode == TS_OPAQUE     ? one
               : mode == TS_ALPHA    ? bounded[3]
               : mode == TS_MULTIPLY ? one - passed
                                     : brightest;
    UNROLLED for (int k = 0; k < 3; k++) {
        kept[k] = mode == TS_MULTIPLY ? source[k] : mode <= TS_ALPHA ? one - cover : one;
        added[k] = mode == TS_MULTIPLY ? bounded[k] - passed
                   : mode == TS_SCREEN ? bounded[k]
                   : mode == TS_ADD    ? source[k]
                                       : source[k] * cover;
    }
    kept[3] = mode >= TS_MULTIPLY ? one : one - cover;
    added[3] = cover;
    store4(to->kept, stride, kept);
    store4(to->added, stride, added);
}

INLINE quad apply_coat(ts_blend mode, const coat *c, quad color) {
    quad added = load_quad(c->added);
    if (mode == TS_MULTIPLY) added *= 1 - color[3];
    if (mode == TS_SCREEN) added *= quad_saturate(1.0F - color);
    return color * load_quad(c->kept) + added;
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

/* Each triangle's fragments as one sheet, whose `mask` is their number, from the back to the front.
 * Taken in this order, they leave little to sort in each pixel. */
static size_t sort_runs(const tile *t, sheet *runs) {
    const fragment *items = t->ordered.items->data;
    const ts_float4 *depths = t->ordered.depths->data;
    size_t count = 0;
    for (size_t i = 0; i < t->ordered.count; count++) {
        int32_t triangle = items[i].triangle;
        sheet run = {{-INFINITY}, placed_of(t, triangle), (int32_t)i, 0};
        for (; i < t->ordered.count && items[i].triangle == triangle; i++, run.mask++) {
            if (items[i].where >> MASK_SHIFT && depths[i][0] > run.depths[0])
                run.depths[0] = depths[i][0];
        }
        runs[count] = run;
    }
    sort_sheets(runs, count, 0, runs + count);
    return count;
}

/* Makes a sheet of each fragment that is there, pixel by pixel. */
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
    sheet *runs =
        ts_reserve(t->stage, &t->slot->spare_sheets, 2 * t->triangle_count * sizeof *runs);
    if (!sheets || !runs) return false;
    runs[0] = (sheet){.mask = (uint32_t)t->ordered.count};
    size_t run_count = deepest > SHALLOW ? sort_runs(t, runs) : 1;
    for (const sheet *run = runs; run < runs + run_count; run++) {
        for (int32_t i = run->fragment, end = i + (int32_t)run->mask; i < end; i++) {
            if (!(items[i].where >> MASK_SHIFT)) continue;
            const ts_placed *placed = placed_of(t, items[i].triangle);
            sheet *s = &sheets[first[(items[i].where & PIXEL_BITS) + 1]++];
            *s = (sheet){{0}, placed, i, (uint32_t)items[i].where >> MASK_SHIFT};
            store_quad(s->depths, load_quad(depths[i]));
        }
    }
    return true;
}

static bool shade_ordered(tile *t) {
    fragment *items = t->ordered.items->data;
    size_t total = t->ordered.count = pad_fragments(items, t->ordered.count),
           layers = t->stage->most_layers;
    coat *colors = ts_reserve(t->stage, &t->slot->colors, total * layers * sizeof *colors);
    if (total > INT32_MAX) t->stage->out_of_memory = true;
    if (t->stage->out_of_memory) return false;
    memset(t->memory->first_sheet, 0, sizeof t->memory->first_sheet);
    SHADE (t, items, total, color) {
        for (size_t layer = 0; layer < (size_t)block.role->style->layer_count; layer++) {
            for (size_t i = 0; i < block.count; i += LANES) {
                vf rgba[4];
                UNROLLED for (size_t k = 0; k < 4; k++) rgba[k] =
                    load_output(&block.frame, block.outputs[TS_OUT_COLOR + 4 * layer + k], i);
                make_coats(block.role->style->blends[layer], rgba,
                           &colors[(block.first + i) * layers + layer], layers * sizeof *colors);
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

/* Notes the nearest depth of each key that hides. `hiders` has a spare first entry. */
static void find_hiders(float *hiders, const sheet *sheets, size_t count, int sample) {
    for (const sheet *s = sheets; s < sheets + count; s++) {
        hiders[s->placed->draw->hides + 1] = hiders[s->placed->draw->hidden_by + 1] = -INFINITY;
    }
    for (const sheet *s = sheets; s < sheets + count; s++) {
        int32_t key = s->placed->draw->hides + 1;
        if (key && s->mask >> sample & 1 && s->depths[sample] > hiders[key])
            hiders[key] = s->depths[sample];
    }
}

INLINE quad apply_sheet(const tile *t, const sheet *s, quad color) {
    const ts_style *style = s->placed->role->style;
    const coat *coats =
        (const coat *)t->slot->colors.data + (size_t)s->fragment * t->stage->most_layers;
    for (int k = 0; k < style->layer_count; k++)
        color = apply_coat(style->blends[k], &coats[k], color);
    return color;
}

INLINE quad beneath(const tile *t, int pixel, int sample, int32_t owner) {
    return load_quad(owner < 0 ? t->stage->scene->background
                               : t->memory->beneath[4 * pixel + sample]);
}

INLINE quad as_samples(const tile *t, quad color) {
    return t->stage->scene->floats ? color : quad_saturate(color);
}

/* The sum over a pixel's samples, where some of them have several sheets. */
static quad composite_stack(tile *t, int pixel, const int32_t *owners, sheet *sheets,
                            size_t count) {
    float *hiders = t->slot->hiders.data;
    uint32_t changes = 0; /* bit k: sample k is under other sheets than sample k - 1 */
    bool hiding = false;
    quad sum = {0}, color = {0};
    for (const sheet *s = sheets; s < sheets + count; s++) {
        changes |= s->mask ^ s->mask << 1;
        hiding |= s->placed->draw->hidden_by >= 0;
    }
    for (int k = 0; k < t->pass->samples; k++, sum += color) {
        bool moved = sort_sheets(sheets, count, k, t->slot->spare_sheets.data);
        if (k && !moved && !(changes >> k & 1) && owners[k] == owners[k - 1]) continue;
        if (hiding) find_hiders(hiders, sheets, count, k);
        float written = -INFINITY;
        color = beneath(t, pixel, k, owners[k]);
        for (const sheet *s = sheets; s < sheets + count; s++) {
            float depth = s->depths[k];
            if (!(s->mask >> k & 1) || depth < written) continue;
            if (hiding && depth < hiders[s->placed->draw->hidden_by + 1]) continue;
            color = apply_sheet(t, s, color);
            if (s->placed->role->style->writes_depth) written = depth;
        }
        color = as_samples(t, color);
    }
    return sum;
}

INLINE void composite_pixel(tile *t, int pixel) {
    int samples = t->pass->samples;
    const int32_t *owners = t->memory->owners + (ptrdiff_t)pixel * samples;
    size_t count = sheet_count(t, pixel);
    sheet *sheets = (sheet *)t->slot->sheets.data + t->memory->first_sheet[pixel];
    uint32_t covered = 0, twice = 0;
    for (size_t i = 0; i < count && !twice; covered |= sheets[i++].mask)
        twice = covered & sheets[i].mask;
    bool even = true; /* one opaque surface is beneath every sample */
    for (int k = 1; k < samples; k++) even &= owners[k] == owners[0];
    quad sum = {0};
    if (twice || !even) {
        sum = composite_stack(t, pixel, owners, sheets, count);
    } else {
        quad base = beneath(t, pixel, 0, owners[0]);
        sum = as_samples(t, base) * (float)(samples - __builtin_popcount(covered));
        for (const sheet *s = sheets; s < sheets + count; s++) {
            sum += as_samples(t, apply_sheet(t, s, base)) * (float)__builtin_popcount(s->mask);
        }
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
