/* The primitives listed in lanes.h, for any CPU. */
INLINE vf mad(vf a, vf b, vf c) {
    return (vf){fmaf(a[0], b[0], c[0]), fmaf(a[1], b[1], c[1]), fmaf(a[2], b[2], c[2]),
                fmaf(a[3], b[3], c[3])};
}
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
INLINE void stream(float *to, quad x) { store_quad(to, x); }
INLINE void stream_fence(void) {}
