/* The thread pool. Workers start on first use, sleep when idle, start afresh after a fork, and
 * serve any number of calling threads. */
#ifndef TS_POOL_H
#define TS_POOL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TS_MAX_THREADS = 256 };

typedef enum { TS_OK, TS_NO_MEMORY, TS_INTERRUPTED } ts_status;

#ifdef _WIN32
#define TS_EXPORT __declspec(dllexport)
#else
#define TS_EXPORT __attribute__((visibility("default")))
#endif

/* The thread limit, which counts the caller. 0 follows the caller's CPU affinity. These are
 * exported so that threadpoolctl can find them. */
TS_EXPORT void toonshade_set_num_threads(int count);
TS_EXPORT int toonshade_get_num_threads(void);

/* Lets long work be stopped: `requested` is asked now and then, on the calling thread alone. */
typedef struct {
    bool (*requested)(void *context);
    void *context;
    int64_t next_check;
    bool stopped;
} ts_interrupt;

/* No two tasks that run at the same time have the same slot. */
typedef void (*ts_task)(void *context, size_t index, int slot);

/* Runs tasks 0 to count - 1 in the kernels' floating-point mode, on at most `slots` threads, and
 * waits for them. The caller is slot 0. Returns false if interrupted. `interrupt` may be NULL. */
bool ts_parallel(ts_task task, void *context, size_t count, int slots, ts_interrupt *interrupt);

/* For a long task: whether the work that it belongs to should stop. */
bool ts_stopping(void);

#endif
