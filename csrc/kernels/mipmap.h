/* Makes a mip level from the one above it, by an area average in linear light. */
#include "kernels/sample.h"

/* The weight of source texel 2i + tap in texel i. An odd side needs a third tap. */
INLINE vf tap_weight(vi i, int32_t side, int tap) {
    if (side == 1 || side % 2 == 0) return splat(0.5F);
    int32_t half = side / 2;
    vi share = tap == 0 ? half - i : tap == 1 ? splat_int(half) : i + 1;
    return to_float(share) / (float)side;
}

static void store_texels(const ts_texture *texture, vf rgba[4], size_t count, char *to) {
    vf packed[4];
    if (texture->depth == 4) {
        store4(packed, 16, rgba);
    } else {
        vu level[4];
        for (int c = 0; c < 4; c++) {
            vf x = saturate(texture->decode && c < 3 ? encode_unit(rgba[c]) : rgba[c]);
            level[c] = (vu)to_int(mad(x, splat(texture->depth == 1 ? 255 : 65535), splat(0.5F)));
        }
        if (texture->depth == 1) {
            packed[0] = (vf)(level[0] | level[1] << 8 | level[2] << 16 | level[3] << 24);
        } else {
            vf words[4] = {(vf)(level[0] | level[1] << 16), (vf)(level[2] | level[3] << 16)};
            interleave(words, 2, packed);
        }
    }
    memcpy(to, packed, count * 4 * (size_t)texture->depth);
}

static void reduce(const ts_texture *texture, void *texels, int level, int first, int last) {
    int32_t above_width = ts_level_side(texture->width, level - 1);
    int32_t above_height = ts_level_side(texture->height, level - 1);
    int32_t width = ts_level_side(texture->width, level);
    int across = 2 + (above_width > 1 && above_width % 2);
    int down = 2 + (above_height > 1 && above_height % 2);
    for (int32_t y = first; y < last; y++) {
        for (int32_t x = 0; x < width; x += LANES) {
            vi column = lane_index() + x;
            vf sum[4] = {0}, texel[4];
            for (int r = 0; r < down; r++) {
                int32_t row = above_height > 1 ? 2 * y + r : 0;
                int32_t start = texture->level_start[level - 1] + row * above_width;
                for (int t = 0; t < across; t++) {
                    vf weight = tap_weight(column, above_width, t) *
                                tap_weight(splat_int(y), above_height, r);
                    vi index = lesser_int(2 * column + t, splat_int(above_width - 1));
                    fetch_texels(texture, start + index, texel);
                    UNROLLED for (int c = 0; c < 4; c++) sum[c] = mad(texel[c], weight, sum[c]);
                }
            }
            size_t at = (size_t)texture->level_start[level] + (size_t)y * (size_t)width + (size_t)x;
            store_texels(texture, sum, (size_t)(width - x < LANES ? width - x : LANES),
                         (char *)texels + at * 4 * (size_t)texture->depth);
        }
    }
}
