/* The data that look-up ops read. A table borrows its memory and never changes it. */
#ifndef TS_TABLES_H
#define TS_TABLES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { TS_TABLE_NONE, TS_TABLE_PIECEWISE, TS_TABLE_TEXTURE } ts_table_kind;

/* A piecewise cubic of four channels: TS_PIECE_ROWS rows of `pitch` floats, a column per piece.
 * Piece i applies from start[i] up, and piece 0 below start[1]. With f = (x - start) * scale, kept
 * within [0, 1], channel c is the sum over k of row[TS_PIECE_COEFFICIENTS + 4c + k] * f^k. */
enum { TS_PIECE_START, TS_PIECE_SCALE, TS_PIECE_COEFFICIENTS, TS_PIECE_ROWS = 18 };

typedef struct {
    const float *rows;
    int32_t pieces, pitch; /* pitch >= max(pieces, 8) */
    bool cubic;            /* false: the coefficients of f^2 and f^3 are 0 */
} ts_piecewise;

enum { TS_MAX_TEXTURE_SIDE = 16384, TS_MAX_LEVELS = 15 };
typedef enum { TS_REPEAT, TS_CLAMP, TS_MIRROR } ts_wrap;

/* RGBA texels, rows from the top, with each mip level right after the one before. Level k is
 * max(width >> k, 1) by max(height >> k, 1). One more texel must be readable after the last. */
typedef struct {
    const void *texels;
    int32_t width, height, levels;
    int32_t depth; /* bytes per channel: 1 or 2 (unsigned), or 4 (float) */
    int32_t wrap[2];
    bool nearest;
    bool decode;             /* unsigned RGB is sRGB, and is filtered in linear light */
    int32_t level_start[16]; /* in texels */
} ts_texture;

typedef struct {
    ts_table_kind kind;
    union {
        ts_piecewise piecewise;
        ts_texture texture;
    };
} ts_table;

static inline int32_t ts_level_side(int32_t side, int level) {
    return side >> level ? side >> level : 1;
}

/* Fills level_start, and returns the number of texels that must be readable. */
static inline size_t ts_texture_lay_out(ts_texture *texture) {
    int32_t total = 0;
    for (int k = 0; k < texture->levels; k++) {
        texture->level_start[k] = total;
        total += ts_level_side(texture->width, k) * ts_level_side(texture->height, k);
    }
    return (size_t)total + 1;
}

#endif
