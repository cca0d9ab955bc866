// SPDX-License-Identifier: GPL-2.0
/* What only real CPUs can show of percpu=on: draining other CPUs' caches, hotplug, and races. */
#include "guest.h"

#define RACED_BLOCKS 2000

static int arena_with_a_cache_on_cpu_1(const char *spec)
{
	int fd = create(spec, MiB, 0).fd;

	run_on(1);
	run_one(fd, FREE(run_one(fd, ALLOC(64)).offset));
	run_on(0);
	assert_true(stats_of(fd).cached_bytes > 0);
	return fd;
}

TEST(every_cache_is_drained_before_a_request_fails)
{
	int buddy = arena_with_a_cache_on_cpu_1("buddy:percpu=on");
	int slab = arena_with_a_cache_on_cpu_1("slab:percpu=on");

	assert_int_equal(run_one(buddy, ALLOC(MiB)).status, ALLOCLAB_OK);
	assert_int_equal(run_one(slab, ALLOC(MiB)).status, ALLOCLAB_OK);
	assert_int_equal(stats_of(slab).failed, 0);
}

TEST(a_cache_is_drained_when_its_cpu_goes_offline)
{
	int fd = arena_with_a_cache_on_cpu_1("slab:percpu=on");
	struct alloclab_stats offline;

	assert_ok(set_online(1, false));
	offline = stats_of(fd);
	assert_ok(set_online(1, true));
	assert_int_equal(offline.cached_bytes, 0);
	assert_int_equal(offline.frees, 1);
	assert_true(is_sound(fd));
}

struct racer {
	int fd;
	int cpu;
	pthread_barrier_t *start;
	const struct alloclab_request *frees;
	struct alloclab_result results[RACED_BLOCKS];
};

static void *race(void *argument)
{
	struct racer *racer = argument;

	run_on(racer->cpu);
	for (u32 i = 0; i < RACED_BLOCKS; i += 200) {
		pthread_barrier_wait(racer->start);
		require(run_batch(racer->fd, racer->frees + i, racer->results + i, 200) == 200);
	}
	return NULL;
}

static void race_to_free(const char *spec)
{
	static struct alloclab_request requests[RACED_BLOCKS];
	int fd = create(spec, MiB, 0).fd;
	pthread_barrier_t start;
	struct racer one = { fd, 0, &start, requests }, other = { fd, 1, &start, requests };
	pthread_t thread;

	for (u32 i = 0; i < RACED_BLOCKS; i++)
		requests[i] = ALLOC(32);
	run_batch(fd, requests, one.results, RACED_BLOCKS);
	for (u32 i = 0; i < RACED_BLOCKS; i++)
		requests[i] = FREE(one.results[i].offset);

	pthread_barrier_init(&start, NULL, 2);
	pthread_create(&thread, NULL, race, &other);
	race(&one);
	pthread_join(thread, NULL);
	for (u32 i = 0; i < RACED_BLOCKS; i++)
		assert_int_equal(!one.results[i].status + !other.results[i].status, 1);
	assert_int_equal(stats_of(fd).frees, RACED_BLOCKS);
	assert_true(is_sound(fd));
}

TEST(of_two_racing_frees_just_one_succeeds)
{
	race_to_free("slab");
	race_to_free("slab:percpu=on");
	race_to_free("buddy:percpu=on");
}

/*
 * Above, the first to lose falls behind for the rest of its batch. Here one CPU allocates and frees
 * one block over and over, so that whenever the other frees it too, the two nearly meet.
 */
#define OWNER_PAIRS 500

struct contender {
	int fd;
	u64 block; /* atomic, as are the next two */
	u32 freed;
	bool stop;
};

static void *free_the_owners_block(void *argument)
{
	struct contender *contender = argument;

	run_on(1);
	while (!READ_ONCE(contender->stop))
		if (run_one(contender->fd, FREE(READ_ONCE(contender->block))).size)
			WRITE_ONCE(contender->freed, contender->freed + 1);
	return NULL;
}

TEST(a_block_that_two_cpus_keep_freeing_is_freed_once)
{
	static struct alloclab_request requests[2 * OWNER_PAIRS];
	static struct alloclab_result results[2 * OWNER_PAIRS];
	struct contender contender = { create("slab:percpu=on", MiB, 0).fd, ALLOCLAB_NONE };
	u32 batches = 0, freed = 0;
	pthread_t thread;

	for (u32 i = 0; i < 2 * OWNER_PAIRS; i++)
		requests[i] = i % 2 ? FREE_EARLIER(i - 1) : ALLOC(32);
	run_on(0);
	pthread_create(&thread, NULL, free_the_owners_block, &contender);
	for (; batches < 1000 && READ_ONCE(contender.freed) < 200; batches++) {
		require(run_batch(contender.fd, requests, results, 2 * OWNER_PAIRS) ==
			2 * OWNER_PAIRS);
		WRITE_ONCE(contender.block, results[2 * OWNER_PAIRS - 2].offset);
		for (u32 i = 1; i < 2 * OWNER_PAIRS; i += 2)
			freed += !results[i].status;
	}
	WRITE_ONCE(contender.stop, true);
	pthread_join(thread, NULL);
	assert_int_equal(freed + contender.freed, batches * OWNER_PAIRS);
	assert_true(is_sound(contender.fd));
}
