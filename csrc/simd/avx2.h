/* The primitives listed in lanes.h, for AVX2 with FMA. */
INLINE vf mad(vf a, vf b, vf c) { return _mm256_fmadd_ps(a, b, c); }
INLINE vf lesser(vf a, vf b) { return _mm256_min_ps(a, b); }
INLINE vf greater(vf a, vf b) { return _mm256_max_ps(a, b); }
INLINE vi lesser_int(vi a, vi b) { return (vi)_mm256_min_epi32((__m256i)a, (__m256i)b); }
INLINE vi greater_int(vi a, vi b) { return (vi)_mm256_max_epi32((__m256i)a, (__m256i)b); }
INLINE vi either_nan(vf a, vf b) { return (vi)_mm256_cmp_ps(a, b, _CMP_UNORD_Q); }
INLINE vf root(vf x) { return _mm256_sqrt_ps(x); }
INLINE vf round_down(vf x) { return _mm256_round_ps(x, _MM_FROUND_TO_NEG_INF); }
INLINE vf round_even(vf x) { return _mm256_round_ps(x, _MM_FROUND_TO_NEAREST_INT); }
INLINE vf choose(vi mask, vf a, vf b) { return _mm256_blendv_ps(b, a, (vf)mask); }
INLINE uint32_t sign_bits(vi x) { return (uint32_t)_mm256_movemask_ps((vf)x); }
INLINE vf join(const quad q[2]) {
    return _mm256_insertf128_ps(_mm256_castps128_ps256(q[0]), q[1], 1);
}
INLINE void split(vf x, quad q[2]) {
    q[0] = _mm256_castps256_ps128(x);
    q[1] = _mm256_extractf128_ps(x, 1);
}
/* One half of a, then one half of b. */
INLINE vf halves(vf a, int a_half, vf b, int b_half) {
    if (b_half) return a_half ? _mm256_permute2f128_ps(a, b, 0x31) : _mm256_blend_ps(a, b, 0xf0);
    return a_half ? _mm256_permute2f128_ps(a, b, 0x21)
                  : _mm256_insertf128_ps(a, _mm256_castps256_ps128(b), 1);
}
INLINE vf pick(const float *row, vi index) {
    return _mm256_permutevar8x32_ps(load(row), (__m256i)index);
}
INLINE void stream(float *to, vf x) { _mm256_stream_ps(to, x); }
INLINE void stream_fence(void) { _mm_sfence(); }
INLINE vi compress(vi x, uint32_t bits) {
    static const uint16_t lanes[16] = {0x0, 0x0,  0x1,  0x10,  0x2,  0x20,  0x21,  0x210,
                                       0x3, 0x30, 0x31, 0x310, 0x32, 0x320, 0x321, 0x3210};
    uint32_t order = lanes[bits & 15] | (lanes[bits >> 4] + 0x4444U)
                                            << 4 * __builtin_popcount(bits & 15);
    vu index = (vu)splat_int((int32_t)order) >> (vu)(4 * lane_index());
    return (vi)_mm256_permutevar8x32_epi32((__m256i)x, (__m256i)index);
}
