/* Memory on a 64-byte boundary, which suits every vector width and starts a cache line. */
#ifndef TS_MEMORY_H
#define TS_MEMORY_H

#include <stdint.h>
#include <stdlib.h>

static inline size_t ts_round_up(size_t size, size_t unit) {
    return (size + unit - 1) / unit * unit;
}

/* Built on malloc, whose small sizes are much quicker than aligned_alloc's. May return NULL. */
static inline void *ts_allocate(size_t size) {
    unsigned char *raw = malloc(size + 64);
    if (!raw) return NULL;
    unsigned char shift = (unsigned char)(64 - (uintptr_t)raw % 64);
    raw[shift - 1] = shift;
    return raw + shift;
}

static inline void ts_release(void *memory) {
    unsigned char *start = memory;
    if (start) free(start - start[-1]);
}

#endif
