// SPDX-License-Identifier: GPL-2.0
/* The core's environment in a process: memory, the clock, thread storage and background threads. */
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

#include "lib/home.h"

/* Smaller areas come from malloc, where sanitizers can see their edges. */
#define MAP_FROM (256 << 10)

void *map_zeroes(u64 bytes)
{
	void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	return memory == MAP_FAILED ? NULL : memory;
}

void *env_alloc(u64 bytes)
{
	return bytes < MAP_FROM ? calloc(1, max_t(u64, bytes, 1)) : map_zeroes(bytes);
}

void env_free(void *memory, u64 bytes)
{
	if (bytes < MAP_FROM)
		free(memory);
	else if (memory)
		munmap(memory, bytes);
}

u64 ktime_get_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

/* ---- Storage for each thread ---- */

/* A thread that exits leaves its copy, and the counts in it, to the next thread that comes. */
struct env_local_copy {
	struct env_local_copy *next;
	const void *thread; /* its user's &this_thread; NULL if it is vacant */
	_Alignas(16) u8 storage[];
};

static __thread char this_thread;

/*
 * A thread may exit just as an arena closes, so it cannot keep pointers to its copies: it looks
 * for them in the arenas that are still open. Lock order: shared_lock, then an arena's.
 */
static pthread_mutex_t shared_lock = PTHREAD_MUTEX_INITIALIZER; /* guards the next three */
static LIST_HEAD(shared_locals);
static pthread_key_t exit_key;
static bool has_exit_key;

/* The list grows only at its head, so it can be walked without the arena's lock. */
#define for_each_copy(copy, local)                                                              \
	for (struct env_local_copy *copy = __atomic_load_n(&(local)->copies, __ATOMIC_ACQUIRE); \
	     copy; copy = copy->next)

static const void *user_of(const struct env_local_copy *copy)
{
	return __atomic_load_n(&copy->thread, __ATOMIC_ACQUIRE);
}

static u64 copy_bytes(const struct env_local *local)
{
	return sizeof(struct env_local_copy) + local->bytes;
}

static struct env_local_copy *vacant_copy(struct env_local *local)
{
	struct env_local_copy *made;

	for_each_copy(copy, local) {
		if (!user_of(copy))
			return copy;
	}
	made = env_alloc(copy_bytes(local));
	if (made) {
		made->next = local->copies;
		__atomic_store_n(&local->copies, made, __ATOMIC_RELEASE);
	}
	return made;
}

static void vacate_copies(void *thread)
{
	struct env_local *local;

	pthread_mutex_lock(&shared_lock);
	list_for_each_entry(local, &shared_locals, link) {
		for_each_copy(copy, local) {
			if (user_of(copy) != thread)
				continue;
			pthread_setspecific(local->key, NULL);
			local->flush(copy->storage, local->arg);
			__atomic_store_n(&copy->thread, NULL, __ATOMIC_RELEASE);
		}
	}
	pthread_mutex_unlock(&shared_lock);
}

/* After dlclose(), a thread that exits must not call into this library. */
__attribute__((destructor)) static void delete_exit_key(void)
{
	if (has_exit_key)
		pthread_key_delete(exit_key);
}

int env_local_create(struct env_local *local, u64 bytes, bool shared)
{
	bool made;

	local->bytes = bytes;
	if (!shared) {
		local->only = vacant_copy(local) ? local->copies->storage : NULL;
		return local->only ? 0 : -ENOMEM;
	}
	pthread_mutex_lock(&shared_lock);
	if (!has_exit_key)
		has_exit_key = !pthread_key_create(&exit_key, vacate_copies);
	made = has_exit_key && !pthread_key_create(&local->key, NULL);
	if (made)
		list_add_tail(&local->link, &shared_locals);
	pthread_mutex_unlock(&shared_lock);
	return made ? 0 : -ENOMEM;
}

/* Also waits for a thread that is flushing its copy as it exits. */
static void stop_sharing(struct env_local *local)
{
	pthread_mutex_lock(&shared_lock);
	list_del(&local->link);
	pthread_key_delete(local->key);
	pthread_mutex_unlock(&shared_lock);
}

void env_local_destroy(struct env_local *local)
{
	if (local->link.next)
		stop_sharing(local);
	while (local->copies) {
		struct env_local_copy *copy = local->copies;

		local->copies = copy->next;
		env_free(copy, copy_bytes(local));
	}
}

void *env_local_own(struct env_local *local)
{
	struct env_local_copy *copy;
	void *storage;

	if (env_local_enter(local, &storage))
		return storage;
	copy = vacant_copy(local);
	if (!copy || pthread_setspecific(exit_key, &this_thread) ||
	    pthread_setspecific(local->key, copy->storage))
		return NULL;
	WRITE_ONCE(copy->thread, &this_thread);
	return copy->storage;
}

bool env_local_stop(struct env_local *local)
{
	for_each_copy(copy, local) {
		const void *thread = user_of(copy);

		if (thread && thread != &this_thread)
			return false;
	}
	return true;
}

void *env_local_next(struct env_local *local, unsigned long *cursor)
{
	struct env_local_copy *copy = local->copies;

	for (unsigned long skip = (*cursor)++; copy && skip; skip--)
		copy = copy->next;
	return copy ? copy->storage : NULL;
}

/* ---- Background threads ---- */

static void *worker_main(void *arg)
{
	struct env_worker *worker = arg;
	bool busy = false;

	pthread_mutex_lock(&worker->mutex);
	while (!worker->stopping) {
		if (!busy && !worker->woken) {
			pthread_cond_wait(&worker->changed, &worker->mutex);
			continue;
		}
		worker->woken = false;
		pthread_mutex_unlock(&worker->mutex);
		busy = worker->step(worker->arg);
		/* Mutexes are unfair: coming straight back would starve the program. */
		nanosleep(&(struct timespec){ .tv_nsec = 20000 }, NULL);
		pthread_mutex_lock(&worker->mutex);
	}
	pthread_mutex_unlock(&worker->mutex);
	return NULL;
}

int env_worker_start(struct env_worker *worker, bool (*step)(void *arg), void *arg)
{
	int error;

	worker->step = step;
	worker->arg = arg;
	pthread_mutex_init(&worker->mutex, NULL);
	pthread_cond_init(&worker->changed, NULL);
	error = pthread_create(&worker->thread, NULL, worker_main, worker);
	worker->started = !error;
	return -error;
}

static void tell_worker(struct env_worker *worker, bool *flag)
{
	pthread_mutex_lock(&worker->mutex);
	*flag = true;
	pthread_cond_signal(&worker->changed);
	pthread_mutex_unlock(&worker->mutex);
}

void env_worker_wake(struct env_worker *worker)
{
	tell_worker(worker, &worker->woken);
}

void env_worker_stop(struct env_worker *worker)
{
	if (!worker->started)
		return;
	tell_worker(worker, &worker->stopping);
	pthread_join(worker->thread, NULL);
	pthread_cond_destroy(&worker->changed);
	pthread_mutex_destroy(&worker->mutex);
}
