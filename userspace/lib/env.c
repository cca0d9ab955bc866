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
	return bytes < MAP_FROM ? calloc(1, larger(bytes, 1)) : map_zeroes(bytes);
}

void env_free(void *memory, u64 bytes)
{
	if (bytes < MAP_FROM)
		free(memory);
	else if (memory)
		munmap(memory, bytes);
}

u64 env_now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

/* ---- Storage for each thread ---- */

/* A thread that exits leaves its copy, and the counts in it, to the next thread that comes. */
struct env_local_copy {
	struct env_local *local;
	struct env_local_copy *next;
	bool vacant;
	_Alignas(16) u8 storage[];
};

static u64 copy_bytes(const struct env_local *local)
{
	return sizeof(struct env_local_copy) + local->bytes;
}

static void *occupy_copy(struct env_local *local)
{
	struct env_local_copy *copy = local->copies;

	while (copy && !__atomic_exchange_n(&copy->vacant, false, __ATOMIC_ACQUIRE))
		copy = copy->next;
	if (copy)
		return copy->storage;
	copy = env_alloc(copy_bytes(local));
	if (!copy)
		return NULL;
	copy->local = local;
	copy->next = local->copies;
	local->copies = copy;
	return copy->storage;
}

static void vacate_copy(void *storage)
{
	struct env_local_copy *copy = container_of(storage, struct env_local_copy, storage);

	copy->local->flush(storage, copy->local->arg);
	__atomic_store_n(&copy->vacant, true, __ATOMIC_RELEASE);
}

int env_local_create(struct env_local *local, u64 bytes, bool shared)
{
	local->bytes = bytes;
	if (shared)
		local->keyed = !pthread_key_create(&local->key, vacate_copy);
	else
		local->only = occupy_copy(local);
	return local->keyed || local->only ? 0 : -ENOMEM;
}

void env_local_destroy(struct env_local *local)
{
	if (local->keyed)
		pthread_key_delete(local->key);
	while (local->copies) {
		struct env_local_copy *copy = local->copies;

		local->copies = copy->next;
		env_free(copy, copy_bytes(local));
	}
}

void *env_local_own(struct env_local *local)
{
	void *storage;

	if (!env_local_enter(local, &storage)) {
		storage = occupy_copy(local);
		if (!storage || pthread_setspecific(local->key, storage))
			return NULL;
	}
	return storage;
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
