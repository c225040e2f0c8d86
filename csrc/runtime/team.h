/* POSIX threads, for builds without OpenMP.

   Each thread that calls gets a team of helpers of its own, which sleep between calls and end
   with it. So callers share no lock, and a forked child just starts a new team. */
#ifndef GV_TEAM_H
#define GV_TEAM_H

#if !defined(_OPENMP) && (defined(__unix__) || defined(__APPLE__))
#define GV_HAVE_TEAM 1
#endif

typedef void (*gv_work)(void *context, int thread);

/* Calls `work` as thread 0, and as threads 1 to threads - 1 on the helpers that arrive before that
   call returns, which may be none. Returns when all the calls have. */
void gv_team_run(gv_work work, void *context, int threads);

/* Ends the calling thread's helpers. */
void gv_team_end(void);

#endif
