/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An arena's lock, which guards its heaps, ledger, counts and event log. It is held in two ways:
 *
 *   briefly   for one request or a few records of a walk. The holder has the spinlock.
 *   at length for a collector's requests, a check, or growing the ledger. The holder has set a flag
 *             and let the spinlock go, so it may sleep and yield, and others wait for it asleep.
 *
 * Linux locks a socket in the same two ways.
 *
 * A request cannot tell in advance how long it will take. So each loop that grows with the arena or
 * with a block counts its steps with lock_work(), and a brief hold that has taken too many becomes
 * a hold at length. Nobody else gets in meanwhile, so the heap need not be whole at that moment.
 *
 * Lock order: mutex, a hold at length, spin. A host arena that is not shared takes none of them.
 */
#ifndef ALLOCLAB_LOCK_H
#define ALLOCLAB_LOCK_H

#include "base/env.h"

/* The most steps under the spinlock, and between two yields. A step touches about a cache line. */
#define LOCK_STEPS 1024

struct arena_lock {
	spinlock_t spin;
	bool held_at_length; /* changed under spin */
	bool shared;
	u64 steps;  /* since this hold began, or last yielded */
	u64 yields; /* ever, by lock_work() */
	env_wait_t waiters;
	struct mutex mutex; /* gives turns to those who ask for a hold at length, so none starves */
};

void lock_init(struct arena_lock *lock, bool shared);
/* The slow paths of the functions below. */
void lock_wait(struct arena_lock *lock);
void lock_lengthen(struct arena_lock *lock);
void lock_shorten(struct arena_lock *lock);
void lock_yield(struct arena_lock *lock);

static inline void lock_briefly(struct arena_lock *lock)
{
	if (!env_shared(lock->shared))
		return;
	spin_lock(&lock->spin);
	if (unlikely(lock->held_at_length))
		lock_wait(lock);
}

static inline void unlock_briefly(struct arena_lock *lock)
{
	if (!env_shared(lock->shared))
		return;
	if (unlikely(lock->held_at_length))
		lock_shorten(lock);
	lock->steps = 0;
	spin_unlock(&lock->spin);
}

static inline void lock_at_length(struct arena_lock *lock)
{
	might_sleep();
	if (!env_shared(lock->shared))
		return;
	mutex_lock(&lock->mutex);
	lock_briefly(lock);
	lock_lengthen(lock);
}

static inline void unlock_at_length(struct arena_lock *lock)
{
	if (!env_shared(lock->shared))
		return;
	unlock_briefly(lock);
	mutex_unlock(&lock->mutex);
}

/* States that the caller holds the lock in either way. A debug kernel checks it. */
static inline void lock_assert_held(struct arena_lock *lock)
{
	if (lock->held_at_length)
		lockdep_assert_held(&lock->waiters);
	else
		lockdep_assert_held(&lock->spin);
}

/* The holder, of either kind, is about to take so many steps. It may sleep, and change CPU. */
static inline void lock_work(struct arena_lock *lock, u64 steps)
{
	lock->steps += steps;
	if (unlikely(lock->steps >= LOCK_STEPS))
		lock_yield(lock);
}

#endif
