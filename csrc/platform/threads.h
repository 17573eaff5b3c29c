/* What the pool needs from the operating system: threads_posix.c and threads_win32.c. There is one
 * lock and two conditions, all ready without set-up. */
#ifndef TS_THREADS_H
#define TS_THREADS_H

#include <stdbool.h>
#include <stdint.h>

typedef enum { TS_WORK_POSTED, TS_WORK_DONE } ts_condition;

void ts_lock(void);
void ts_unlock(void);
void ts_wait(ts_condition condition); /* with the lock held */
void ts_wake_all(ts_condition condition);

/* Starts a detached thread that takes no signals, or returns false. After a fork, `forked` runs in
 * the child, where no such thread exists and the lock is free. Call with the lock held. */
bool ts_start_thread(void (*run)(void), void (*forked)(void));

/* The CPUs that a thread may use, where the system has such a mask. */
typedef struct {
    uint64_t bits[16];
} ts_affinity;

/* Reads the calling thread's mask, and returns the number of CPUs that it may use. */
int ts_get_affinity(ts_affinity *affinity);
void ts_set_affinity(const ts_affinity *affinity);

int64_t ts_microseconds(void); /* on a steady clock */

#endif
