#define _GNU_SOURCE /* for affinity masks */
#include "runtime/parallel.h"

#include "runtime/team.h"

#ifdef _OPENMP
#include <omp.h>
#endif
#ifdef _WIN32
#include <windows.h>
#else
#include <sched.h>
#include <time.h>
#endif

#if defined(__linux__) && defined(_OPENMP) && _OPENMP >= 201511
/* OpenMP pins whichever thread starts a team, and what that thread starts later inherits its one core. */
typedef struct {
    int is_kept;
    cpu_set_t cores;
} affinity;

static affinity keep_affinity(void) {
    affinity kept = {0};
    if (omp_get_proc_bind() != omp_proc_bind_false)
        kept.is_kept = sched_getaffinity(0, sizeof kept.cores, &kept.cores) == 0;
    return kept;
}

static void restore_affinity(const affinity *kept) {
    if (kept->is_kept) sched_setaffinity(0, sizeof kept->cores, &kept->cores);
}

/* Under OMP_PROC_BIND or OMP_PLACES, GCC's runtime has just pinned the loading thread to one place. */
__attribute__((constructor)) static void unpin_loading_thread(void) {
    if (omp_get_proc_bind() == omp_proc_bind_false) return;
    affinity all = {0};
    int ids[CPU_SETSIZE];
    for (int place = 0; place < omp_get_num_places(); place++) {
        const int count = omp_get_place_num_procs(place);
        if (count > CPU_SETSIZE) return;
        omp_get_place_proc_ids(place, ids);
        for (int i = 0; i < count; i++) CPU_SET(ids[i], &all.cores);
        all.is_kept = 1;
    }
    restore_affinity(&all);
}
#elif defined(_OPENMP)
typedef int affinity;
GV_INLINE affinity keep_affinity(void) { return 0; }
GV_INLINE void restore_affinity(const affinity *kept) { (void)kept; }
#endif

enum { YIELDS = 200, SHORTEST_NAP = 50, LONGEST_NAP = 2000 }; /* naps are in microseconds */

typedef struct {
    gv_job job;
    void *context;
    int count;
    int64_t started, failures[GV_BAD_DATA + 1];
} loop;

int64_t gv_claim(int64_t *used, int64_t amount) {
#if defined(_MSC_VER) && !defined(__clang__)
    return _InterlockedExchangeAdd64(used, amount);
#else
    return __atomic_fetch_add(used, amount, __ATOMIC_ACQ_REL);
#endif
}

/* Lets other threads have this core: for so many microseconds, or for 0 only if one wants it now. */
static void give_way(long microseconds) {
#ifdef _WIN32
    Sleep((DWORD)(microseconds / 1000));
#else
    if (microseconds) nanosleep(&(struct timespec){.tv_nsec = 1000 * microseconds}, NULL);
    else sched_yield();
#endif
}

/* It does not spin, since the awaited job may need this core. Most waits are too short for a timer. */
void gv_wait_for(int64_t *counter) {
    for (int turn = 0; turn < YIELDS && !gv_claim(counter, 0); turn++) give_way(0);
    for (long nap = SHORTEST_NAP; !gv_claim(counter, 0); nap = GV_MIN(2 * nap, LONGEST_NAP)) give_way(nap);
}

static void take_jobs(void *context, int thread) {
    loop *shared = context;
    for (int64_t index; (index = gv_claim(&shared->started, 1)) < shared->count;) {
        const gv_status status = shared->job(shared->context, (int)index, thread);
        if (status) gv_claim(shared->failures + status, 1);
    }
}

gv_status gv_parallel_for(gv_job job, void *context, int count, int threads) {
    loop shared = {job, context, count, 0, {0}};
    if (threads > 1 && count > 1) {
#if defined(_OPENMP)
        const affinity kept = keep_affinity();
        /* Not fewer for a short loop: GCC's runtime would end the others, and start them again. */
#pragma omp parallel num_threads(threads)
        take_jobs(&shared, omp_get_thread_num());
        restore_affinity(&kept);
#elif defined(GV_HAVE_TEAM)
        gv_team_run(take_jobs, &shared, GV_MIN(threads, count));
#endif
    }
    take_jobs(&shared, 0); /* all of them, or none is left */
    for (int status = GV_NO_MEMORY; status <= GV_BAD_DATA; status++)
        if (shared.failures[status]) return (gv_status)status;
    return GV_OK;
}

int gv_thread_limit(void) {
#if defined(_OPENMP)
    return omp_get_max_threads() == omp_get_num_procs() ? 0 : omp_get_max_threads();
#else
    return 0;
#endif
}

const char *gv_thread_kind(void) {
#if defined(_OPENMP)
    return "OpenMP";
#elif defined(GV_HAVE_TEAM)
    return "POSIX";
#else
    return "";
#endif
}

#ifdef GV_HAVE_OMP_PAUSE
/* Only LLVM's and Intel's runtimes have this, and either can stand in for GCC's. Their pause
   just puts threads to sleep, and importing scikit-learn turns off their own care for forks. */
extern int kmp_get_blocktime(void) __attribute__((weak));
#endif

int gv_release_threads(void) {
#if defined(GV_HAVE_OMP_PAUSE)
    return !kmp_get_blocktime && omp_pause_resource_all(omp_pause_soft) == 0;
#elif defined(_OPENMP)
    return 0;
#elif defined(GV_HAVE_TEAM)
    gv_team_end(); /* a child would be safe anyway, but Python warns of a fork among threads */
    return 1;
#else
    return 1;
#endif
}
