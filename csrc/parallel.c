#include "parallel.h"

#ifdef _OPENMP
#include <omp.h>
#endif

gv_status gv_parallel_for(gv_job job, void *context, int count, int threads) {
    int failures = 0, index;
#ifdef _OPENMP
    if (threads > 1 && count > 1) {
#pragma omp parallel for num_threads(threads) schedule(dynamic) reduction(| : failures)
        for (index = 0; index < count; index++) failures |= 1 << job(context, index, omp_get_thread_num());
        count = 0;
    }
#endif
    (void)threads;
    for (index = 0; index < count; index++) failures |= 1 << job(context, index, 0);
    failures &= ~(1 << GV_OK);
    return failures ? (gv_status)gv_lowest_bit((uint64_t)failures) : GV_OK;
}

int64_t gv_claim(int64_t *used, int64_t amount) {
    int64_t start;
#ifdef _OPENMP
#pragma omp critical(gv_claim)
#endif
    {
        start = *used;
        *used += amount;
    }
    return start;
}

int gv_has_openmp(void) {
#ifdef _OPENMP
    return 1;
#else
    return 0;
#endif
}

#ifdef GV_HAVE_OMP_PAUSE
/* Only LLVM's and Intel's runtimes have this, and either can stand in for GCC's. Their pause
   just puts threads to sleep, and importing scikit-learn turns off their own care for forks. */
extern int kmp_get_blocktime(void) __attribute__((weak));
#endif

int gv_release_threads(void) {
#ifdef GV_HAVE_OMP_PAUSE
    return !kmp_get_blocktime && omp_pause_resource_all(omp_pause_soft) == 0;
#else
    return !gv_has_openmp();
#endif
}
