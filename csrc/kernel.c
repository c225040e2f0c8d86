#include "kernel.h"

#ifdef GV_X86_64
#ifdef _MSC_VER
#include <intrin.h>

static int has_avx2_and_fma(void) {
    const int fma_osxsave_avx = 1 << 12 | 1 << 27 | 1 << 28;
    int highest[4], basic[4], extended[4];
    __cpuid(highest, 0);
    __cpuid(basic, 1);
    __cpuidex(extended, 7, 0);
    return highest[0] >= 7 && (basic[2] & fma_osxsave_avx) == fma_osxsave_avx && extended[1] & 1 << 5 &&
           (_xgetbv(0) & 6) == 6;
}
#else
/* These also check that the operating system saves the wide registers. */
static int has_avx2_and_fma(void) { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"); }
#endif
#endif

const gv_kernel *gv_usable_kernel(int index) {
#ifdef GV_X86_64
    if (has_avx2_and_fma() && index-- == 0) return &gv_avx2_kernel;
#endif
    return index == 0 ? &gv_portable_kernel : NULL;
}
