/* Moving between packed records in memory and one vector per field. Hardware gathers are slow on
 * many CPUs, so everything here loads four floats at a time and transposes. */
#ifndef TS_SHUFFLE_H
#define TS_SHUFFLE_H

#include <stddef.h>

#include "simd/lanes.h"

/* Within each quad, lanes i, j, k, l: 0 to 3 are a's, 4 to 7 are b's. */
#define LANE_(first, i) ((first) + (i) % 4 + (i) / 4 * LANES)
#define FOUR_(first, i, j, k, l) LANE_(first, i), LANE_(first, j), LANE_(first, k), LANE_(first, l)
#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, PER_QUAD(FOUR_, __VA_ARGS__))
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (vi){PER_QUAD(FOUR_, __VA_ARGS__)})
#endif

INLINE void transpose(vf v[4]) {
    vf low01 = SHUFFLE(v[0], v[1], 0, 4, 1, 5), high01 = SHUFFLE(v[0], v[1], 2, 6, 3, 7);
    vf low23 = SHUFFLE(v[2], v[3], 0, 4, 1, 5), high23 = SHUFFLE(v[2], v[3], 2, 6, 3, 7);
    v[0] = SHUFFLE(low01, low23, 0, 1, 4, 5);
    v[1] = SHUFFLE(low01, low23, 2, 3, 6, 7);
    v[2] = SHUFFLE(high01, high23, 0, 1, 4, 5);
    v[3] = SHUFFLE(high01, high23, 2, 3, 6, 7);
}

/* One vector from quads that lie `stride` bytes apart. */
INLINE vf load_spaced(const char *from, ptrdiff_t stride) {
    quad q[QUADS];
    UNROLLED for (int i = 0; i < QUADS; i++) q[i] = load_quad(from + i * stride);
    return join(q);
}

/* LANES packed xyz triples. */
INLINE void load3(const char *from, vf v[3]) {
    vf a = load_spaced(from, 48), b = load_spaced(from + 16, 48), c = load_spaced(from + 32, 48);
    vf xy = SHUFFLE(b, c, 2, 3, 5, 6), yz = SHUFFLE(a, b, 1, 2, 4, 5);
    v[0] = SHUFFLE(a, xy, 0, 3, 4, 6);
    v[1] = SHUFFLE(yz, xy, 0, 2, 5, 7);
    v[2] = SHUFFLE(yz, c, 1, 3, 4, 7);
}

/* The first four floats of LANES records that lie `stride` bytes apart. */
INLINE void load4(const char *from, ptrdiff_t stride, vf v[4]) {
    UNROLLED for (int k = 0; k < 4; k++) v[k] = load_spaced(from + k * stride, 4 * stride);
    transpose(v);
}

/* For each lane, the four floats at from + index[lane] * stride bytes. */
INLINE void gather4(const void *from, const int32_t *index, size_t stride, vf v[4]) {
    UNROLLED for (int k = 0; k < 4; k++) {
        quad q[QUADS];
        UNROLLED for (int i = 0; i < QUADS; i++) q[i] =
            load_quad((const char *)from + (uint32_t)index[4 * i + k] * stride);
        v[k] = join(q);
    }
    transpose(v);
}

INLINE vf gather(const float *from, vi index) {
    vf x;
    UNROLLED for (int i = 0; i < LANES; i++) x[i] = from[index[i]];
    return x;
}

/* The quads that hold LANES records of `width` fields, in memory order. */
INLINE void interleave(const vf v[4], int width, quad records[4 * QUADS]) {
    vf m[4] = {v[0], v[1], v[2], v[3]};
    if (width == 2) {
        m[0] = SHUFFLE(v[0], v[1], 0, 4, 1, 5);
        m[1] = SHUFFLE(v[0], v[1], 2, 6, 3, 7);
    } else if (width == 3) {
        vf xy = SHUFFLE(v[0], v[1], 0, 2, 4, 6), yz = SHUFFLE(v[1], v[2], 1, 3, 5, 7);
        vf zx = SHUFFLE(v[2], v[0], 0, 2, 5, 7);
        m[0] = SHUFFLE(xy, zx, 0, 2, 4, 6);
        m[1] = SHUFFLE(yz, xy, 0, 2, 5, 7);
        m[2] = SHUFFLE(zx, yz, 1, 3, 5, 7);
    } else if (width == 4) {
        transpose(m);
    }
    UNROLLED for (int k = 0; k < width; k++) {
        quad q[QUADS];
        split(m[k], q);
        UNROLLED for (int i = 0; i < QUADS; i++) records[i * width + k] = q[i];
    }
}

/* The reverse of load4. */
INLINE void store4(void *to, size_t stride, const vf v[4]) {
    quad records[LANES];
    interleave(v, 4, records);
    UNROLLED for (int i = 0; i < LANES; i++) store_quad((char *)to + i * stride, records[i]);
}

#endif
