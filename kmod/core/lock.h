/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An arena's lock, which guards its heaps, ledger, counts and event log. It is taken in two ways:
 *
 *   briefly   a spinlock, for one request or a few records of a walk. The holder may not sleep.
 *   at length a mutex, for a collector's requests, a check, or growing the ledger. The holder may
 *             sleep and yield, and brief takers wait for it asleep.
 *
 * Lock order: mutex, then spin. In a host arena that is not shared, neither does anything.
 */
#ifndef ALLOCLAB_LOCK_H
#define ALLOCLAB_LOCK_H

#include "core/env.h"

struct arena_lock {
	env_spin_t spin;
	bool held_at_length; /* guarded by spin */
	bool shared;
	env_mutex_t mutex;
};

static inline void lock_init(struct arena_lock *lock, bool shared)
{
	env_spin_init(&lock->spin);
	env_mutex_init(&lock->mutex);
	lock->held_at_length = false;
	lock->shared = shared;
}

static __always_inline void lock_briefly(struct arena_lock *lock)
{
	if (!env_shared(lock->shared))
		return;
	env_spin_lock(&lock->spin);
	while (unlikely(lock->held_at_length)) {
		env_spin_unlock(&lock->spin);
		env_mutex_lock(&lock->mutex);
		env_mutex_unlock(&lock->mutex);
		env_spin_lock(&lock->spin);
	}
}

static __always_inline void unlock_briefly(struct arena_lock *lock)
{
	if (env_shared(lock->shared))
		env_spin_unlock(&lock->spin);
}

static inline void lock_at_length(struct arena_lock *lock)
{
	if (!env_shared(lock->shared))
		return;
	env_mutex_lock(&lock->mutex);
	env_spin_lock(&lock->spin);
	lock->held_at_length = true;
	env_spin_unlock(&lock->spin);
}

static inline void unlock_at_length(struct arena_lock *lock)
{
	if (!env_shared(lock->shared))
		return;
	env_spin_lock(&lock->spin);
	lock->held_at_length = false;
	env_spin_unlock(&lock->spin);
	env_mutex_unlock(&lock->mutex);
}

#endif
