/* The thread pool: real threads, several callers at once, interrupts, the float mode and fork. */
#define _GNU_SOURCE /* NOLINT: the C library's switch for fork */
#include <fenv.h>
#include <stdatomic.h>

#ifdef _WIN32
#include <process.h>
#include <windows.h>
#else
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

#include "platform/threads.h"
#include "support.h"

enum { MOST_TASKS = 300, MOST_SLOTS = 7, CALLERS = 4, PATIENCE = 30000000 /* microseconds */ };

/* Plain ints, so that ThreadSanitizer sees any order that the pool fails to keep. */
typedef struct {
    int slots, runs[MOST_TASKS], per_slot[MOST_SLOTS];
    atomic_int inside[MOST_SLOTS];
} tally;

static void count_task(void *context, size_t index, int slot) {
    tally *t = context;
    volatile float one = 1, small = 0x1p-30F, least = 0x1p-126F;
    if (slot < 0 || slot >= t->slots) abort();
    expect(!atomic_exchange_explicit(&t->inside[slot], 1, memory_order_relaxed), "a shared slot");
    expect(one + small == 1 && least / 2 == 0, "a task is not in the kernels' float mode");
    t->runs[index]++;
    t->per_slot[slot]++;
    atomic_store_explicit(&t->inside[slot], 0, memory_order_relaxed);
}

static void run_many_jobs(void) {
    for (size_t count = 0; count <= MOST_TASKS; count++) {
        tally t = {.slots = 1 + (int)(count % MOST_SLOTS)};
        expect(ts_parallel(count_task, &t, count, t.slots, NULL), "a job did not finish");
        for (size_t i = 0; i < MOST_TASKS; i++) {
            expect(t.runs[i] == (i < count), "task %d of %d ran %d times", (int)i, (int)count,
                   t.runs[i]);
        }
    }
}

/* No task ends before all have begun, which takes a thread for each. */
static void meet_task(void *context, size_t index, int slot) {
    atomic_int *missing = context;
    int64_t end = ts_microseconds() + PATIENCE;
    (void)index, (void)slot;
    for (--*missing; *missing > 0;) {
        if (ts_microseconds() < end) continue;
        expect(false, "the workers did not all come");
        return;
    }
}

static void check_workers_run_at_once(void) {
    atomic_int missing = 3;
    ts_parallel(meet_task, &missing, 3, 3, NULL);
}

#ifdef _WIN32

static unsigned __stdcall caller(void *unused) {
    (void)unused;
    run_many_jobs();
    return 0;
}

static void check_several_callers(void) {
    HANDLE threads[CALLERS];
    for (int i = 0; i < CALLERS; i++)
        threads[i] = (HANDLE)_beginthreadex(NULL, 0, caller, NULL, 0, NULL);
    DWORD outcome = WaitForMultipleObjects(CALLERS, threads, TRUE, INFINITE);
    expect(outcome == WAIT_OBJECT_0, "the callers did not run");
}

#else

static void *caller(void *unused) {
    run_many_jobs();
    return unused;
}

static void check_several_callers(void) {
    pthread_t threads[CALLERS];
    for (int i = 0; i < CALLERS; i++) {
        if (pthread_create(&threads[i], NULL, caller, NULL) != 0) abort();
    }
    for (int i = 0; i < CALLERS; i++) pthread_join(threads[i], NULL);
}

#endif

static void check_fork(void) {
#if !defined(_WIN32) && !defined(TS_TEST_NO_FORK)
    int status = -1, before = failure_count();
    pid_t child = fork();
    if (child == 0) {
        check_workers_run_at_once();
        run_many_jobs();
        _exit(failure_count() != before);
    }
    expect(child > 0 && waitpid(child, &status, 0) == child && status == 0, "a child failed");
#endif
}

static bool always(void *context) { return ++*(int *)context; }

static void wait_task(void *context, size_t index, int slot) {
    int64_t end = ts_microseconds() + PATIENCE;
    (void)index, (void)slot;
    ++*(atomic_int *)context;
    while (!ts_stopping() && ts_microseconds() < end) continue;
}

static void check_interrupt(void) {
    int asked = 0;
    atomic_int begun = 0;
    ts_interrupt interrupt = {.requested = always, .context = &asked};
    bool finished = ts_parallel(wait_task, &begun, 8, 3, &interrupt);
    expect(!finished && asked == 1 && begun <= 3, "an interrupt did not stop the work");
}

static void check_the_callers_mode_is_kept(void) {
    volatile float one = 1, small = 0x1p-30F, least = 0x1p-126F;
    fesetround(FE_UPWARD);
    feclearexcept(FE_ALL_EXCEPT);
    run_many_jobs();
    expect(!fetestexcept(FE_ALL_EXCEPT), "the work left floating-point flags set");
    expect(one + small > 1 && least / 2 > 0, "the work left its float mode on");
    fesetround(FE_TONEAREST);
}

void check_pool(void) {
    toonshade_set_num_threads(0);
    expect(toonshade_get_num_threads() >= 1, "no CPU was found");
    check_workers_run_at_once();
    check_several_callers();
    check_interrupt();
    check_the_callers_mode_is_kept();
    check_fork();
}
