// SPDX-License-Identifier: GPL-2.0
/* Going from one way of holding an arena's lock to the other. lock.h explains them. */
#include "core/lock.h"

void lock_init(struct arena_lock *lock, bool shared)
{
	*lock = (struct arena_lock){ .shared = shared };
	spin_lock_init(&lock->spin);
	env_wait_init(&lock->waiters);
	mutex_init(&lock->mutex);
}

/* Lets the spinlock go while it sleeps. */
void lock_wait(struct arena_lock *lock)
{
	lockdep_assert_held(&lock->spin);
	while (lock->held_at_length)
		env_wait(&lock->waiters, &lock->spin);
}

/* Turns a brief hold into one at length. */
void lock_lengthen(struct arena_lock *lock)
{
	lockdep_assert_held(&lock->spin);
	lock->held_at_length = true;
	spin_unlock(&lock->spin);
	env_wait_acquire(&lock->waiters);
}

/* Turns a hold at length into a brief one. */
void lock_shorten(struct arena_lock *lock)
{
	lockdep_assert_held(&lock->waiters);
	spin_lock(&lock->spin);
	lock->held_at_length = false;
	env_wait_release(&lock->waiters);
}

void lock_yield(struct arena_lock *lock)
{
	if (env_shared(lock->shared) && !lock->held_at_length)
		lock_lengthen(lock);
	lock->steps %= LOCK_STEPS;
	lock->yields++;
	cond_resched();
}
