#include "platform/pool.h"

#include <stdatomic.h>
#include <string.h>

#include "platform/cpu.h"
#include "platform/threads.h"

/* Waking a sleeper can take longer than a phase of a small render, so threads spin this long. */
enum { SPIN_MICROSECONDS = 200, CHECK_MICROSECONDS = 50000 };

typedef struct job {
    ts_task task;
    void *context;
    size_t count;
    int slots, joined; /* joined and next_job belong to the lock */
    struct job *next_job;
    ts_affinity affinity;
    atomic_size_t next_index;
    atomic_int helpers;
    atomic_bool stopped;
} job;

static job *jobs;
static int workers;
static atomic_int postings, thread_limit;
static _Thread_local job *current_job;
static _Thread_local ts_interrupt *current_interrupt;

static int within_limit(int count) {
    return count < 1 ? 1 : count > TS_MAX_THREADS ? TS_MAX_THREADS : count;
}

void toonshade_set_num_threads(int count) { thread_limit = count > 0 ? within_limit(count) : 0; }

int toonshade_get_num_threads(void) {
    ts_affinity affinity;
    int limit = thread_limit;
    return limit ? limit : within_limit(ts_get_affinity(&affinity));
}

static void spin_while_equal(atomic_int *value, int seen) {
    for (int64_t end = ts_microseconds() + SPIN_MICROSECONDS; ts_microseconds() < end;) {
        for (int i = 0; i < 16; i++) {
            if (*value != seen) return;
#ifdef TS_X86
            __builtin_ia32_pause();
#endif
        }
    }
}

bool ts_stopping(void) {
    ts_interrupt *interrupt = current_interrupt;
    job *work = current_job;
    if (interrupt && !interrupt->stopped) {
        int64_t now = ts_microseconds();
        if (interrupt->next_check && now >= interrupt->next_check) {
            interrupt->stopped = interrupt->requested(interrupt->context);
            current_job = work; /* a signal handler may have run work of its own */
            current_interrupt = interrupt;
            interrupt->next_check = 0;
        }
        if (!interrupt->next_check) interrupt->next_check = now + CHECK_MICROSECONDS;
    }
    if (interrupt && interrupt->stopped) work->stopped = true;
    return work->stopped;
}

static void work_on(job *work, int slot, ts_interrupt *interrupt) {
    uint64_t mode = ts_float_mode_enter();
    current_job = work;
    current_interrupt = interrupt;
    for (size_t index; (index = work->next_index++) < work->count;) {
        if (work->count > 1 && ts_stopping()) break;
        work->task(work->context, index, slot);
    }
    ts_float_mode_restore(mode);
}

static job *find_job(void) {
    job *work = jobs;
    while (work && (work->joined == work->slots || work->next_index >= work->count)) {
        work = work->next_job;
    }
    return work;
}

static void serve(void) {
    ts_affinity affinity;
    ts_get_affinity(&affinity);
    for (;;) {
        job *work;
        ts_lock();
        while (!(work = find_job())) ts_wait(TS_WORK_POSTED);
        int slot = work->joined++, seen = postings;
        work->helpers++;
        ts_unlock();
        if (memcmp(&affinity, &work->affinity, sizeof affinity) != 0) {
            affinity = work->affinity;
            ts_set_affinity(&affinity);
        }
        work_on(work, slot, NULL);
        ts_lock();
        work->helpers--; /* from here on the job may be gone */
        bool more = find_job() != NULL;
        ts_unlock();
        ts_wake_all(TS_WORK_DONE);
        if (!more) spin_while_equal(&postings, seen);
    }
}

static void forget_workers(void) {
    jobs = NULL;
    workers = 0;
}

/* Where the system allows no more threads, the caller simply does more of the work. */
static void post(job *work) {
    ts_get_affinity(&work->affinity);
    ts_lock();
    while (workers < work->slots - 1 && ts_start_thread(serve, forget_workers)) workers++;
    if (workers) {
        work->next_job = jobs;
        jobs = work;
    }
    ts_unlock();
    postings++;
    ts_wake_all(TS_WORK_POSTED);
}

static void withdraw(job *work) {
    ts_lock();
    for (job **link = &jobs; *link; link = &(*link)->next_job) {
        if (*link == work) {
            *link = work->next_job;
            break;
        }
    }
    ts_unlock();
    for (int left = work->helpers; left; left = work->helpers) {
        spin_while_equal(&work->helpers, left);
        if (work->helpers != left) continue;
        ts_lock();
        while (work->helpers) ts_wait(TS_WORK_DONE);
        ts_unlock();
    }
}

bool ts_parallel(ts_task task, void *context, size_t count, int slots, ts_interrupt *interrupt) {
    job work = {.task = task, .context = context, .count = count, .joined = 1};
    work.slots = count < (size_t)slots ? (int)count : slots;
    if (work.slots > 1) post(&work);
    work_on(&work, 0, interrupt);
    if (work.slots > 1) withdraw(&work);
    current_job = NULL;
    return !work.stopped;
}
