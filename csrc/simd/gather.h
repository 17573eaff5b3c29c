/* Records that lie scattered in memory. Hardware gathers are slow on many CPUs, so everything here
 * moves several floats at a time and transposes. */
#ifndef TS_GATHER_H
#define TS_GATHER_H

#include "simd/shuffle.h"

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
