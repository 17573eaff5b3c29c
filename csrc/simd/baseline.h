/* The primitives listed in lanes.h, for any CPU. */
#if defined(__FP_FAST_FMAF) || defined(__ARM_FEATURE_FMA)
INLINE vf mad(vf a, vf b, vf c) {
    return (vf){fmaf(a[0], b[0], c[0]), fmaf(a[1], b[1], c[1]), fmaf(a[2], b[2], c[2]),
                fmaf(a[3], b[3], c[3])};
}
#else
/* Without the instruction, some C libraries' fmaf rounds twice. In doubles the product is exact,
 * and a sum that is rounded to odd can safely be rounded again (Boldo and Melquiond 2008). */
typedef double two_doubles __attribute__((vector_size(16)));
typedef int64_t two_masks __attribute__((vector_size(16)));
INLINE two_doubles sum_to_odd(two_doubles a, two_doubles b) {
    two_doubles sum = a + b, part = sum - a, error = (a - (sum - part)) + (b - part);
    two_masks over = (two_masks)(error * sum < 0), under = (two_masks)(error * sum > 0);
    return (two_doubles)(((two_masks)sum + over) | ((over | under) & 1));
}
#define WIDE(x, i) ((two_doubles){(x)[i], (x)[(i) + 1]})
static __attribute__((noinline, unused)) vf mad(vf a, vf b, vf c) {
    two_doubles low = sum_to_odd(WIDE(a, 0) * WIDE(b, 0), WIDE(c, 0));
    two_doubles high = sum_to_odd(WIDE(a, 2) * WIDE(b, 2), WIDE(c, 2));
    return (vf){(float)low[0], (float)low[1], (float)high[0], (float)high[1]};
}
#endif
INLINE vf choose(vi mask, vf a, vf b) { return (vf)((mask & (vi)a) | (~mask & (vi)b)); }
INLINE vf lesser(vf a, vf b) { return choose(a < b, a, b); }
INLINE vf greater(vf a, vf b) { return choose(a > b, a, b); }
INLINE vi lesser_int(vi a, vi b) { return (vi)choose(a < b, (vf)a, (vf)b); }
INLINE vi greater_int(vi a, vi b) { return (vi)choose(a > b, (vf)a, (vf)b); }
INLINE vf root(vf x) { return (vf){sqrtf(x[0]), sqrtf(x[1]), sqrtf(x[2]), sqrtf(x[3])}; }
/* Floats from 2^23 up are whole, so adding 2^23 rounds. */
INLINE vf round_even(vf x) {
    vf size = (vf)((vi)x & INT32_MAX);
    vf whole = choose(size < 0x1p23F, (size + 0x1p23F) - 0x1p23F, size);
    return (vf)((vi)whole | ((vi)x & INT32_MIN));
}
INLINE vf round_down(vf x) {
    vf whole = round_even(x);
    return choose(whole > x, whole - 1.0F, whole);
}
INLINE uint32_t sign_bits(vi x) {
    vu sign = (vu)x >> 31;
    return sign[0] | sign[1] << 1 | sign[2] << 2 | sign[3] << 3;
}
INLINE vf join(const quad q[1]) { return q[0]; }
INLINE void split(vf x, quad q[1]) { q[0] = x; }
INLINE vf pick(const float *row, vi index) {
    return (vf){row[index[0]], row[index[1]], row[index[2]], row[index[3]]};
}
INLINE void stream(float *to, vf x) { store(to, x); }
INLINE void stream_fence(void) {}
