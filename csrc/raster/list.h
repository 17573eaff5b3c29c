/* The second phase: culls triangles a vector at a time, and lists each under the tiles it touches.
 */
#ifndef TS_LIST_H
#define TS_LIST_H

#include "raster/frame.h"
#include "simd/gather.h"

INLINE vi least(const vi v[3]) { return lesser_int(v[0], lesser_int(v[1], v[2])); }
INLINE vi most(const vi v[3]) { return greater_int(v[0], greater_int(v[1], v[2])); }

/* a * b - c * d, wrapping where the triangle is not small. */
INLINE vi cross_int(vi a, vi b, vi c, vi d) { return (vi)((vu)a * (vu)b - (vu)c * (vu)d); }

INLINE void list_vector(ts_lister *lister, const ts_actor *actor, int sides, uint32_t first,
                        uint32_t live) {
    const ts_pass *pass = lister->pass;
    int32_t indices[3][LANES], tiles[4][LANES];
    vf loaded[4];
    vi xy[2][3], codes[3], range[4];
    load3((const char *)(actor->placed->mesh->indices + 3 * (size_t)first), loaded);
    UNROLLED for (int c = 0; c < 3; c++) store(indices[c], loaded[c]);
    UNROLLED for (int c = 0; c < 3; c++) {
        gather4(pass->vertices + actor->first_vertex, indices[c], sizeof(ts_vertex), loaded);
        codes[c] = (vi)loaded[3];
        UNROLLED for (int k = 0; k < 2; k++) xy[k][c] = (vi)loaded[k] & (codes[c] < TS_UNPROJECTED);
    }
    vi in_view = (codes[0] & codes[1] & codes[2] & (TS_SHARP - 1)) == 0;
    vi awkward = (codes[0] | codes[1] | codes[2]) >= TS_UNPROJECTED;
    vi area = cross_int(xy[0][1] - xy[0][0], xy[1][2] - xy[1][0], xy[1][1] - xy[1][0],
                        xy[0][2] - xy[0][0]);
    vi drawn = ((area > 0) & -(sides & 1)) | ((area < 0) & -(sides >> 1));
    UNROLLED for (int k = 0; k < 2; k++) {
        vi low = least(xy[k]), high = most(xy[k]);
        awkward |= high - low >= TS_SMALL_SPAN;
        range[k] = greater_int(TS_FIRST_PIXEL(low, pass->samples), splat_int(0));
        range[2 + k] = lesser_int(TS_LAST_PIXEL(high, pass->samples),
                                  splat_int((k ? pass->lens->height : pass->lens->width) - 1));
        drawn &= range[k] <= range[2 + k];
    }
    live &= sign_bits(in_view & (awkward | drawn));
    uint32_t sharp = sign_bits(((codes[0] | codes[1] | codes[2]) & TS_SHARP) != 0);
    for (sharp &= live; sharp; sharp &= sharp - 1) {
        uint32_t lane = (uint32_t)__builtin_ctz(sharp);
        live &= ~((uint32_t)ts_faces_lens(actor, pass->lens->perspective, first + lane) << lane);
    }
    if (!live) return;
    UNROLLED for (int k = 0; k < 4; k++) range[k] = TS_TILE_OF(range[k] & drawn, pass->tile_side);
    store_int(tiles[0], range[1] * pass->tiles_across + range[0]);
    store_int(tiles[1], range[2] - range[0]);
    store_int(tiles[2], range[3] - range[1]);
    uint32_t scalar = sign_bits(awkward),
             several = sign_bits((range[0] != range[2]) | (range[1] != range[3]));
    uint32_t name = (uint32_t)(actor - pass->actors);
    while (live) { /* a small triangle touches at most 4 x 4 tiles */
        size_t count = lister->count;
        ts_listing *to =
            ts_reserve(pass->stage, lister->listings, (count + (size_t)16 * LANES) * sizeof *to);
        if (!to) return;
        for (; live && !(live & -live & scalar); live &= live - 1) {
            uint32_t lane = (uint32_t)__builtin_ctz(live);
            to[count++] = (ts_listing){{first + lane, name}, (uint32_t)tiles[0][lane]};
            for (int32_t row = 0; several >> lane & 1 && row <= tiles[2][lane]; row++) {
                for (int32_t column = !row; column <= tiles[1][lane]; column++) {
                    int32_t tile = tiles[0][lane] + row * pass->tiles_across + column;
                    to[count++] = (ts_listing){{first + lane, name}, (uint32_t)tile};
                }
            }
        }
        lister->count = count;
        if (live) ts_list_awkward(lister, (ts_entry){first + (uint32_t)__builtin_ctz(live), name});
        live &= live - 1;
    }
}

static void list_task(void *context, size_t index, int slot) {
    const ts_pass pass =
        *(const ts_pass *)context; /* a copy that no store can be taken to change */
    ts_lister lister = {&pass, &pass.stage->memory->slots[slot].listings, index, 0, 0};
    size_t total = pass.actors[pass.actor_count].first_triangle;
    size_t triangle = total * index / pass.chunk_count,
           end = total * (index + 1) / pass.chunk_count;
    for (const ts_actor *actor = ts_actor_at(&pass, triangle, false); triangle < end; actor++) {
        size_t stop = actor[1].first_triangle < end ? actor[1].first_triangle : end;
        int sides = ts_drawn_sides(&pass, actor->placed);
        for (; triangle < stop; triangle += LANES) {
            uint32_t live = (1U << (stop - triangle < LANES ? stop - triangle : LANES)) - 1;
            list_vector(&lister, actor, sides, (uint32_t)(triangle - actor->first_triangle), live);
            if (triangle % 16384 < LANES && ts_stopping()) return;
        }
        triangle = stop;
    }
    ts_sort_listings(&lister);
}

#endif
