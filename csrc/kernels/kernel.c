#include "kernels/kernel.h"

#ifdef GV_X86_64
#ifdef _MSC_VER
#include <intrin.h>

/* Whether the CPU has FMA and these bits of CPUID's leaf 7, and the system saves these registers. */
static int has_features(unsigned features, unsigned registers) {
    const int fma_osxsave_avx = 1 << 12 | 1 << 27 | 1 << 28;
    int highest[4], basic[4], extended[4];
    __cpuid(highest, 0);
    __cpuid(basic, 1);
    __cpuidex(extended, 7, 0);
    return highest[0] >= 7 && (basic[2] & fma_osxsave_avx) == fma_osxsave_avx &&
           ((unsigned)extended[1] & features) == features && (_xgetbv(0) & registers) == registers;
}

static int has_avx2(void) { return has_features(1u << 5, 0x06); }
static int has_avx512(void) { return has_features(1u << 5 | 1u << 16 | 1u << 17 | 1u << 31, 0xE6); }
#else
/* These also check that the operating system saves the wide registers. */
static int has_avx2(void) { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"); }

static int has_avx512(void) {
    return has_avx2() && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
           __builtin_cpu_supports("avx512vl");
}
#endif
#endif

const gv_kernel *gv_usable_kernel(int index) {
#ifdef GV_X86_64
    if (has_avx512() && index-- == 0) return &gv_avx512_kernel;
    if (has_avx2() && index-- == 0) return &gv_avx2_kernel;
#endif
#ifdef GV_ARM_64
    if (index-- == 0) return &gv_neon_kernel;
#endif
    return index == 0 ? &gv_portable_kernel : NULL;
}
