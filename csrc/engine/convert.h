/* Single numbers of every stored type, to and from float. */
#ifndef TS_CONVERT_H
#define TS_CONVERT_H

#include <math.h>
#include <string.h>

#include "engine/array.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

typedef union {
    unsigned char bytes[sizeof(long double)];
    int8_t i8;
    int16_t i16;
    int32_t i32;
    int64_t i64;
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    float f32;
    double f64;
    long double f128;
} number;

ALWAYS_INLINE size_t type_size(ts_type type) {
    static const uint8_t sizes[] = {1, 1, 2, 4, 8, 1, 2, 4, 8, 2, 4, 8, sizeof(long double)};
    return sizes[type];
}

ALWAYS_INLINE void copy_number(void *to, const void *from, ts_type type, bool swapped) {
    size_t size = type_size(type);
    unsigned char bytes[sizeof(long double)];
    memcpy(swapped ? bytes : to, from, size);
    for (size_t i = 0; swapped && i < size; i++) ((unsigned char *)to)[i] = bytes[size - 1 - i];
}

ALWAYS_INLINE float half_to_float(uint16_t half) {
    uint32_t size = half & 0x7fffU;
    uint32_t normal = (size << 13) + ((size >= 0x7c00 ? 224U : 112U) << 23), small,
             denormal = -(uint32_t)(size < 0x400);
    float value = (float)(int32_t)size * 0x1p-24F;
    memcpy(&small, &value, 4);
    uint32_t bits = (small & denormal) | (normal & ~denormal) | (half & 0x8000U) << 16;
    memcpy(&value, &bits, 4);
    return value;
}

/* Rounds to the nearest, ties to even. */
ALWAYS_INLINE uint16_t float_to_half(float value) {
    number x = {.f32 = value};
    uint32_t sign = x.u32 >> 16 & 0x8000, size = x.u32 & 0x7fffffff;
    if (size >= 0x47800000) return (uint16_t)(sign | (size > 0x7f800000 ? 0x7e00 : 0x7c00));
    if (size < 0x38800000) { /* adding 1/2 lines a denormal half up with a float's last bits */
        x.f32 = fabsf(value) + 0.5F;
        return (uint16_t)(sign | (x.u32 & 0xffff));
    }
    return (uint16_t)(sign | (size - (112U << 23) + 0xfff + (size >> 13 & 1)) >> 13);
}

ALWAYS_INLINE float read_number(const char *from, ts_type type, bool swapped) {
    number x;
    copy_number(&x, from, type, swapped);
    switch (type) {
    case TS_BOOL:
        return x.u8 ? 1.0F : 0.0F;
    case TS_INT8:
        return x.i8;
    case TS_INT16:
        return x.i16;
    case TS_INT32:
        return (float)x.i32;
    case TS_INT64:
        return (float)x.i64;
    case TS_UINT8:
        return x.u8;
    case TS_UINT16:
        return x.u16;
    case TS_UINT32:
        return (float)x.u32;
    case TS_UINT64:
        return (float)x.u64;
    case TS_FLOAT16:
        return half_to_float(x.u16);
    case TS_FLOAT32:
        return x.f32;
    case TS_FLOAT64:
        return (float)x.f64;
    default:
        return (float)x.f128;
    }
}

/* Clamps the bits, which compilers vectorise. NaN becomes 0. */
ALWAYS_INLINE int32_t round_fraction(float value, float top) {
    int32_t bits;
    memcpy(&bits, &value, 4);
    bits &= -(int32_t)((bits > 0) & (bits <= 0x7f800000));
    bits = bits < 0x3f800000 ? bits : 0x3f800000;
    memcpy(&value, &bits, 4);
    return (int32_t)(value * top + 0.5F);
}

ALWAYS_INLINE void write_number(char *to, ts_type type, bool swapped, float value) {
    number x = {{0}};
    switch (type) {
    case TS_UINT8:
        x.u8 = (uint8_t)round_fraction(value, 255);
        break;
    case TS_UINT16:
        x.u16 = (uint16_t)round_fraction(value, 65535);
        break;
    case TS_FLOAT16:
        x.u16 = float_to_half(value);
        break;
    case TS_FLOAT32:
        x.f32 = value;
        break;
    case TS_FLOAT64:
        x.f64 = value;
        break;
    default:
        x.f128 = value;
    }
    copy_number(to, &x, type, swapped);
}

#endif
