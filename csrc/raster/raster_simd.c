/* The third phase, which draws one tile from start to finish, and one level's table of phases. */
#include "platform/memory.h"
#include "raster/composite.h"
#include "raster/cover.h"
#include "raster/list.h"
#include "raster/opaque.h"
#include "raster/project.h"
#include "raster/resolve.h"

enum { CUTOUTS_AT_ONCE = 1024, ORDERED_AT_ONCE = 24 * TS_TILE_PIXELS, BANDS = 8 };

/* Joins the chunks' lists for this tile, and repeats the last entry to fill a vector. */
static bool gather_entries(tile *t, size_t index) {
    const ts_chunk *chunks = t->stage->memory->chunks;
    ts_entry *entries = NULL;
    size_t count = 0;
    for (const ts_chunk *chunk = chunks; chunk < chunks + t->pass->chunk_count; chunk++) {
        const uint32_t *starts = (const uint32_t *)chunk->starts.data + index;
        size_t more = starts[1] - starts[0];
        if (!more) continue;
        entries = ts_reserve(t->stage, &t->slot->entries, (count + more + LANES) * sizeof *entries);
        if (!entries) return false;
        memcpy(entries + count, (const ts_entry *)chunk->entries.data + starts[0],
               more * sizeof *entries);
        count += more;
    }
    for (size_t i = count; i % LANES; i++) entries[i] = entries[count - 1];
    t->entries = entries;
    t->triangle_count = count;
    t->planes = ts_reserve(t->stage, &t->slot->planes, (count + LANES) * sizeof *t->planes);
    return t->planes != NULL;
}

/* Samples beyond the tile's width start infinitely near, so nothing is ever seen there. */
static void clear_samples(tile *t) {
    const ts_lens *lens = t->pass->lens;
    int samples = t->pass->samples, planes = t->pass->map ? 4 : 1;
    vf farthest = splat(lens->perspective ? 1 / lens->farthest : -lens->farthest);
    float *depths = t->memory->depths;
    for (int plane = 0; plane < planes; plane++) {
        for (int y = 0; y < t->height; y++) {
            float *row =
                depths + (ptrdiff_t)plane * TS_TILE_PIXELS + (ptrdiff_t)y * TS_TILE * samples;
            for (int x = 0; x < TS_TILE * samples; x += 4 * LANES) {
                UNROLLED for (int k = 0; k < 4 * LANES; k += LANES) store(row + x + k, farthest);
            }
            for (int x = t->width * samples; x < TS_TILE * samples && planes == 1; x++)
                row[x] = INFINITY;
        }
    }
    if (planes == 1)
        memset(t->memory->owners, 0xff,
               (size_t)t->height * TS_TILE * (size_t)samples * sizeof(int32_t));
}

static void cover_into(tile *t, const setup *s, int lane, int32_t triangle, fragment_list *list) {
    if (list->actor != t->entries[triangle].actor)
        list->count = pad_fragments(list->items->data, list->count);
    list->actor = t->entries[triangle].actor;
    size_t before = list->count;
    if (t->pass->samples == 1) {
        cover(t, s, lane, triangle, 1, COVER_COLLECT, list);
    } else {
        cover(t, s, lane, triangle, 4, COVER_COLLECT, list);
    }
    if (list == &t->ordered) t->room -= (ptrdiff_t)(list->count - before);
}

/* The least depth key in the tile: nothing behind it can be seen. */
static float farthest_sample(const tile *t) {
    vf least[4] = {splat(INFINITY), splat(INFINITY), splat(INFINITY), splat(INFINITY)};
    for (int i = 0; i < t->height * TS_TILE * t->pass->samples; i += 4 * LANES) {
        UNROLLED for (int k = 0; k < 4; k++) least[k] =
            lesser(load(t->memory->depths + i + k * LANES), least[k]);
    }
    vf all_four = lesser(lesser(least[0], least[1]), lesser(least[2], least[3]));
    float farthest = INFINITY;
    for (int lane = 0; lane < LANES; lane++)
        farthest = all_four[lane] < farthest ? all_four[lane] : farthest;
    return farthest;
}

INLINE bool cover_triangles(tile *t, int samples, cover_mode mode) {
    setup s;
    fragment_list *list = NULL;
    uint32_t actor = UINT32_MAX;
    float horizon = -INFINITY; /* found at the first hull, since hulls are mostly hidden */
    bool found = false;
    for (size_t i = 0; i < t->triangle_count; i++) {
        if (i % LANES == 0) set_up(t, i, &s);
        if (i % 512 == 511 && (t->stage->out_of_memory || ts_stopping())) return false;
        if (t->entries[i].actor != actor) {
            const ts_role *role = placed_of(t, (int32_t)i)->role;
            bool cutout = mode == COVER_CASTER ? role->cutout_shadow : role->cutout;
            actor = t->entries[i].actor;
            list = mode == COVER_NEAREST && role->style->ordered ? &t->ordered
                   : cutout                                      ? &t->cutouts
                                                                 : NULL;
            if (list != &t->cutouts && t->cutouts.count) settle_cutouts(t);
            if (mode == COVER_NEAREST && !found && role->style->hull > 0) {
                horizon = farthest_sample(t);
                found = true;
            }
        }
        if (s.nearest[i % LANES] < horizon) continue;
        t->last_drawn = i;
        if (!list) {
            cover(t, &s, (int)(i % LANES), (int32_t)i, samples, mode, NULL);
            continue;
        }
        cover_into(t, &s, (int)(i % LANES), (int32_t)i, list);
        if (t->room < 0) return false;
        if (t->cutouts.count >= CUTOUTS_AT_ONCE) settle_cutouts(t);
    }
    if (t->cutouts.count) settle_cutouts(t);
    return !t->stage->out_of_memory;
}

static void draw_shadow_tile(tile *t) {
    if (t->triangle_count) clear_samples(t);
    if (cover_triangles(t, 1, COVER_CASTER)) write_shadow_map(t, !t->triangle_count);
}

static void draw_rows(tile *t) {
    if (t->triangle_count) {
        clear_samples(t);
        if (!(t->pass->samples == 1 ? cover_triangles(t, 1, COVER_NEAREST)
                                    : cover_triangles(t, 4, COVER_NEAREST)))
            return;
        if (t->ordered.count && !shade_ordered(t)) return;
        shade_opaque(t);
        if (t->ordered.count && !t->stage->out_of_memory) composite(t);
    }
    if (t->stage->scene->pixels) write_picture(t, !t->triangle_count);
}

/* A tile under many see-through layers starts again in bands, whose fragments fit in the cache.
 * Each band sets up every triangle, so that does not pay where they are tiny. */
static void draw_picture_tile(const tile *whole) {
    tile t = *whole;
    if (t.triangle_count * BANDS < ORDERED_AT_ONCE) t.room = ORDERED_AT_ONCE;
    draw_rows(&t);
    if (t.room >= 0) return;
    int rows = (int)ts_round_up(TS_TILE / BANDS, (size_t)t.stage->scene->supersample);
    for (int y = 0; y < whole->height; y += rows) {
        t = *whole;
        t.y += y;
        t.height = whole->height - y < rows ? whole->height - y : rows;
        draw_rows(&t);
    }
}

static void draw_task(void *context, size_t index, int slot) {
    const ts_pass *pass = context;
    int side = pass->tile_side;
    tile t = {.pass = pass, .stage = pass->stage, .slot = &pass->stage->memory->slots[slot]};
    t.x = (int)index % pass->tiles_across * side;
    t.y = (int)index / pass->tiles_across * side;
    t.width = pass->lens->width - t.x < side ? pass->lens->width - t.x : side;
    t.height = pass->lens->height - t.y < side ? pass->lens->height - t.y : side;
    t.cutouts = (fragment_list){&t.slot->fragments[0], &t.slot->depths[0], 0, 0};
    t.ordered = (fragment_list){&t.slot->fragments[1], &t.slot->depths[1], 0, 0};
    t.room = PTRDIFF_MAX;
    t.memory = ts_reserve(t.stage, &t.slot->tile, sizeof *t.memory);
    t.registers = reserve_registers(t.stage, t.slot);
    if (t.stage->out_of_memory || !gather_entries(&t, index)) return;
    if (pass->map) {
        draw_shadow_tile(&t);
    } else {
        draw_picture_tile(&t);
    }
}

const ts_phases LEVEL_NAME(ts_phases) = {project_task, list_task, draw_task};
