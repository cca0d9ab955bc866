// SPDX-License-Identifier: GPL-2.0
/* A shared host arena with per-thread caches, under threads that race and exit. */
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "lib/alloclab.h"

#define THREADS 4
#define BLOCKS	20000
#define ARENA	(4 << 20)

struct race {
	struct alloclab *lab;
	void *blocks[BLOCKS];
	unsigned int freed;
};

static struct alloclab *open_shared(void)
{
	struct alloclab_options options = { .spec = "slab:percpu=on",
					    .size = ARENA,
					    .shared = true };
	char why[ALLOCLAB_MESSAGE_MAX];
	struct alloclab *lab;

	assert_int_equal(alloclab_open(&options, &lab, why), 0);
	return lab;
}

static void run_threads(void *(*body)(void *), void *arg)
{
	pthread_t threads[THREADS];

	for (int i = 0; i < THREADS; i++)
		assert_int_equal(pthread_create(&threads[i], NULL, body, arg), 0);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
}

static void *free_every_block(void *arg)
{
	struct race *race = arg;
	unsigned int freed = 0;

	for (int i = 0; i < BLOCKS; i++)
		freed += alloclab_free(race->lab, race->blocks[i]) == ALLOCLAB_OK;
	__atomic_add_fetch(&race->freed, freed, __ATOMIC_RELAXED);
	return NULL;
}

static void of_racing_frees_just_one_succeeds(void **state)
{
	static struct race race;
	char why[ALLOCLAB_MESSAGE_MAX];
	struct alloclab_stats stats;

	race.lab = open_shared();
	for (int i = 0; i < BLOCKS; i++) {
		race.blocks[i] = alloclab_alloc(race.lab, 48);
		assert_non_null(race.blocks[i]);
	}
	run_threads(free_every_block, &race);
	alloclab_stats(race.lab, &stats);
	assert_int_equal(race.freed, BLOCKS);
	assert_int_equal(stats.frees, BLOCKS);
	assert_int_equal(stats.rejected, (THREADS - 1) * BLOCKS);
	assert_int_equal(alloclab_check(race.lab, why), 0);
	alloclab_close(race.lab);
}

static void *churn(void *lab)
{
	for (size_t size = 1; size <= 5000; size++)
		alloclab_free(lab, alloclab_alloc(lab, size));
	return NULL;
}

static void a_thread_that_exits_leaves_nothing_cached(void **state)
{
	struct alloclab *lab = open_shared();
	struct alloclab_stats stats;

	run_threads(churn, lab);
	run_threads(churn, lab);
	alloclab_stats(lab, &stats);
	assert_int_equal(stats.allocs, 2 * THREADS * 5000);
	assert_int_equal(stats.cached_bytes, 0);
	assert_non_null(alloclab_alloc(lab, ARENA));
	alloclab_close(lab);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(of_racing_frees_just_one_succeeds),
		cmocka_unit_test(a_thread_that_exits_leaves_nothing_cached),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
