/* Texture look-ups: see ts_texture. Every coordinate, NaN too, is confined before it is an index.
 */
#ifndef TS_SAMPLE_H
#define TS_SAMPLE_H

#include "kernels/body.h"
#include "simd/gather.h"
#include "simd/srgb.h"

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

enum { LAST_STRAIGHT_BYTE = 10 }; /* of the sRGB curve */

/* The RGB of `count` vectors of 8-bit texels, in [0, 1]. Unless `dark`, no byte may be on the sRGB
 * curve's straight part. All go through the polynomial side by side. */
INLINE void byte_colors(const vi *texels, int count, bool decode, bool dark, vf rgb[3][4]) {
    vf t[3][4];
#define EACH_BYTE UNROLLED for (int c = 0; c < 3; c++) UNROLLED for (int k = 0; k < count; k++)
    EACH_BYTE {
        t[c][k] = to_float(~texels[k] >> 8 * c & 255);
        rgb[c][k] = decode ? splat(DECODE_BYTE_TERMS[5]) : (255.0F - t[c][k]) * (1.0F / 255);
    }
    if (!decode) return;
    UNROLLED for (int term = 4; term >= -1; term--) {
        EACH_BYTE rgb[c][k] =
            mad(rgb[c][k], t[c][k], splat(term < 0 ? 1 : DECODE_BYTE_TERMS[term]));
    }
    if (!dark) return;
    EACH_BYTE {
        vf straight = (255.0F - t[c][k]) * (1.0F / 255 / 12.92F);
        rgb[c][k] = choose(t[c][k] < 255.0F - LAST_STRAIGHT_BYTE, rgb[c][k], straight);
    }
}

INLINE vf byte_alpha(vi texels) { return to_float((vi)((vu)texels >> 24)) * (1.0F / 255); }

/* Texels of any depth as floats. It reads no others, since `reduce` may be writing them. */
static void fetch_texels(const ts_texture *texture, vi index, vf rgba[4]) {
    vi pair[2];
    if (texture->depth == 1) {
        pair[0] = (vi)gather(texture->texels, index);
        vf rgb[3][4];
        byte_colors(pair, 1, texture->decode, true, rgb);
        UNROLLED for (int c = 0; c < 4; c++) rgba[c] = c < 3 ? rgb[c][0] : byte_alpha(pair[0]);
    } else if (texture->depth == 2) {
        gather_pairs(texture->texels, index * 2, pair);
        UNROLLED for (int c = 0; c < 4; c++) {
            vf x = to_float((vi)((vu)pair[c / 2] >> (c % 2 * 16) & 65535)) * (1.0F / 65535);
            rgba[c] = texture->decode && c < 3 ? decode_unit(x) : x;
        }
    } else {
        int32_t at[LANES];
        spill(at, index);
        gather4(texture->texels, at, 16, rgba);
    }
}

/* Where a chunk's texels are, in one mip level per lane. */
typedef struct {
    vi rows[2][VECTORS], columns[2][VECTORS];
    vf across[VECTORS], down[VECTORS];
} footprints;

/* u and v are in [0, 1]. */
INLINE void find_footprint(const ts_texture *texture, vf u, vf v, vi level, footprints *f, int j) {
    const float *starts = (const float *)(const void *)texture->level_start;
    vi one = splat_int(1), width = greater_int(splat_int(texture->width) >> level, one);
    vi height = greater_int(splat_int(texture->height) >> level, one);
    vi start = (vi)choose(level < 8, pick(starts, level & 7), pick(starts + 8, level & 7));
    span x = find_span(u, width, texture->wrap[0], texture->nearest);
    span y = find_span(v, height, texture->wrap[1], texture->nearest);
    f->rows[0][j] = start + y.first * width;
    f->rows[1][j] = start + y.second * width;
    f->columns[0][j] = x.first;
    f->columns[1][j] = x.second;
    f->across[j] = x.weight;
    f->down[j] = y.weight;
}

INLINE vf bilinear(const vf corners[4], vf across, vf down) {
    return mix(mix(corners[0], corners[1], across), mix(corners[2], corners[3], across), down);
}

INLINE void filter_channels(const vi corners[4], uint32_t wanted, bool decode, bool dark, bool flat,
                            const footprints *f, int j, vf *const *rgba) {
    vf values[4][4], across = f->across[j], down = f->down[j];
    if (wanted & 7) {
        byte_colors(corners, flat ? 1 : 4, decode, dark, values);
        UNROLLED for (int c = 0; c < 3; c++) values[c][0] =
            flat ? values[c][0] : bilinear(values[c], across, down);
        UNROLLED for (int c = 0; c < 3; c++) rgba[c][j] = values[c][0];
    }
    if (wanted & 8) {
        UNROLLED for (int k = 0; k < 4; k++) values[3][k] = byte_alpha(corners[k]);
        rgba[3][j] = flat ? values[3][0] : bilinear(values[3], across, down);
    }
}

static void filter_bytes(const ts_texture *texture, uint32_t wanted, uint32_t vectors,
                         const footprints *f, vf *const *rgba) {
    vi corners[VECTORS][4], other[2];
    EACH_OF (vectors) {
        UNROLLED for (int r = 0; r < 2; r++)
            gather_pairs(texture->texels, f->rows[r][j] + f->columns[0][j], corners[j] + 2 * r);
        for (int r = 0; r < 2 && RARELY(any(f->columns[1][j] != f->columns[0][j] + 1)); r++) {
            gather_pairs(texture->texels, f->rows[r][j] + f->columns[1][j], other);
            corners[j][2 * r + 1] = other[0];
        }
    }
    EACH_OF (vectors) {
        const vi *t = corners[j];
        /* A byte's top bit stays if it is above the straight part. */
        vi light = splat_int(0x808080);
        UNROLLED for (int k = 0; k < 4; k++) light &=
            t[k] | ((t[k] & 0x7f7f7f) + (127 - LAST_STRAIGHT_BYTE) * 0x10101);
        vi uneven = (t[0] ^ t[1]) | (t[0] ^ t[2]) | (t[0] ^ t[3]);
        if (!texture->decode) {
            filter_channels(t, wanted, false, false, false, f, j, rgba);
        } else if (all(uneven == 0)) { /* as in much toon art */
            filter_channels(t, wanted, true, true, true, f, j, rgba);
        } else if (all(light == 0x808080)) {
            filter_channels(t, wanted, true, false, false, f, j, rgba);
        } else {
            filter_channels(t, wanted, true, true, false, f, j, rgba);
        }
    }
}

/* Samples one level per lane, for the vectors of the chunk that have a bit in `vectors`. */
static void filter_level(const ts_step *step, uint32_t vectors, vf uv[2][VECTORS], const vi *levels,
                         vf *const *rgba) {
    const ts_texture texture = step->table->texture;
    footprints f;
    EACH_OF (vectors) find_footprint(&texture, uv[0][j], uv[1][j], levels[j], &f, j);
    if (texture.depth == 1 && !texture.nearest) {
        filter_bytes(&step->table->texture, step->wanted, vectors, &f, rgba);
        return;
    }
    EACH_OF (vectors) {
        vf texels[4][4];
        for (int k = 0; k < (texture.nearest ? 1 : 4); k++)
            fetch_texels(&step->table->texture, f.rows[k / 2][j] + f.columns[k % 2][j], texels[k]);
        UNROLLED for (int c = 0; c < 4; c++) {
            rgba[c][j] =
                texture.nearest
                    ? texels[0][c]
                    : bilinear((vf[4]){texels[0][c], texels[1][c], texels[2][c], texels[3][c]},
                               f.across[j], f.down[j]);
        }
    }
}

/* The longer side of a pixel's footprint, in texels and squared, and at least 1 (Williams 1983). */
INLINE vf footprint_size(const ts_texture *texture, const vf *const *slope, int j) {
    vf square[2];
    UNROLLED for (size_t axis = 0; axis < 2; axis++) {
        vf du = slope[2 * axis][j] * (float)texture->width;
        vf dv = slope[2 * axis + 1][j] * (float)texture->height;
        square[axis] = mad(du, du, dv * dv);
    }
    return confine(greater(square[0], square[1]), splat(1), splat(1e30F));
}

/* (u, v, then their change per pixel to the right, and per pixel down) */
OP(sample, 0) {
    const ts_texture *texture = &step->table->texture;
    vf uv[2][VECTORS], between[VECTORS], coarse[4][VECTORS];
    vi levels[VECTORS];
    uint32_t minified = 0, blended = 0;
    for (int k = 0; k < 2; k++) {
        EACH
            uv[k][j] = wrap_coordinate(IN(k), texture->wrap[k]);
    }
    EACH
        levels[j] = splat_int(0);
    if (texture->levels > 1) {
        EACH {
            between[j] = footprint_size(texture, in + 2, j);
            minified |= (uint32_t)any(between[j] > 1) << j;
        }
    }
    EACH_OF (minified) {
        vf detail = lesser(log2_positive(between[j]) * 0.5F, splat((float)(texture->levels - 1)));
        levels[j] = to_int(detail);
        between[j] = detail - to_float(levels[j]);
        blended |= (uint32_t)any(between[j] > 0) << j;
    }
    filter_level(step, (1 << VECTORS) - 1, uv, levels, out);
    if (!blended) return;
    EACH_OF (blended) levels[j] -= between[j] > 0;
    filter_level(step, blended, uv, levels, (vf *[4]){coarse[0], coarse[1], coarse[2], coarse[3]});
    for (int c = 0; c < 4; c++) {
        EACH_OF (step->wanted >> c & 1 ? blended : 0)
            OUT(c) = choose(between[j] > 0, mix(OUT(c), coarse[c][j], between[j]), OUT(c));
    }
}

#endif
