// SPDX-License-Identifier: GPL-2.0
/* What only a real scheduler can show of long requests: other tasks run, but none gets in. */
#include "guest.h"

#define CACHED_BLOCKS 20000

/* From here on the caller runs ahead of any ordinary task on its CPU. */
static void take_priority(void)
{
	require(!pthread_setschedparam(pthread_self(), SCHED_FIFO, &(struct sched_param){ 1 }));
}

/* Only a task that runs in the middle of the write can find its start done and its end not. */
static void *catch_half_written(void *argument)
{
	volatile u8 *block = argument;

	take_priority();
	while (block[0] == block[16 * MiB - 1])
		usleep(200);
	return NULL;
}

TEST(other_tasks_run_during_a_huge_write)
{
	struct client_file file = create("segfit", 16 * MiB, 0);
	struct alloclab_request write = { ALLOCLAB_WRITE, .size = 16 * MiB };
	u8 *memory = map_arena(&file, PROT_READ);
	pthread_t watcher;

	run_on(0);
	write.block = run_one(file.fd, ALLOC(16 * MiB)).offset;
	pthread_create(&watcher, NULL, catch_half_written, memory);
	while (pthread_tryjoin_np(watcher, NULL)) {
		write.fill++;
		require(write.fill); /* or the watcher has missed 255 writes */
		assert_int_equal(run_one(file.fd, write).status, ALLOCLAB_OK);
	}
	munmap(memory, 16 * MiB);
}

struct contender {
	int fd;
	u64 blocks;
	bool stop;
};

static void *allocate_now_and_then(void *argument)
{
	struct contender *contender = argument;

	take_priority();
	for (; !READ_ONCE(contender->stop) && contender->blocks < CACHED_BLOCKS;
	     contender->blocks++) {
		struct alloclab_result result;

		require(run_batch(contender->fd, &ALLOC(16), &result, 1) == 1 && !result.status);
		usleep(1000);
	}
	return NULL;
}

TEST(a_long_drain_keeps_the_fast_path_out_of_its_cache)
{
	static struct alloclab_request frees[CACHED_BLOCKS], allocs[CACHED_BLOCKS];
	static struct alloclab_result results[CACHED_BLOCKS];
	int fd = create("buddy:percpu=on,cache=1M", MiB, 0).fd;
	struct contender contender = { fd };
	pthread_t thread;

	for (u32 i = 0; i < CACHED_BLOCKS; i++)
		allocs[i] = ALLOC(16);
	run_on(0);
	run_one(fd, ALLOC(16));
	pthread_create(&thread, NULL, allocate_now_and_then, &contender);
	for (u32 round = 0; round < 4; round++) {
		run_batch(fd, allocs, results, CACHED_BLOCKS);
		/* Out of order, so that they go back one by one. */
		for (u32 i = 0; i < CACHED_BLOCKS; i++)
			frees[i] = FREE(results[i * 7 % CACHED_BLOCKS].offset);
		run_batch(fd, frees, results, CACHED_BLOCKS);
		assert_int_equal(run_one(fd, ALLOC(MiB)).status, ALLOCLAB_NO_MEMORY);
	}
	WRITE_ONCE(contender.stop, true);
	pthread_join(thread, NULL);
	assert_int_equal(stats_of(fd).frees, 4 * CACHED_BLOCKS);
	assert_int_equal(stats_of(fd).live_blocks, 1 + contender.blocks);
	assert_true(is_sound(fd));
}
