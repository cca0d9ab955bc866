// SPDX-License-Identifier: GPL-2.0
/* Shared host arenas, under threads that race and exit. races.bats runs this under TSan too. */
#include <pthread.h>

#include "../common/test.h"
#include "core/layer/percpu.h"
#include "lib/alloclab_gc.h"
#include "lib/home.h"

#define THREADS 4
#define BLOCKS	20000
#define ARENA	(4 << 20)

#define open_shared(name, bytes) open_arena(.spec = name, .size = bytes, .shared = true)

/* Threads that all do one job. They and the test's own thread start together. */
struct group {
	struct alloclab *lab;
	void (*job)(struct group *group);
	pthread_t threads[THREADS];
	pthread_barrier_t barrier;
	void **blocks;
	u32 next; /* this and the rest are atomic */
	u32 tried;
	u32 freed;
	bool stop;
};

static void assert_check_says(struct alloclab *lab, const char *expected)
{
	alloclab_check(lab, why);
	assert_string_equal(why, expected);
}

static void *run_job(void *arg)
{
	struct group *group = arg;

	pthread_barrier_wait(&group->barrier);
	group->job(group);
	return NULL;
}

static void start(struct group *group, void (*job)(struct group *group))
{
	group->job = job;
	pthread_barrier_init(&group->barrier, NULL, THREADS + 1);
	for (int i = 0; i < THREADS; i++)
		assert_ok(pthread_create(&group->threads[i], NULL, run_job, group));
	pthread_barrier_wait(&group->barrier);
}

static void join(struct group *group)
{
	for (int i = 0; i < THREADS; i++)
		pthread_join(group->threads[i], NULL);
	pthread_barrier_destroy(&group->barrier);
}

/* ---- Racing frees ---- */

/* A refusal is slow, so each at its own pace would fall behind the first. They share one cursor. */
static void free_every_block(struct group *group)
{
	for (u32 index; (index = READ_ONCE(group->next)) < BLOCKS;) {
		bool freed = alloclab_free(group->lab, group->blocks[index]) == ALLOCLAB_OK;

		__atomic_add_fetch(&group->freed, freed, __ATOMIC_RELAXED);
		__atomic_add_fetch(&group->tried, 1, __ATOMIC_RELAXED);
		__sync_bool_compare_and_swap(&group->next, index, index + 1);
	}
}

TEST(of_racing_frees_just_one_succeeds)
{
	static void *blocks[BLOCKS];
	struct group group = { open_shared("slab:percpu=on", ARENA), .blocks = blocks };
	struct alloclab_stats stats;

	/* On a busy machine two threads seldom run at once, so go on until many have lost. */
	for (u32 rounds = 1; rounds <= 40 && group.tried - group.freed < 10000; rounds++) {
		for (int i = 0; i < BLOCKS; i++) {
			blocks[i] = alloclab_alloc(group.lab, 48);
			assert_non_null(blocks[i]);
		}
		group.next = 0;
		start(&group, free_every_block);
		join(&group);
		assert_int_equal(group.freed, rounds * BLOCKS);
	}
	alloclab_stats(group.lab, &stats);
	assert_int_equal(stats.frees, group.freed);
	assert_int_equal(stats.rejected, group.tried - group.freed);
	assert_check_says(group.lab, "");
	alloclab_close(group.lab);
}

/* ---- Exits ---- */

static void use_every_size(struct group *group)
{
	for (size_t size = 1; size <= 5000; size++)
		alloclab_free(group->lab, alloclab_alloc(group->lab, size));
}

TEST(a_thread_that_exits_leaves_nothing_cached)
{
	struct group group = { open_shared("slab:percpu=on", ARENA) };
	struct alloclab_stats stats;

	for (int round = 0; round < 2; round++) {
		start(&group, use_every_size);
		join(&group);
	}
	alloclab_stats(group.lab, &stats);
	assert_int_equal(stats.allocs, 2 * THREADS * 5000);
	assert_int_equal(stats.cached_bytes, 0);
	assert_non_null(alloclab_alloc(group.lab, ARENA));
	alloclab_close(group.lab);
}

static void fill_a_cache(struct group *group)
{
	alloclab_free(group->lab, alloclab_alloc(group->lab, 16));
	pthread_barrier_wait(&group->barrier);
}

/* A sanitizer sees it if a thread flushes its cache into an arena that has gone. */
TEST(an_arena_may_close_while_its_threads_exit)
{
	for (int round = 0; round < 100; round++) {
		struct group group = { open_shared("slab:percpu=on", 128 << 10) };
		struct alloclab_stats stats;

		start(&group, fill_a_cache);
		pthread_barrier_wait(&group.barrier);
		alloclab_stats(group.lab, &stats);
		alloclab_close(group.lab);
		join(&group);
		assert_int_equal(stats.frees, THREADS);
	}
}

/* ---- Looking at an arena that is in use ---- */

static void churn_until_stopped(struct group *group)
{
	void *held[16] = { NULL };
	u64 seed = (uintptr_t)held;

	while (!READ_ONCE(group->stop)) {
		void **block = &held[random_below(&seed, ARRAY_SIZE(held))];
		size_t size = random_below(&seed, 300);

		if (size % 2) {
			*block = alloclab_realloc(group->lab, *block, size) ?: *block;
		} else {
			alloclab_free(group->lab, *block);
			*block = NULL;
		}
		__atomic_add_fetch(&group->tried, 1, __ATOMIC_RELAXED);
	}
}

static int ignore(const union alloclab_record *record, void *arg)
{
	return 0;
}

TEST(running_threads_raise_no_false_alarm)
{
	struct group group = { open_shared("slab:percpu=on", 128 << 10) };
	struct alloclab_stats stats;

	*why = '\0';
	start(&group, churn_until_stopped);
	for (int checks = 0; !*why && (checks < 20 || READ_ONCE(group.tried) < 100000); checks++) {
		alloclab_check(group.lab, why);
		alloclab_stats(group.lab, &stats);
		for (int kind = 0; kind < ALLOCLAB_WALK_END; kind++)
			alloclab_each(group.lab, kind, ignore, NULL);
	}
	WRITE_ONCE(group.stop, true);
	join(&group);
	assert_string_equal(why, "");
	assert_check_says(group.lab, "");
	alloclab_close(group.lab);
}

/* The KUnit cases have one thread, and so only one cache to damage. */
TEST(a_block_in_two_threads_bins_is_found)
{
	struct group group = { open_shared("slab:percpu=on", ARENA) };
	struct env_local *caches = &group.lab->arena.fast->local;
	struct percpu_cache *own, *vacant;

	alloclab_free(group.lab, alloclab_alloc(group.lab, 16));
	start(&group, use_every_size);
	join(&group);
	own = env_local_own(caches);
	vacant = env_local_next(caches, &(unsigned long){ 0 });
	*vacant = *own;
	assert_check_says(group.lab, "percpu: a block is in two bins");
	alloclab_close(group.lab);
}

/* ---- A collector's own thread ---- */

TEST(a_background_collector_keeps_what_is_reachable)
{
	struct alloclab *lab = open_shared("incremental:background=on,budget=16", 16 << 10);
	struct gc_mutator *gc = alloclab_mutator(lab);

	for (u64 i = 0; i < 20000; i++) {
		__u64 value = 0;

		if (i >= 100) {
			assert_ok(alloclab_load(gc, i % 100, 0, &value));
			assert_int_equal(value, i - 100);
		}
		assert_ok(alloclab_new(gc, i % 100, 1, 8));
		assert_ok(alloclab_store(gc, i % 100, 0, i));
		if (i % 500 == 0)
			assert_check_says(lab, "");
	}
	alloclab_close(lab);
}
