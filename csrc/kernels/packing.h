/* The vector loads and stores of ts_kernels. */
#include "kernels/directions.h"
#include "simd/shuffle.h"

/* Loaders ask for what they will read this far ahead, a line at a time as they go. The hardware
 * alone falls behind, because the arithmetic between two blocks interrupts the stream. */
enum { AHEAD = 2048 };
INLINE void prefetch_ahead(const char *from, size_t bytes) {
    UNROLLED for (size_t line = 0; line < bytes; line += 64)
        __builtin_prefetch((const char *)((uintptr_t)from + AHEAD + line));
}

static void unpack(const char *from, ptrdiff_t stride, int width, size_t count, float *to) {
    size_t i = 0;
    vf v[4];
    if (width == 1 && stride == 4) {
        for (; i + LANES <= count; i += LANES) {
            prefetch_ahead(from + 4 * i, 1);
            store(to + i, load(from + 4 * i));
        }
    } else if (width == 3 && stride == 12) {
        _Pragma("GCC unroll 2") for (; i + LANES <= count; i += LANES) {
            prefetch_ahead(from + 12 * i, 3 * sizeof(vf));
            load3(from + 12 * i, v);
            UNROLLED for (size_t k = 0; k < 3; k++) store(to + k * TS_BLOCK + i, v[k]);
        }
    } else if (stride >= 4 * (ptrdiff_t)(4 - width)) {
        /* A quad may run on into the next record, so the last record is left to the loop below. */
        for (; i + LANES + (width < 4) <= count; i += LANES) {
            load4(from + (ptrdiff_t)i * stride, stride, v);
            UNROLLED for (int k = 0; k < 4; k++) {
                if (k < width) store(to + (size_t)k * TS_BLOCK + i, v[k]);
            }
        }
    }
    for (; i < count; i++) {
        for (size_t k = 0; k < (size_t)width; k++) {
            memcpy(to + k * TS_BLOCK + i, from + (ptrdiff_t)i * stride + 4 * k, 4);
        }
    }
}

static bool unpack_unit(const char *from, const ts_step *step, const ts_frame *frame) {
    vf *out[3];
    UNROLLED for (int k = 0; k < 3; k++) out[k] = (vf *)(frame->registers + step->results[k]);
    for (size_t i = 0; i < frame->count / LANES; i += 4, from += 12 * sizeof(vf)) {
        vi astray = splat_int(0);
        prefetch_ahead(from, 12 * sizeof(vf));
        UNROLLED for (size_t j = 0; j < 4; j++) {
            vf v[3];
            load3(from + j * 3 * sizeof(vf), v);
            astray |= off_unit(dot3(v, v));
            UNROLLED for (int k = 0; k < 3; k++) out[k][i + j] = v[k];
        }
        if (!no_bits(astray, NOT_UNIT, TS_BET_UNIT)) return false;
    }
    return true;
}

/* Whether any double but 0 and NaN is outside 2^-100 to 2^100. The odd lanes hold the exponents. */
static bool any_extreme(const char *from, size_t count) {
    vi extreme = splat_int(0);
    for (size_t i = 0; i < count; i += LANES / 2) {
        vi words = load_int(from + 8 * i), high = words & INT32_MAX;
        vi low = (vi)SHUFFLE((vf)words, (vf)words, 0, 0, 2, 2);
        extreme |= (((high | low) != 0) & (high < 923 << 20)) |
                   ((high > 1123 << 20) & (high < 2047 << 20));
    }
    return (sign_bits(extreme) & 0xaaaa) != 0;
}

static bool narrow(const char *from, size_t count, float *to) {
    typedef double doubles __attribute__((vector_size(8 * LANES), aligned(1), may_alias));
    vi astray = splat_int(0); /* the sign says that a float is outside 2^-100 to 2^100 */
    size_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        vf x = __builtin_convertvector(*(const doubles *)(from + 8 * i), vf);
        prefetch_ahead(from + 8 * i, sizeof(doubles));
        store(to + i, x);
        astray |= ((vi)magnitude(x) - (27 << 23)) | ((227 << 23) - (vi)magnitude(x));
    }
    bool found = sign_bits(astray) && any_extreme(from, i);
    for (; i < count; i++) {
        double x;
        memcpy(&x, from + 8 * i, 8);
        to[i] = (float)x;
        found |= !(fabs(x) >= 0x1p-100 && fabs(x) <= 0x1p100);
    }
    return found;
}

/* Returns whether there may be a NaN, which is given its one spelling only if `careful`. */
INLINE bool pack_records(const ts_frame *frame, const ts_place *places, int width, bool streamed,
                         bool careful, float *to) {
    const vf *from[4];
    size_t advance[4];
    vi unordered = splat_int(0);
    UNROLLED for (int k = 0; k < width; k++) {
        from[k] = (const vf *)ts_locate(frame, places[k]);
        advance[k] = 2 & ts_index_mask(places[k]);
    }
    for (size_t left = frame->count; left; left -= 2 * LANES) {
        vf v[2][4] = {0}, records[4];
        UNROLLED for (int k = 0; k < width; k++) {
            UNROLLED for (int j = 0; j < 2; j++) {
                v[j][k] = careful ? one_spelling(from[k][j]) : one_zero(from[k][j]);
            }
            unordered |= either_nan(v[0][k], v[1][k]);
            from[k] += advance[k];
        }
        UNROLLED for (int j = 0; j < 2; j++) {
            interleave(v[j], width, records);
            UNROLLED for (int k = 0; k < width; k++, to += LANES)(streamed ? stream(to, records[k])
                                                                           : store(to, records[k]));
        }
    }
    return any(unordered);
}

static void pack(const ts_frame *frame, const ts_place *places, int width, bool streamed,
                 void *to) {
    UNROLLED for (int known = 1; known <= 4; known++) { /* a loop compiled for each width */
        if (width != known) continue;
        bool nan = streamed ? pack_records(frame, places, known, true, false, to)
                            : pack_records(frame, places, known, false, false, to);
        if (nan && streamed) pack_records(frame, places, known, true, true, to);
        if (nan && !streamed) pack_records(frame, places, known, false, true, to);
    }
}

static void fence(void) { stream_fence(); }
