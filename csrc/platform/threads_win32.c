#include "platform/threads.h"

#ifdef _WIN32

#define WIN32_LEAN_AND_MEAN
#include <process.h>
#include <windows.h>

static SRWLOCK mutex = SRWLOCK_INIT;
static CONDITION_VARIABLE conditions[2] = {CONDITION_VARIABLE_INIT, CONDITION_VARIABLE_INIT};
static void (*thread_body)(void);

void ts_lock(void) { AcquireSRWLockExclusive(&mutex); }
void ts_unlock(void) { ReleaseSRWLockExclusive(&mutex); }
void ts_wait(ts_condition condition) {
    SleepConditionVariableSRW(&conditions[condition], &mutex, INFINITE, 0);
}
void ts_wake_all(ts_condition condition) { WakeAllConditionVariable(&conditions[condition]); }

static unsigned __stdcall enter_thread(void *unused) {
    (void)unused;
    thread_body();
    return 0;
}

bool ts_start_thread(void (*run)(void), void (*forked)(void)) {
    (void)forked;
    if (!thread_body) thread_body = run;
    uintptr_t thread = _beginthreadex(NULL, 0, enter_thread, NULL, 0, NULL);
    if (thread) CloseHandle((HANDLE)thread);
    return thread != 0;
}

/* The mask belongs to the whole process, so workers follow it already. */
int ts_get_affinity(ts_affinity *affinity) {
    DWORD_PTR process, system;
    *affinity = (ts_affinity){{0}};
    if (!GetProcessAffinityMask(GetCurrentProcess(), &process, &system) || !process) {
        return (int)GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
    }
    return __builtin_popcountll(process);
}

void ts_set_affinity(const ts_affinity *affinity) { (void)affinity; }

int64_t ts_microseconds(void) {
    LARGE_INTEGER now, rate;
    QueryPerformanceCounter(&now);
    QueryPerformanceFrequency(&rate);
    /* In integers, as the caller's floating-point flags must not change. */
    int64_t seconds = now.QuadPart / rate.QuadPart, ticks = now.QuadPart % rate.QuadPart;
    return seconds * 1000000 + ticks * 1000000 / rate.QuadPart;
}

#endif
