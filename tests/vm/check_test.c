// SPDX-License-Identifier: GPL-2.0
/* A check of an arena while another CPU is on its fast path. */
#include "guest.h"

#define PAIRS  500
#define CHECKS 40

struct churn {
	int fd;
	u32 batches; /* atomic, as is the next */
	bool stop;
	u64 digest; /* of the offsets */
};

/* Nearly all of it hits the cache. Each free leaves its bin in a new order. */
static void run_hits(struct churn *churn)
{
	static struct alloclab_request requests[2 * PAIRS];
	static struct alloclab_result results[2 * PAIRS];

	for (u32 i = 0; i < PAIRS; i++) {
		requests[i] = ALLOC(16 << i % 3);
		requests[PAIRS + i] = FREE_EARLIER(i * 7 % PAIRS);
	}
	require(run_batch(churn->fd, requests, results, 2 * PAIRS) == 2 * PAIRS);
	for (u32 i = 0; i < PAIRS; i++)
		churn->digest = fingerprint(churn->digest + results[i].offset);
}

static void *keep_hitting(void *argument)
{
	struct churn *churn = argument;

	run_on(1);
	while (!READ_ONCE(churn->stop)) {
		run_hits(churn);
		WRITE_ONCE(churn->batches, churn->batches + 1);
	}
	return NULL;
}

TEST(a_check_beside_a_fast_path_finds_nothing_and_changes_nothing)
{
	struct churn checked = { create("slab:percpu=on", MiB, 0).fd };
	struct churn alone = { create("slab:percpu=on", MiB, 0).fd };
	pthread_t thread;
	u32 sound = 0;

	run_on(0);
	pthread_create(&thread, NULL, keep_hitting, &checked);
	for (u32 i = 0; i < CHECKS; i++) {
		for (u32 before = READ_ONCE(checked.batches); READ_ONCE(checked.batches) == before;)
			sched_yield();
		sound += is_sound(checked.fd);
	}
	WRITE_ONCE(checked.stop, true);
	pthread_join(thread, NULL);
	assert_int_equal(sound, CHECKS);

	run_on(1);
	while (alone.batches++ < checked.batches)
		run_hits(&alone);
	assert_int_equal(checked.digest, alone.digest);
	assert_int_equal(stats_of(checked.fd).frees, PAIRS * checked.batches);
}
