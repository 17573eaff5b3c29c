/* The primitives listed in lanes.h, for 64-bit Arm. */
INLINE vf mad(vf a, vf b, vf c) { return vfmaq_f32(c, a, b); }
INLINE vf choose(vi mask, vf a, vf b) { return vbslq_f32((uint32x4_t)mask, a, b); }
/* Arm's own minimum and maximum treat NaN and the sign of zero differently from x86's. */
INLINE vf lesser(vf a, vf b) { return choose(a < b, a, b); }
INLINE vf greater(vf a, vf b) { return choose(a > b, a, b); }
INLINE vi lesser_int(vi a, vi b) { return vminq_s32(a, b); }
INLINE vi greater_int(vi a, vi b) { return vmaxq_s32(a, b); }
INLINE vf root(vf x) { return vsqrtq_f32(x); }
INLINE vf round_down(vf x) { return vrndmq_f32(x); }
INLINE vf round_even(vf x) { return vrndnq_f32(x); }
INLINE uint32_t sign_bits(vi x) { return vaddvq_u32((uint32x4_t)((x < 0) & (vi){1, 2, 4, 8})); }
INLINE vf join(const quad q[1]) { return q[0]; }
INLINE void split(vf x, quad q[1]) { q[0] = x; }
INLINE vf pick(const float *row, vi index) {
    uint8x16x2_t bytes = {{(uint8x16_t)load(row), (uint8x16_t)load(row + 4)}};
    return (vf)vqtbl2q_u8(bytes, (uint8x16_t)((vu)index * 0x04040404U + 0x03020100U));
}
INLINE void stream(float *to, vf x) { store(to, x); }
INLINE void stream_fence(void) {}
