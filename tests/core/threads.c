/* The parallel loop on POSIX threads: from one caller, from several, nested, and across a fork.
   .ci/cross runs it under ThreadSanitizer, which also reports any access that is left unordered. */
#define _POSIX_C_SOURCE 200809L
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/parallel.h"

enum { JOBS = 50, THREADS = 5, CALLERS = 4, ROUNDS = 200, SECONDS_ALLOWED = 120 };

static int64_t failed;

static void check(int condition, const char *what) {
    if (condition) return;
    printf("FAILED: %s\n", what);
    gv_claim(&failed, 1);
}

/* Plain variables: only the loop's promises keep the jobs from racing on them. */
typedef struct {
    int threads, runs[JOBS], by_thread[THREADS];
} record;

static gv_status note_job(void *context, int index, int thread) {
    record *notes = context;
    if (thread < 0 || thread >= notes->threads) return GV_BAD_DATA;
    notes->runs[index]++;
    notes->by_thread[thread]++;
    if (index % 8 == 0) sched_yield();
    return GV_OK;
}

static int runs_each_job_once(int count, int threads) {
    record notes = {threads, {0}, {0}};
    int right = !gv_parallel_for(note_job, &notes, count, threads), total = 0;
    for (int i = 0; i < JOBS; i++) right &= notes.runs[i] == (i < count);
    for (int i = 0; i < THREADS; i++) total += notes.by_thread[i];
    return right && total == count;
}

static void *run_rounds(void *unused) {
    for (int i = 0; i < ROUNDS; i++)
        check(runs_each_job_once(i % (JOBS + 1), i % THREADS + 1), "each job once");
    return unused;
}

static gv_status wait_for_all(void *arrived, int index, int thread) {
    (void)index, (void)thread;
    gv_claim(arrived, 1);
    while (gv_claim(arrived, 0) < THREADS) sched_yield();
    return GV_OK;
}

/* Ends only if all the jobs run at once. */
static void meet(void) { gv_parallel_for(wait_for_all, &(int64_t){0}, THREADS, THREADS); }

static gv_status fail_once(void *context, int index, int thread) {
    (void)context, (void)thread;
    return index == JOBS / 2 ? GV_NO_ROOM : GV_OK;
}

static gv_status run_inner_loop(void *context, int index, int thread) {
    (void)context, (void)thread;
    return runs_each_job_once(index, 2) ? GV_OK : GV_BAD_DATA;
}

static void check_fork(void) {
    int status = 1;
    fflush(stdout);
    const pid_t child = fork();
    if (!child) {
        alarm(SECONDS_ALLOWED);
        meet();
        _exit(!runs_each_job_once(JOBS, THREADS));
    }
    check(child > 0 && waitpid(child, &status, 0) == child && !status, "threads in a forked child");
    meet();
}

int main(void) {
    pthread_t callers[CALLERS];
    alarm(SECONDS_ALLOWED); /* a deadlock is a failure too */
    check(!strcmp(gv_thread_kind(), "POSIX"), "a build without OpenMP");
    meet();
    check(gv_parallel_for(fail_once, NULL, JOBS, THREADS) == GV_NO_ROOM, "a job's failure");
    check(!gv_parallel_for(run_inner_loop, NULL, JOBS, THREADS), "a loop in a loop");
    check(gv_release_threads(), "releasing threads");
    check_fork();

    for (int i = 0; i < CALLERS; i++) check(!pthread_create(callers + i, NULL, run_rounds, NULL), "a caller");
#ifndef __SANITIZE_THREAD__ /* which cannot start threads in the child of a process that had some */
    for (int i = 0; i < 10; i++) check_fork();
#endif
    run_rounds(NULL);
    for (int i = 0; i < CALLERS; i++) pthread_join(callers[i], NULL);
    gv_release_threads();
    printf("threads: %d failed\n", (int)failed);
    return failed != 0;
}
