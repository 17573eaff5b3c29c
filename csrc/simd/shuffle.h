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

/* Loaders ask for what they will read this far ahead, a line at a time as they go. The hardware
 * alone falls behind, because the arithmetic between two blocks interrupts the stream. */
enum { AHEAD = 2048 };
INLINE void prefetch_ahead(const char *from, size_t bytes) {
    UNROLLED for (size_t line = 0; line < bytes; line += 64)
        __builtin_prefetch((const char *)((uintptr_t)from + AHEAD + line));
}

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
#ifdef TS_LEVEL_avx2 /* whole loads are quicker than inserting halves */
    UNROLLED for (int k = 0; k < count; k++) {
        v[k] = halves(load(from + k / 2 * 32), k % 2, load(from + (count + k) / 2 * 32),
                      (count + k) % 2);
    }
#else
    UNROLLED for (int k = 0; k < count; k++) v[k] = load_spaced(from + 16 * k, 16 * count);
#endif
}

INLINE void order_records(const vf v[4], int count, vf ordered[4]) {
    quad quads[4][QUADS], picked[QUADS];
    UNROLLED for (int k = 0; k < count; k++) split(v[k], quads[k]);
    UNROLLED for (int k = 0; k < count; k++) {
        UNROLLED for (int i = 0; i < QUADS; i++) picked[i] =
            quads[(k * QUADS + i) % count][(k * QUADS + i) / count];
        ordered[k] = join(picked);
#ifdef TS_LEVEL_avx2
        ordered[k] =
            halves(v[2 * k % count], 2 * k / count, v[(2 * k + 1) % count], (2 * k + 1) / count);
#endif
    }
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

/* Indices for the gathers below. Left to itself, a compiler extracts them one by one. */
INLINE void spill(int32_t index[LANES], vi x) {
    store_int(index, x);
    __asm__("" : "+m"(*(int32_t (*)[LANES])index));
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

/* The 32-bit words at index and at index + 1. */
INLINE void gather_pairs(const void *words, vi index, vi pair[2]) {
    typedef int64_t two_pairs __attribute__((vector_size(16)));
    int32_t at[LANES];
    vf half[2];
    spill(at, index);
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

INLINE vf gather(const float *from, vi index) {
    vf x;
    UNROLLED for (int i = 0; i < LANES; i++) x[i] = from[index[i]];
    return x;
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

/* The reverse of load4. */
INLINE void store4(void *to, size_t stride, const vf v[4]) {
    vf records[4];
    interleave(v, 4, records);
    UNROLLED for (size_t k = 0; k < 4; k++) {
        quad rows[QUADS];
        split(records[k], rows);
        if (stride == sizeof(quad)) {
            store((char *)to + k * sizeof(vf), records[k]);
            continue;
        }
        UNROLLED for (size_t i = 0; i < QUADS; i++)
            store_quad((char *)to + (k * QUADS + i) * stride, rows[i]);
    }
}

#endif
