#include "platform/cpu.h"

#ifdef TS_X86
#include <cpuid.h>
#include <xmmintrin.h>
#endif

#define LEVEL_TEXT(name) #name,
const char *ts_level_name(ts_level level) {
    static const char *const names[] = {TS_LEVELS(LEVEL_TEXT)};
    return names[level];
}

#ifdef TS_X86

static bool has_all(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

bool ts_level_supported(ts_level level) {
    unsigned a, b, c, d, saved_state;
    if (level == TS_SIMD_baseline) return true;
    if (!__get_cpuid(1, &a, &b, &c, &d) || !has_all(c, bit_OSXSAVE | bit_AVX | bit_FMA)) {
        return false;
    }
    __asm__("xgetbv" : "=a"(saved_state), "=d"(d) : "c"(0)); /* the registers that the OS saves */
    if (!__get_cpuid_count(7, 0, &a, &b, &c, &d) || !has_all(b, bit_AVX2 | bit_BMI | bit_BMI2)) {
        return false;
    }
    if (level == TS_SIMD_avx2) return has_all(saved_state, 0x6);
    return has_all(saved_state, 0xe6) &&
           has_all(b, bit_AVX512F | bit_AVX512DQ | bit_AVX512BW | bit_AVX512VL);
}

uint64_t ts_float_mode_enter(void) {
    unsigned saved = _mm_getcsr();
    _mm_setcsr(0x9fc0); /* flush to zero, denormals are zero, every exception masked */
    return saved;
}

void ts_float_mode_restore(uint64_t saved) { _mm_setcsr((unsigned)saved); }

#else

bool ts_level_supported(ts_level level) { return level < TS_SIMD_COUNT; }

#ifdef TS_ARM

uint64_t ts_float_mode_enter(void) {
    uint64_t control, status, flush_to_zero = 1 << 24;
    __asm__ volatile("mrs %0, fpcr\n\tmrs %1, fpsr" : "=r"(control), "=r"(status));
    __asm__ volatile("msr fpcr, %0" : : "r"(flush_to_zero) : "memory");
    return control << 32 | (uint32_t)status;
}

void ts_float_mode_restore(uint64_t saved) {
    uint64_t control = saved >> 32, status = (uint32_t)saved;
    __asm__ volatile("msr fpcr, %0\n\tmsr fpsr, %1" : : "r"(control), "r"(status) : "memory");
}

#else /* C has no portable switch for denormals, so here they stay. */

uint64_t ts_float_mode_enter(void) { return 0; }
void ts_float_mode_restore(uint64_t saved) { (void)saved; }

#endif
#endif
