#define _GNU_SOURCE /* NOLINT: the C library's switch for sched_getaffinity */
#include "platform/threads.h"

#ifndef _WIN32

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t conditions[2] = {PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER};
static void (*thread_body)(void), (*after_fork)(void);

void ts_lock(void) { pthread_mutex_lock(&mutex); }
void ts_unlock(void) { pthread_mutex_unlock(&mutex); }
void ts_wait(ts_condition condition) { pthread_cond_wait(&conditions[condition], &mutex); }
void ts_wake_all(ts_condition condition) { pthread_cond_broadcast(&conditions[condition]); }

static void reset_in_child(void) {
    for (int i = 0; i < 2; i++) pthread_cond_init(&conditions[i], NULL);
    after_fork();
    ts_unlock();
}

static void *enter_thread(void *unused) {
    thread_body();
    return unused;
}

bool ts_start_thread(void (*run)(void), void (*forked)(void)) {
    if (!thread_body) {
        after_fork = forked;
        if (pthread_atfork(ts_lock, ts_unlock, reset_in_child) != 0) return false;
        thread_body = run;
    }
    pthread_t thread;
    pthread_attr_t attributes;
    sigset_t every, before;
    if (pthread_attr_init(&attributes) != 0) return false;
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, (size_t)2 << 20);
    sigfillset(&every);
    pthread_sigmask(SIG_SETMASK, &every, &before);
    bool started = pthread_create(&thread, &attributes, enter_thread, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

int ts_get_affinity(ts_affinity *affinity) {
    *affinity = (ts_affinity){{0}};
#ifdef __linux__
    cpu_set_t *set = (cpu_set_t *)affinity->bits;
    if (sched_getaffinity(0, sizeof affinity->bits, set) == 0) {
        return CPU_COUNT_S(sizeof affinity->bits, set);
    }
#endif
    return (int)sysconf(_SC_NPROCESSORS_ONLN);
}

void ts_set_affinity(const ts_affinity *affinity) {
#ifdef __linux__
    sched_setaffinity(0, sizeof affinity->bits, (const cpu_set_t *)affinity->bits);
#else
    (void)affinity;
#endif
}

int64_t ts_microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

#endif
