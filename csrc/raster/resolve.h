/* Writes a finished tile to the picture or to a shadow map. */
#include "raster/tile_state.h"
#include "simd/elementary.h"

/* Averages each `factor` x `factor` block of sums into the tile's top left corner. */
static void shrink_sums(tile *t, int factor) {
    ts_float4 *sums = t->memory->sums;
    for (int y = 0; y < t->height / factor; y++) {
        for (int x = 0; x < t->width / factor; x++) {
            quad sum = {0};
            for (int down = 0; down < factor; down++) {
                const ts_float4 *row =
                    sums + (ptrdiff_t)(y * factor + down) * TS_TILE + (ptrdiff_t)x * factor;
                for (int across = 0; across < factor; across++) sum += load_quad(row[across]);
            }
            store_quad(sums[y * TS_TILE + x], sum / (float)(factor * factor));
        }
    }
}

/* LANES pixels as the picture stores them: one vector of bytes, or four of floats. */
INLINE void finish_pixels(const ts_scene *scene, vf rgba[4], vf packed[4]) {
    if (scene->background[3] == 0) {
        vf straighten = where(rgba[3] > 0, 1.0F / rgba[3]);
        UNROLLED for (int k = 0; k < 3; k++) rgba[k] *= straighten;
    }
    if (scene->floats) {
        UNROLLED for (int k = 0; k < 4; k++) rgba[k] =
            choose(rgba[k] == rgba[k], rgba[k] + 0.0F, splat(NAN));
        store4(packed, sizeof(ts_float4), rgba);
        return;
    }
    vu bytes = {0};
    UNROLLED for (int k = 0; k < 4; k++) {
        vf x = confine(rgba[k], splat(0), splat(1));
        if (k < 3 && scene->encode) x = encode_unit(x);
        bytes |= (vu)to_int(mad(x, splat(255), splat(0.5F))) << 8 * k;
    }
    packed[0] = (vf)bytes;
}

INLINE void write_rows(const tile *t, bool empty, size_t pixel_bytes) {
    const ts_scene scene = *t->stage->scene;
    size_t factor = (size_t)scene.supersample, width = (size_t)t->width / factor;
    size_t pitch = (size_t)scene.width * pixel_bytes;
    char *row =
        (char *)scene.pixels + (size_t)t->y / factor * pitch + (size_t)t->x / factor * pixel_bytes;
    vf rgba[4], packed[4] = {0}, previous[4];
    UNROLLED for (int k = 0; k < 4; k++) {
        rgba[k] = splat(scene.background[k]);
        previous[k] = load_spaced((const char *)scene.background, 0);
    }
    finish_pixels(&scene, rgba, packed);
    for (size_t y = 0; y < (size_t)t->height / factor; y++, row += pitch) {
        for (size_t x = 0; x < width; x += LANES) {
            const float *sums = t->memory->sums[y * TS_TILE + x];
            vi differ = splat_int(0); /* flat colour is common, and need not be encoded again */
            if (!empty) {
                UNROLLED for (size_t k = 0; k < 4; k++) differ |=
                    load_int(sums + k * LANES) ^ (vi)previous[k];
            }
            if (!empty && any(differ != 0)) {
                UNROLLED for (size_t k = 0; k < 4; k++) previous[k] = load(sums + k * LANES);
                load4((const char *)sums, sizeof(ts_float4), rgba);
                finish_pixels(&scene, rgba, packed);
            }
            if (x + LANES <= width) {
                UNROLLED for (size_t k = 0; k < pixel_bytes / 4; k++)
                    store(row + x * pixel_bytes + k * sizeof(vf), packed[k]);
            } else {
                vf rest[4] = {packed[0]};
                UNROLLED for (size_t k = 1; k < pixel_bytes / 4; k++) rest[k] = packed[k];
                memcpy(row + x * pixel_bytes, rest, (width - x) * pixel_bytes);
            }
        }
    }
}

static void write_picture(tile *t, bool empty) {
    const ts_scene *scene = t->stage->scene;
    if (!empty && scene->supersample > 1) shrink_sums(t, scene->supersample);
    if (scene->floats) {
        write_rows(t, empty, sizeof(ts_float4));
    } else if (empty) {
        write_rows(t, true, 4);
    } else {
        write_rows(t, false, 4);
    }
}

/* See shadow_lookup.h. Rows have room for whole tiles. */
static void write_shadow_map(const tile *t, bool empty) {
    const ts_shadow_map *map = t->pass->map;
    for (size_t y = 0; y < (size_t)t->height; y++) {
        size_t row = ((size_t)t->y + y) * map->pitch + (size_t)t->x;
        for (size_t x = 0; x < TS_TILE; x += LANES) {
            vf depths[4];
            UNROLLED for (size_t k = 0; k < 4; k++) depths[k] =
                empty ? splat(-INFINITY)
                      : load(t->memory->depths + k * TS_TILE_PIXELS + y * TS_TILE + x);
            vf behind = greater(depths[1], (depths[2] + depths[3]) * 0.5F);
            store(map->nearest + row + x, greater(depths[0], depths[2]));
            store(map->averted + row + x, choose(depths[2] > -INFINITY, behind, depths[0]));
        }
    }
}
