# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: auto_pickle=False
"""The C core for Python: checks buffers, releases the GIL, turns a status into an exception."""

cimport cython
from cpython.mem cimport PyMem_Calloc, PyMem_Free, PyMem_Realloc
from cpython.object cimport PyObject
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memchr, memcpy, memset, strncpy

import numpy as np

cdef extern from "runtime/buffer.h" nogil:
    ctypedef enum gv_status:
        GV_OK, GV_NO_MEMORY, GV_NO_ROOM, GV_BAD_DATA
    ctypedef struct gv_buffer:
        void *data
    void gv_buffer_free(gv_buffer *)
    void gv_trim_heap()

cdef extern from "runtime/parallel.h" nogil:
    gv_status gv_parallel_for(gv_status (*)(void *, int, int) noexcept nogil, void *, int, int)
    const char *gv_thread_kind()
    int gv_release_threads()
    int gv_thread_limit()

THREAD_KIND = gv_thread_kind().decode()


class BadData(ValueError):
    """An id or a value is out of range."""


cdef int check(gv_status status) except -1:
    if status == GV_NO_MEMORY:
        raise MemoryError("out of memory; set memory= (--memory) to what this machine can spare")
    if status == GV_NO_ROOM:
        raise OverflowError("the data is too large for the core's buffers")
    if status == GV_BAD_DATA:
        raise BadData("an id or a value is out of range")
    return 0


cdef int require(bint condition) except -1:
    if not condition:
        raise ValueError("the arguments to glovec's core do not fit together")
    return 0


cdef int require_bounds(const int64_t[::1] bounds, int64_t length, int64_t least_step) except -1:
    cdef Py_ssize_t i, count = bounds.shape[0]
    require(count > 0 and bounds[0] >= 0 and bounds[count - 1] <= length)
    for i in range(1, count):
        require(bounds[i] >= bounds[i - 1] and bounds[i] - bounds[i - 1] >= least_step)
    return 0


cdef class Structs:
    """A zeroed C array that lives as long as this object."""
    cdef void *data

    def __cinit__(self, size_t count, size_t size):
        self.data = PyMem_Calloc(count + 1, size)
        if not self.data:
            raise MemoryError

    def __dealloc__(self):
        PyMem_Free(self.data)


@cython.final
cdef class Calls:
    """Calls of a Python function, as the jobs of a parallel loop."""
    cdef object function, error
    cdef list results


cdef gv_status make_call(void *context, int index, int thread) noexcept with gil:
    cdef Calls calls = <Calls>context
    if calls.error is None:
        try:
            calls.results[index] = calls.function(index)
        except BaseException as error:
            if calls.error is None:  # another thread may have failed meanwhile
                calls.error = error
    return GV_OK


def call_in_threads(function, int count, int threads):
    cdef Calls calls = Calls()
    calls.function, calls.results = function, [None] * count
    with nogil:
        gv_parallel_for(make_call, <void *>calls, count, threads)
    if calls.error is not None:
        raise calls.error
    return calls.results


def trim_heap():
    gv_trim_heap()


def thread_limit():
    return gv_thread_limit()


def release_threads():
    return bool(gv_release_threads())


include "_bindings/text.pxi"
include "_bindings/matrix.pxi"
include "_bindings/counting.pxi"
include "_bindings/training.pxi"
include "_bindings/numbers.pxi"
include "_bindings/pairs.pxi"
include "_bindings/sentences.pxi"
include "_bindings/phrases.pxi"
include "_bindings/ridge.pxi"
include "_bindings/subwords.pxi"
include "_bindings/search.pxi"
include "_bindings/duplicates.pxi"
include "_bindings/compare.pxi"
