/* The primitives listed in lanes.h, for AVX-512 F, DQ, BW and VL. */
INLINE vf mad(vf a, vf b, vf c) { return _mm512_fmadd_ps(a, b, c); }
INLINE vf lesser(vf a, vf b) { return _mm512_min_ps(a, b); }
INLINE vf greater(vf a, vf b) { return _mm512_max_ps(a, b); }
INLINE vi lesser_int(vi a, vi b) { return (vi)_mm512_min_epi32((__m512i)a, (__m512i)b); }
INLINE vi greater_int(vi a, vi b) { return (vi)_mm512_max_epi32((__m512i)a, (__m512i)b); }
INLINE vf root(vf x) { return _mm512_sqrt_ps(x); }
INLINE vf round_down(vf x) { return _mm512_roundscale_ps(x, _MM_FROUND_TO_NEG_INF); }
INLINE vf round_even(vf x) { return _mm512_roundscale_ps(x, _MM_FROUND_TO_NEAREST_INT); }
INLINE vf choose(vi mask, vf a, vf b) { return (vf)((mask & (vi)a) | (~mask & (vi)b)); }
INLINE uint32_t sign_bits(vi x) { return _mm512_movepi32_mask((__m512i)x); }
INLINE vf join(const quad q[4]) {
    vf x = _mm512_insertf32x4(_mm512_castps128_ps512(q[0]), q[1], 1);
    return _mm512_insertf32x4(_mm512_insertf32x4(x, q[2], 2), q[3], 3);
}
INLINE void split(vf x, quad q[4]) {
    q[0] = _mm512_castps512_ps128(x);
    q[1] = _mm512_extractf32x4_ps(x, 1);
    q[2] = _mm512_extractf32x4_ps(x, 2);
    q[3] = _mm512_extractf32x4_ps(x, 3);
}
INLINE vf pick(const float *row, vi index) {
    return _mm512_permutexvar_ps((__m512i)index, _mm512_maskz_loadu_ps(0xff, row));
}
INLINE void stream(float *to, vf x) { _mm512_stream_ps(to, x); }
INLINE void stream_fence(void) { _mm_sfence(); }
INLINE vi compress(vi x, uint32_t bits) {
    return (vi)_mm512_maskz_compress_epi32((__mmask16)bits, (__m512i)x);
}
