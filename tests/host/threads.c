// SPDX-License-Identifier: GPL-2.0
/* Shared host arenas, under threads that race and exit. races.bats runs this under TSan too. */
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "core/layer/percpu.h"
#include "base/random.h"
#include "lib/alloclab_gc.h"
#include "lib/home.h"

#define THREADS 4
#define BLOCKS	20000
#define ARENA	(4 << 20)

/* Threads that all do one job. They and the test's own thread start together. */
struct team {
	struct alloclab *lab;
	void (*job)(struct team *team);
	pthread_t threads[THREADS];
	pthread_barrier_t barrier;
	void **blocks;
	u32 next; /* this and the rest are atomic */
	u32 tried;
	u32 freed;
	bool stop;
};

static struct alloclab *open_shared(const char *spec, u64 size)
{
	struct alloclab_options options = { .spec = spec, .size = size, .shared = true };
	char why[ALLOCLAB_MESSAGE_MAX];
	struct alloclab *lab;

	assert_int_equal(alloclab_open(&options, &lab, why), 0);
	return lab;
}

static void assert_check_says(struct alloclab *lab, const char *expected)
{
	char why[ALLOCLAB_MESSAGE_MAX];

	alloclab_check(lab, why);
	assert_string_equal(why, expected);
}

static void *member(void *arg)
{
	struct team *team = arg;

	pthread_barrier_wait(&team->barrier);
	team->job(team);
	return NULL;
}

static void start(struct team *team, void (*job)(struct team *team))
{
	team->job = job;
	pthread_barrier_init(&team->barrier, NULL, THREADS + 1);
	for (int i = 0; i < THREADS; i++)
		assert_int_equal(pthread_create(&team->threads[i], NULL, member, team), 0);
	pthread_barrier_wait(&team->barrier);
}

static void join(struct team *team)
{
	for (int i = 0; i < THREADS; i++)
		pthread_join(team->threads[i], NULL);
	pthread_barrier_destroy(&team->barrier);
}

/* ---- Racing frees ---- */

/* A refusal is slow, so each at its own pace would fall behind the first. They share one cursor. */
static void free_every_block(struct team *team)
{
	for (u32 index; (index = READ_ONCE(team->next)) < BLOCKS;) {
		bool freed = alloclab_free(team->lab, team->blocks[index]) == ALLOCLAB_OK;

		__atomic_add_fetch(&team->freed, freed, __ATOMIC_RELAXED);
		__atomic_add_fetch(&team->tried, 1, __ATOMIC_RELAXED);
		__sync_bool_compare_and_swap(&team->next, index, index + 1);
	}
}

static void of_racing_frees_just_one_succeeds(void **state)
{
	static void *blocks[BLOCKS];
	struct team team = { open_shared("slab:percpu=on", ARENA), .blocks = blocks };
	struct alloclab_stats stats;

	/* On a busy machine two threads seldom run at once, so go on until many have lost. */
	for (u32 rounds = 1; rounds <= 40 && team.tried - team.freed < 10000; rounds++) {
		for (int i = 0; i < BLOCKS; i++) {
			blocks[i] = alloclab_alloc(team.lab, 48);
			assert_non_null(blocks[i]);
		}
		team.next = 0;
		start(&team, free_every_block);
		join(&team);
		assert_int_equal(team.freed, rounds * BLOCKS);
	}
	alloclab_stats(team.lab, &stats);
	assert_int_equal(stats.frees, team.freed);
	assert_int_equal(stats.rejected, team.tried - team.freed);
	assert_check_says(team.lab, "");
	alloclab_close(team.lab);
}

/* ---- Exits ---- */

static void use_every_size(struct team *team)
{
	for (size_t size = 1; size <= 5000; size++)
		alloclab_free(team->lab, alloclab_alloc(team->lab, size));
}

static void a_thread_that_exits_leaves_nothing_cached(void **state)
{
	struct team team = { open_shared("slab:percpu=on", ARENA) };
	struct alloclab_stats stats;

	for (int round = 0; round < 2; round++) {
		start(&team, use_every_size);
		join(&team);
	}
	alloclab_stats(team.lab, &stats);
	assert_int_equal(stats.allocs, 2 * THREADS * 5000);
	assert_int_equal(stats.cached_bytes, 0);
	assert_non_null(alloclab_alloc(team.lab, ARENA));
	alloclab_close(team.lab);
}

static void fill_a_cache(struct team *team)
{
	alloclab_free(team->lab, alloclab_alloc(team->lab, 16));
	pthread_barrier_wait(&team->barrier);
}

/* A sanitizer sees it if a thread flushes its cache into an arena that has gone. */
static void an_arena_may_close_while_its_threads_exit(void **state)
{
	for (int round = 0; round < 100; round++) {
		struct team team = { open_shared("slab:percpu=on", 128 << 10) };
		struct alloclab_stats stats;

		start(&team, fill_a_cache);
		pthread_barrier_wait(&team.barrier);
		alloclab_stats(team.lab, &stats);
		alloclab_close(team.lab);
		join(&team);
		assert_int_equal(stats.frees, THREADS);
	}
}

/* ---- Looking at an arena that is in use ---- */

static void churn_until_stopped(struct team *team)
{
	void *held[16] = { NULL };
	u64 seed = (uintptr_t)held;

	while (!READ_ONCE(team->stop)) {
		void **block = &held[random_below(&seed, ARRAY_SIZE(held))];
		size_t size = random_below(&seed, 300);

		if (size % 2) {
			*block = alloclab_realloc(team->lab, *block, size) ?: *block;
		} else {
			alloclab_free(team->lab, *block);
			*block = NULL;
		}
		__atomic_add_fetch(&team->tried, 1, __ATOMIC_RELAXED);
	}
}

static int ignore(const union alloclab_record *record, void *arg)
{
	return 0;
}

static void running_threads_raise_no_false_alarm(void **state)
{
	struct team team = { open_shared("slab:percpu=on", 128 << 10) };
	char why[ALLOCLAB_MESSAGE_MAX] = "";
	struct alloclab_stats stats;

	start(&team, churn_until_stopped);
	for (int looks = 0; !*why && (looks < 20 || READ_ONCE(team.tried) < 100000); looks++) {
		alloclab_check(team.lab, why);
		alloclab_stats(team.lab, &stats);
		for (int kind = 0; kind < ALLOCLAB_WALK_END; kind++)
			alloclab_each(team.lab, kind, ignore, NULL);
	}
	WRITE_ONCE(team.stop, true);
	join(&team);
	assert_string_equal(why, "");
	assert_check_says(team.lab, "");
	alloclab_close(team.lab);
}

/* The KUnit cases have one thread, and so only one cache to damage. */
static void a_block_in_two_threads_bins_is_found(void **state)
{
	struct team team = { open_shared("slab:percpu=on", ARENA) };
	struct env_local *caches = &team.lab->arena.fast->local;
	struct percpu_cache *own, *vacant;

	alloclab_free(team.lab, alloclab_alloc(team.lab, 16));
	start(&team, use_every_size);
	join(&team);
	own = env_local_own(caches);
	vacant = env_local_next(caches, &(unsigned long){ 0 });
	*vacant = *own;
	assert_check_says(team.lab, "percpu: a block is in two bins");
	alloclab_close(team.lab);
}

/* ---- A collector's own thread ---- */

static void a_background_collector_keeps_what_is_reachable(void **state)
{
	struct alloclab *lab = open_shared("incremental:background=on,budget=16", 16 << 10);
	struct gc_mutator *gc = alloclab_mutator(lab);

	for (u64 i = 0; i < 20000; i++) {
		__u64 value = 0;

		if (i >= 100) {
			assert_int_equal(alloclab_load(gc, i % 100, 0, &value), 0);
			assert_int_equal(value, i - 100);
		}
		assert_int_equal(alloclab_new(gc, i % 100, 1, 8), 0);
		assert_int_equal(alloclab_store(gc, i % 100, 0, i), 0);
		if (i % 500 == 0)
			assert_check_says(lab, "");
	}
	alloclab_close(lab);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(of_racing_frees_just_one_succeeds),
		cmocka_unit_test(a_thread_that_exits_leaves_nothing_cached),
		cmocka_unit_test(an_arena_may_close_while_its_threads_exit),
		cmocka_unit_test(running_threads_raise_no_false_alarm),
		cmocka_unit_test(a_block_in_two_threads_bins_is_found),
		cmocka_unit_test(a_background_collector_keeps_what_is_reachable),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
