"""Builds the C core. Everything else is declared in pyproject.toml."""

import os
import shlex
import sys
import sysconfig
import tempfile
from glob import glob
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.command.sdist import sdist
from setuptools.errors import CompileError, LinkError

# No -march=native, so that a build runs on any CPU. No -ffast-math, which removes the checks
# for NaN. No contraction, so that a compiler's choice of FMA cannot change the results.
UNIX_FLAGS = ["-std=c11", "-O3", "-fno-math-errno", "-ffp-contract=off", "-fvisibility=hidden"]
MSVC_FLAGS = ["/std:c11", "/O2"]
# MSVC has no pragma for these. The kernels run only on CPUs that have what they use.
MSVC_TARGETS = {"avx2.c": "/arch:AVX2", "avx512.c": "/arch:AVX512"}
STABLE_ABI = not sysconfig.get_config_var("Py_GIL_DISABLED")


class BuildCore(build_ext):
    def build_extensions(self) -> None:
        (core,) = self.extensions
        core.sources = cythonize([core], build_dir=self.build_temp)[0].sources
        msvc = self.compiler.compiler_type == "msvc"
        core.extra_compile_args += MSVC_FLAGS if msvc else UNIX_FLAGS
        if not msvc and "CFLAGS" not in os.environ:
            core.extra_compile_args.append("-g0")  # Python's own -g doubles the time to install
        if msvc:
            openmp = ["/openmp"], []
        elif sys.platform == "darwin":
            openmp = ["-Xpreprocessor", "-fopenmp"], ["-lomp"]
        else:
            openmp = ["-fopenmp"], ["-fopenmp"]
        if not os.environ.get("GLOVEC_NO_OPENMP") and self.links("omp_get_max_threads()", *openmp):
            core.extra_compile_args += openmp[0]
            core.extra_link_args += openmp[1]
            if self.links("omp_pause_resource_all(omp_pause_soft)", *openmp):
                core.define_macros.append(("GV_HAVE_OMP_PAUSE", "1"))
        elif os.name == "posix":  # csrc/runtime/team.c stands in
            core.extra_compile_args.append("-pthread")
            core.extra_link_args.append("-pthread")
        else:
            self.warn("BUILDING WITHOUT OpenMP: glovec will run on one thread")
        if msvc and self.plat_name == "win-amd64":
            self.compile_kernels_apart(core)
        super().build_extensions()

    def compile_kernels_apart(self, core: Extension) -> None:
        for source in [source for source in core.sources if Path(source).name in MSVC_TARGETS]:
            core.sources.remove(source)
            # Without /GL-, the linker could move their code into functions that run on any CPU.
            flags = [*core.extra_compile_args, MSVC_TARGETS[Path(source).name], "/GL-"]
            core.extra_objects += self.compiler.compile([source], self.build_temp, extra_postargs=flags)

    def links(self, call: str, compile_flags: list[str], link_flags: list[str]) -> bool:
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder, "probe.c")
            source.write_text(f"#include <omp.h>\nint main(void) {{ return {call}; }}\n")
            try:
                objects = self.compiler.compile([str(source)], folder, extra_postargs=compile_flags)
                # setuptools gives LDFLAGS to extensions, but not to programs.
                flags = shlex.split(os.environ.get("LDFLAGS", "")) + link_flags
                self.compiler.link_executable(objects, "probe", folder, extra_postargs=flags)
            except (CompileError, LinkError):
                return False
        return True


class SdistWithTests(sdist):
    def make_distribution(self) -> None:
        for folder in ("tests", "docs"):
            self.filelist.graft(folder)
        self.filelist.global_exclude("*.pyc")
        super().make_distribution()


core = Extension(
    "glovec._core",
    sources=["glovec/_core.pyx", *sorted(glob("csrc/**/*.c", recursive=True))],
    depends=sorted(glob("csrc/**/*.h", recursive=True) + glob("glovec/_bindings/*.pxi")),
    include_dirs=["csrc"],
    define_macros=[("Py_LIMITED_API", "0x030B0000")] if STABLE_ABI else [],
    py_limited_api=STABLE_ABI,
)
setup(
    ext_modules=[core],
    cmdclass={"build_ext": BuildCore, "sdist": SdistWithTests},
    options={"bdist_wheel": {"py_limited_api": "cp311"}} if STABLE_ABI else {},
)
