/* Moving between packed records in memory and one vector per field. */
#ifndef TS_SHUFFLE_H
#define TS_SHUFFLE_H

#include <stddef.h>

#include "simd/lanes.h"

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

/* `count` vectors of memory hold QUADS records of `count` quads each. These two move between that
 * order, and one vector for each quad of the record. */
INLINE void load_records(const char *from, int count, vf v[4]) {
#if LANES == 8 /* whole loads are quicker than inserting halves */
    UNROLLED for (int k = 0; k < count; k++) {
        v[k] = halves(load(from + (ptrdiff_t)k / 2 * 32), k % 2,
                      load(from + ((ptrdiff_t)count + k) / 2 * 32), (count + k) % 2);
    }
#else
    UNROLLED for (int k = 0; k < count; k++) v[k] = load_spaced(from + 16 * k, 16 * count);
#endif
}

INLINE void order_records(const vf v[4], int count, vf ordered[4]) {
#if LANES == 8
    UNROLLED for (int k = 0; k < count; k++) {
        ordered[k] =
            halves(v[2 * k % count], 2 * k / count, v[(2 * k + 1) % count], (2 * k + 1) / count);
    }
#else
    quad quads[4][QUADS], picked[QUADS];
    UNROLLED for (int k = 0; k < count; k++) split(v[k], quads[k]);
    UNROLLED for (int k = 0; k < count; k++) {
        UNROLLED for (int i = 0; i < QUADS; i++) picked[i] =
            quads[(k * QUADS + i) % count][(k * QUADS + i) / count];
        ordered[k] = join(picked);
    }
#endif
}

/* LANES packed xyz triples. */
INLINE void load3(const char *from, vf v[3]) {
    vf quads[4];
    load_records(from, 3, quads);
    vf a = quads[0], b = quads[1], c = quads[2];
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

/* The vectors that hold LANES records of `width` fields, in memory order. */
INLINE void interleave(const vf v[4], int width, vf records[4]) {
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
    order_records(m, width, records);
}

#endif
