/* Texture look-ups: see ts_texture. Every coordinate, NaN too, is confined before it is an index.
 */
#ifndef TS_SAMPLE_H
#define TS_SAMPLE_H

#include "kernels/body.h"
#include "simd/elementary.h"
#include "simd/shuffle.h"

/* Along one axis: the two texels around a coordinate, and the weight of the second. */
typedef struct {
    vi first, second;
    vf weight;
} span;

INLINE vf wrap_coordinate(vf u, int32_t wrap) {
    if (wrap == TS_REPEAT) u -= round_down(u);
    if (wrap == TS_MIRROR) u = magnitude(mad(round_even(u * 0.5F), splat(-2), u));
    return confine(u, splat(0), splat(1));
}

INLINE span find_span(vf u, vi side, int32_t wrap, bool nearest) {
    vi last = side - 1;
    if (nearest) {
        vi texel = lesser_int(to_int(u * to_float(side)), last);
        return (span){texel, texel, splat(0)};
    }
    vf x = mad(u, to_float(side), splat(-0.5F)), whole = round_down(x);
    vi first = to_int(whole), second = first + 1;
    if (wrap == TS_REPEAT) {
        return (span){first + ((first < 0) & side), second & (second <= last), x - whole};
    }
    return (span){greater_int(first, splat_int(0)), lesser_int(second, last), x - whole};
}

/* Channel c of 8-bit texels, in [0, 1]. */
INLINE vf byte_channel(vi texels, int c, bool decode) {
    vf x = to_float((vi)((vu)texels >> (8 * c) & 255)) * (1.0F / 255);
    return decode && c < 3 ? decode_unit(x) : x;
}

/* The 32-bit words at index and at index + 1. */
INLINE void gather_pairs(const void *words, vi index, vi pair[2]) {
    typedef int64_t two_pairs __attribute__((vector_size(16)));
    int32_t at[LANES];
    vf half[2];
    store_int(at, index);
    UNROLLED for (int h = 0; h < 2; h++) {
        quad q[QUADS];
        UNROLLED for (int i = 0; i < QUADS; i++) {
            int64_t a, b;
            memcpy(&a, (const uint32_t *)words + at[4 * i + 2 * h], 8);
            memcpy(&b, (const uint32_t *)words + at[4 * i + 2 * h + 1], 8);
            q[i] = (quad)(two_pairs){a, b};
        }
        half[h] = join(q);
    }
    pair[0] = (vi)SHUFFLE(half[0], half[1], 0, 2, 4, 6);
    pair[1] = (vi)SHUFFLE(half[0], half[1], 1, 3, 5, 7);
}

/* Texels of any depth as floats. */
static void fetch_texels(const ts_texture *texture, vi index, vf rgba[4]) {
    vi pair[2];
    if (texture->depth == 1) {
        gather_pairs(texture->texels, index, pair);
        UNROLLED for (int c = 0; c < 4; c++) rgba[c] = byte_channel(pair[0], c, texture->decode);
    } else if (texture->depth == 2) {
        gather_pairs(texture->texels, index * 2, pair);
        UNROLLED for (int c = 0; c < 4; c++) {
            vf x = to_float((vi)((vu)pair[c / 2] >> (c % 2 * 16) & 65535)) * (1.0F / 65535);
            rgba[c] = texture->decode && c < 3 ? decode_unit(x) : x;
        }
    } else {
        int32_t at[LANES];
        store_int(at, index);
        gather4(texture->texels, at, 16, rgba);
    }
}

INLINE void filter_bytes(const ts_texture *texture, uint32_t wanted, const vi row[2], span x,
                         vf down, vf rgba[4]) {
    vi corner[4], other[2];
    UNROLLED for (int r = 0; r < 2; r++) {
        gather_pairs(texture->texels, row[r] + x.first, corner + 2 * r);
        if (RARELY(any(x.second != x.first + 1))) {
            gather_pairs(texture->texels, row[r] + x.second, other);
            corner[2 * r + 1] = other[0];
        }
    }
    vi differ = (corner[0] ^ corner[1]) | (corner[0] ^ corner[2]) | (corner[0] ^ corner[3]);
    bool flat = all(differ == 0), decode = texture->decode; /* toon art is largely flat colour */
    UNROLLED for (int c = 0; c < 4; c++) {
        if (!(wanted >> c & 1)) continue;
        rgba[c] = byte_channel(corner[0], c, decode);
        if (flat) continue;
        vf top = mix(rgba[c], byte_channel(corner[1], c, decode), x.weight);
        vf bottom =
            mix(byte_channel(corner[2], c, decode), byte_channel(corner[3], c, decode), x.weight);
        rgba[c] = mix(top, bottom, down);
    }
}

/* u and v are in [0, 1]. */
static void filter_level(const ts_texture *texture, uint32_t wanted, vf u, vf v, vi level,
                         vf rgba[4]) {
    const float *starts = (const float *)(const void *)texture->level_start;
    vi one = splat_int(1), width = greater_int(splat_int(texture->width) >> level, one);
    vi height = greater_int(splat_int(texture->height) >> level, one);
    vi start = (vi)choose(level < 8, pick(starts, level & 7), pick(starts + 8, level & 7));
    span x = find_span(u, width, texture->wrap[0], texture->nearest);
    span y = find_span(v, height, texture->wrap[1], texture->nearest);
    vi row[2] = {start + y.first * width, start + y.second * width};
    if (texture->nearest) {
        fetch_texels(texture, row[0] + x.first, rgba);
    } else if (texture->depth == 1) {
        filter_bytes(texture, wanted, row, x, y.weight, rgba);
    } else {
        vf corner[4][4];
        for (int k = 0; k < 4; k++) {
            fetch_texels(texture, row[k / 2] + (k % 2 ? x.second : x.first), corner[k]);
        }
        for (int c = 0; c < 4; c++) {
            rgba[c] = mix(mix(corner[0][c], corner[1][c], x.weight),
                          mix(corner[2][c], corner[3][c], x.weight), y.weight);
        }
    }
}

/* Williams 1983: log2 of the longer side of a pixel's footprint, in texels. */
INLINE vf level_of_detail(const ts_texture *texture, const vf *const *slope, int j) {
    vf square[2];
    UNROLLED for (int axis = 0; axis < 2; axis++) {
        vf du = slope[2 * axis][j] * (float)texture->width;
        vf dv = slope[2 * axis + 1][j] * (float)texture->height;
        square[axis] = mad(du, du, dv * dv);
    }
    vf longer = confine(greater(square[0], square[1]), splat(1), splat(1e30F));
    return lesser(log2_positive(longer) * 0.5F, splat((float)(texture->levels - 1)));
}

/* (u, v, then their change per pixel to the right, and per pixel down) */
OP(sample, 0) {
    const ts_texture *texture = &step->table->texture;
    vf detail[VECTORS];
    EACH
        detail[j] = texture->levels > 1 ? level_of_detail(texture, in + 2, j) : splat(0);
    for (int j = 0; j < VECTORS; j++) {
        vf u = wrap_coordinate(IN(0), texture->wrap[0]);
        vf v = wrap_coordinate(IN(1), texture->wrap[1]);
        vi level = to_int(detail[j]);
        vf between = detail[j] - to_float(level), fine[4] = {0}, coarse[4] = {0};
        vi blended = between > 0;
        filter_level(texture, step->wanted, u, v, level, fine);
        if (any(blended)) filter_level(texture, step->wanted, u, v, level - blended, coarse);
        UNROLLED for (int c = 0; c < 4; c++) OUT(c) =
            choose(blended, mix(fine[c], coarse[c], between), fine[c]);
    }
}

#endif
