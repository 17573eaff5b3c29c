/* Writes a finished tile to the picture or to a shadow map. */
#include "raster/tile_state.h"
#include "simd/srgb.h"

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

/* Pixels are finished in runs of several vectors, whose long sums then overlap. */
enum { RUN_VECTORS = LANES == 16 ? 2 : 4, RUN = RUN_VECTORS * LANES };

/* A run of sums as the picture stores it: a vector of bytes, or four of floats, for each vector. */
INLINE void finish_run(const ts_scene *scene, const ts_float4 *sums, bool floats, vf *packed) {
    vf rgba[RUN_VECTORS][4];
    bool clear = scene->background[3] == 0;
    UNROLLED for (size_t j = 0; j < RUN_VECTORS; j++) {
        vf *v = rgba[j];
        load4((const char *)(sums + j * LANES), sizeof(ts_float4), v);
        vf straighten = clear ? where(v[3] > 0, 1.0F / v[3]) : splat(1);
        UNROLLED for (int k = 0; k < 4; k++) {
            if (k < 3) v[k] *= straighten;
            v[k] = floats ? one_spelling(v[k]) : confine(v[k], splat(0), splat(1));
        }
        if (floats) store4(packed + 4 * j, sizeof(ts_float4), v);
    }
    if (floats) return;
    for (int k = 0; k < 3 && scene->encode; k++) {
        UNROLLED for (int j = 0; j < RUN_VECTORS; j++) rgba[j][k] = encode_unit(rgba[j][k]);
    }
    UNROLLED for (int j = 0; j < RUN_VECTORS; j++) {
        vu bytes = {0}; /* adding 2^23 rounds, and leaves the level in the low byte */
        UNROLLED for (int k = 0; k < 4; k++) bytes |=
            (vu)mad(rgba[j][k], splat(255), splat(0x1p23F)) << 8 * k & (k ? ~0U : 255);
        packed[j] = (vf)bytes;
    }
}

INLINE void put_run(char *to, const vf *packed, size_t pixels, size_t pixel_bytes) {
    if (pixels < RUN) {
        memcpy(to, packed, pixels * pixel_bytes);
        return;
    }
    UNROLLED for (size_t k = 0; k < RUN_VECTORS * pixel_bytes / 4; k++)
        store(to + k * sizeof(vf), packed[k]);
}

INLINE bool is_flat(const ts_float4 *sums, vi color) {
    vi differ = splat_int(0);
    UNROLLED for (size_t i = 0; i < RUN; i += QUADS) differ |= load_int(sums + i) ^ color;
    return all(differ == 0);
}

INLINE void write_rows(const tile *t, bool empty, size_t pixel_bytes) {
    const ts_scene scene = *t->stage->scene;
    size_t factor = (size_t)scene.supersample, width = (size_t)t->width / factor;
    size_t pitch = (size_t)scene.width * pixel_bytes;
    char *row =
        (char *)scene.pixels + (size_t)t->y / factor * pitch + (size_t)t->x / factor * pixel_bytes;
    ts_float4 plain[RUN];
    vf flat[4 * RUN_VECTORS], packed[4 * RUN_VECTORS]; /* the latest run of one colour is kept */
    vi color = (vi)load_spaced((const char *)scene.background, 0);
    for (size_t i = 0; i < RUN; i += QUADS) store_int(plain + i, color);
    finish_run(&scene, plain, pixel_bytes > 4, flat);
    for (size_t y = 0; y < (size_t)t->height / factor; y++, row += pitch) {
        for (size_t x = 0; x < width; x += RUN) {
            const ts_float4 *sums = t->memory->sums + y * TS_TILE + x;
            vi first = empty ? color : (vi)load_spaced((const char *)sums, 0);
            bool even =
                empty || (all(first == load_int(sums + RUN - QUADS)) && is_flat(sums, first));
            if (!even || any(first != color))
                finish_run(&scene, sums, pixel_bytes > 4, even ? flat : packed);
            if (even) color = first;
            put_run(row + x * pixel_bytes, even ? flat : packed, width - x, pixel_bytes);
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
            vi open = depths[2] > depths[0] + 1.0F;
            vf nearest = greater(depths[0], depths[2]) + where(open, splat(OPEN_BACK_ADVANCE));
            store_int(map->nearest + row + x, ((vi)nearest & ~1) - open);
            store_int(map->averted + row + x,
                      (vi)choose(depths[2] > -INFINITY, behind, depths[0]) & ~1);
        }
    }
}
