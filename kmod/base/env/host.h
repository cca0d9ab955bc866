/* SPDX-License-Identifier: GPL-2.0 */
/* The core's environment in a process. What is only declared here, lib/env.c defines. */
#ifndef ALLOCLAB_ENV_HOST_H
#define ALLOCLAB_ENV_HOST_H

#include <ctype.h>
#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/env/helpers.h"

/* Large areas are mapped and not touched, so their size costs no time. */
void *env_alloc(u64 bytes);
void env_free(void *memory, u64 bytes);

/* ---- Locks ---- */

typedef pthread_mutex_t spinlock_t;

struct mutex {
	pthread_mutex_t posix;
};

#define spin_lock_init(spin) pthread_mutex_init(spin, NULL)
#define spin_lock(spin)	     pthread_mutex_lock(spin)
#define spin_unlock(spin)    pthread_mutex_unlock(spin)
#define DEFINE_MUTEX(name)   struct mutex name = { PTHREAD_MUTEX_INITIALIZER }
#define mutex_init(mutex)    pthread_mutex_init(&(mutex)->posix, NULL)
#define mutex_lock(mutex)    pthread_mutex_lock(&(mutex)->posix)
#define mutex_unlock(mutex)  pthread_mutex_unlock(&(mutex)->posix)
#define try_cmpxchg(word, old, new) \
	__atomic_compare_exchange_n(word, old, new, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)

/* A process may sleep anywhere, and has no lockdep: these rules are checked in the kernel. */
#define might_sleep() ((void)0)
#define __must_hold(lock)
#define lockdep_assert_held(lock) ((void)(lock))

#define env_shared(asked) (asked)

typedef pthread_cond_t env_wait_t;

static inline void env_wait_init(env_wait_t *wait)
{
	pthread_cond_init(wait, NULL);
}

static inline void env_wait(env_wait_t *wait, spinlock_t *spin)
{
	pthread_cond_wait(wait, spin);
}

static inline void env_wait_acquire(env_wait_t *wait)
{
}

static inline void env_wait_release(env_wait_t *wait)
{
	pthread_cond_broadcast(wait);
}

/* ---- The caller, and time ---- */

#define cond_resched()	  ((void)0)
#define env_interrupted() false
#define env_pid()	  ((u32)getpid())
u64 ktime_get_ns(void);

/* ---- Events: a process has no tracepoints, only the arena's own log ---- */

#define env_watched(log)	   unlikely(log)
#define env_watch(start)	   ((void)0)
#define env_trace(arena_id, event) ((void)0)

/* ---- Plug-ins ---- */

#define try_module_get(owner) ((void)(owner), true)
#define module_put(owner)     ((void)(owner))

/* ---- Storage for each thread ---- */

struct env_local {
	void *only; /* the one copy, if the arena is not shared */
	struct env_local_copy *copies;
	struct list_head link; /* among those that are shared; else zeroed */
	pthread_key_t key;
	u32 bytes;
	void (*flush)(void *copy, void *arg); /* also called as a thread exits */
	void *arg;
};

int env_local_create(struct env_local *local, u64 bytes, bool shared);
void env_local_destroy(struct env_local *local);

/* False for a thread that has no storage yet. */
static __always_inline bool env_local_enter(struct env_local *local, void **copy)
{
	*copy = likely(local->only) ? local->only : pthread_getspecific(local->key);
	return *copy != NULL;
}

#define env_local_leave()	   ((void)0)
#define env_local_is_shared(local) (!(local)->only)

/* These need the arena's lock. The first makes the storage on first use, and may fail. */
void *env_local_own(struct env_local *local);
void *env_local_next(struct env_local *local, unsigned long *cursor);
/* One thread cannot stop another, so this fails while any other has storage. */
bool env_local_stop(struct env_local *local);
#define env_local_resume(local) ((void)(local))

/* No other thread's fast path uses this storage, so there is none to keep out. */
static inline void env_local_close(struct env_local *local, void *copy)
{
}

static inline void env_local_open(void *copy)
{
}

/* One thread cannot run code in another, so each flushes only its own. */
#define env_local_flush_all(local, wanted)  ((void)(local), (void)(wanted))
#define env_local_flush_offline(local, cpu) ((void)(local), (void)(cpu))

/* ---- A background thread: once woken, it calls `step` until that returns false ---- */

struct env_worker {
	pthread_t thread;
	pthread_mutex_t mutex;
	pthread_cond_t changed;
	bool (*step)(void *arg);
	void *arg;
	bool started;
	bool woken;
	bool stopping;
};

int env_worker_start(struct env_worker *worker, bool (*step)(void *arg), void *arg);
void env_worker_wake(struct env_worker *worker);
/* Does nothing to a zeroed worker that never started. */
void env_worker_stop(struct env_worker *worker);

#endif
