/* Which SIMD levels this CPU runs, and the floating-point mode that kernels need. */
#ifndef TS_CPU_H
#define TS_CPU_H

#include <stdbool.h>
#include <stdint.h>

#if defined(__x86_64__) || defined(_M_X64)
#define TS_X86 1
#define TS_LEVELS(X) X(avx512) X(avx2) X(baseline)
#elif defined(__aarch64__) || defined(_M_ARM64)
#define TS_ARM 1
#define TS_LEVELS(X) X(neon) X(baseline)
#else
#define TS_LEVELS(X) X(baseline)
#endif

/* The levels compiled into this build, best first. */
#define TS_LEVEL_ENUM_(name) TS_SIMD_##name,
typedef enum { TS_LEVELS(TS_LEVEL_ENUM_) TS_SIMD_COUNT } ts_level;

const char *ts_level_name(ts_level level);
bool ts_level_supported(ts_level level);

static inline bool ts_level_has_avx2(__attribute__((unused)) ts_level level) {
#ifdef TS_X86
    return level != TS_SIMD_baseline;
#else
    return false;
#endif
}

/* Rounds to nearest, masks traps and takes denormals for zero on this thread. Returns what
 * ts_float_mode_restore needs to put the caller's mode and flags back. */
uint64_t ts_float_mode_enter(void);
void ts_float_mode_restore(uint64_t saved);

#endif
