#define _POSIX_C_SOURCE 200809L
#include "runtime/team.h"

#ifdef GV_HAVE_TEAM
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    MAX_HELPERS = 1023,
    STACK_BYTES = 8 << 20, /* as on Linux; macOS and musl give far less */
    POLLS = 100000         /* before sleeping; they take about as long as it takes to wake */
};

/* `lock` guards what the helpers use. The atomics are also polled without it. */
typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t called, finished;
    atomic_uint calls, working;
    gv_work work;
    void *context;
    int arrived, wanted, ending;
    int size, running; /* the caller's alone */
    pthread_t helpers[MAX_HELPERS];
} team;

static pthread_key_t own_team;
static int has_key;

static void *help(void *argument) {
    team *self = argument;
    for (unsigned answered = 0;;) {
        for (int i = 0; i < POLLS && self->calls == answered; i++) continue;
        pthread_mutex_lock(&self->lock);
        while (self->calls == answered && !self->ending) pthread_cond_wait(&self->called, &self->lock);
        if (self->ending) break;
        answered = self->calls;
        if (self->arrived < self->wanted) {
            const int thread = ++self->arrived;
            self->working++;
            pthread_mutex_unlock(&self->lock);
            self->work(self->context, thread);
            pthread_mutex_lock(&self->lock);
            if (!--self->working) pthread_cond_signal(&self->finished);
        }
        pthread_mutex_unlock(&self->lock);
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

static void end_team(void *argument) {
    team *self = argument;
    pthread_mutex_lock(&self->lock);
    self->ending = 1;
    pthread_cond_broadcast(&self->called);
    pthread_mutex_unlock(&self->lock);
    for (int i = 0; i < self->size; i++) pthread_join(self->helpers[i], NULL);
    pthread_cond_destroy(&self->called);
    pthread_cond_destroy(&self->finished);
    pthread_mutex_destroy(&self->lock);
    free(self);
}

/* A child has none of the helpers, and one of them may have held the lock. */
static void abandon_team(void) { pthread_setspecific(own_team, NULL); }

static void create_key(void) {
    has_key = !pthread_key_create(&own_team, end_team) && !pthread_atfork(NULL, NULL, abandon_team);
}

static team *existing_team(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_key);
    return has_key ? pthread_getspecific(own_team) : NULL;
}

static team *new_team(void) {
    team *self = has_key ? calloc(1, sizeof *self) : NULL;
    if (self && !pthread_mutex_init(&self->lock, NULL) && !pthread_cond_init(&self->called, NULL) &&
        !pthread_cond_init(&self->finished, NULL) && !pthread_setspecific(own_team, self))
        return self;
    free(self);
    return NULL;
}

/* Starts as many as the system allows. They block signals, which are for the program's own threads. */
static void grow_team(team *self, int size) {
    pthread_attr_t attributes;
    sigset_t all, before;
    if (self->size >= size || pthread_attr_init(&attributes)) return;
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    sigfillset(&all);
    sigdelset(&all, SIGSEGV);
    sigdelset(&all, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    while (self->size < size && !pthread_create(self->helpers + self->size, &attributes, help, self))
        self->size++;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
}

void gv_team_run(gv_work work, void *context, int threads) {
    team *self = existing_team();
    if (!self) self = new_team();
    if (!self || self->running) {
        work(context, 0);
        return;
    }
    self->running = 1;
    grow_team(self, threads <= MAX_HELPERS ? threads - 1 : MAX_HELPERS);
    pthread_mutex_lock(&self->lock);
    self->work = work;
    self->context = context;
    self->arrived = 0;
    self->wanted = threads - 1;
    self->calls++;
    pthread_mutex_unlock(&self->lock);
    pthread_cond_broadcast(&self->called);

    work(context, 0);

    for (int i = 0; i < POLLS && self->working; i++) continue;
    pthread_mutex_lock(&self->lock);
    self->wanted = 0;
    while (self->working) pthread_cond_wait(&self->finished, &self->lock);
    pthread_mutex_unlock(&self->lock);
    self->running = 0;
}

void gv_team_end(void) {
    team *self = existing_team();
    if (!self) return;
    pthread_setspecific(own_team, NULL);
    end_team(self);
}
#endif
