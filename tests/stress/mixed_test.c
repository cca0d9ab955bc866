// SPDX-License-Identifier: GPL-2.0
/* Many threads in every kind of arena at once, amid dumps, mappings, eBPF, hotplug and kills. */
#include "stress.h"

#define MILLION 1000000

static struct target targets[MAX_SPECS];
static u32 target_count;
static struct session sessions[WORKERS][MAX_SPECS];
static u64 overlaps;
u64 requests_made;

static bool is_collected(const struct target *target)
{
	return target->file.arena.flags & ALLOCLAB_COLLECTED;
}

static void churn(struct session *session, bool last)
{
	u32 count = (is_collected(session->target) ? churn_objects : churn_blocks)(session, last);
	u64 made = __atomic_add_fetch(&requests_made, count, __ATOMIC_RELAXED);

	if (made % MILLION < count)
		printf("# %llu million\n", made / MILLION);
}

/*
 * Two emulated CPUs that queue for a spinlock may share a real one, and then each turn costs a time
 * slice. So a worker only now and then joins an arena where another's batch is under way.
 */
static void take_turn(struct session *session)
{
	struct target *target = session->target;
	bool occupied = __atomic_fetch_add(&target->users, 1, __ATOMIC_RELAXED);

	if (!occupied || !random_below(&session->seed, 16)) {
		__atomic_fetch_add(&overlaps, occupied, __ATOMIC_RELAXED);
		churn(session, false);
	}
	__atomic_fetch_sub(&target->users, 1, __ATOMIC_RELAXED);
}

static void *work(void *argument)
{
	u64 goal = sized(30000, 10 * MILLION);
	struct session *own = argument;

	while (READ_ONCE(requests_made) < goal)
		take_turn(&own[random_below(&own->seed, target_count)]);
	return NULL;
}

/* The arenas are small enough that collectors run, and that some requests fail. */
static void add_target(const char *spec)
{
	struct target *target = &targets[target_count];
	u64 size = strcmp(spec, "bump") ? 256 * KiB : sized(1, 4) * MiB;

	target->file = create(spec, size,
			      target_count % 2 && !strstr(spec, "percpu") ? ALLOCLAB_LEDGER : 0);
	target->memory =
		map_arena(&target->file, is_collected(target) ? PROT_READ : PROT_READ | PROT_WRITE);
	target->taken = xcalloc(size / 8, 1);
	for (u32 i = 0; i < WORKERS; i++)
		sessions[i][target_count] =
			(struct session){ target, i,
					  random_stir(first_seed() + i, spec, strlen(spec)) };
	target_count++;
}

static void empty_and_check(struct target *target)
{
	struct alloclab_stats stats;

	for (u32 i = 0; i < WORKERS; i++)
		churn(&sessions[i][target - targets], true);
	if (is_collected(target))
		run_one(target->file.fd, (struct alloclab_request){ ALLOCLAB_COLLECT });
	stats = stats_of(target->file.fd);
	if (stats.allocs != target->allocs || stats.live_blocks || stats.live_objects ||
	    stats.rejected || !is_sound(target->file.fd))
		fail_msg("%s: %llu allocs of %llu, %llu left live, %llu rejected",
			 target->file.arena.spec, stats.allocs, target->allocs,
			 stats.live_blocks + stats.live_objects, stats.rejected);
	munmap(target->memory, target->file.arena.size);
	free(target->taken);
}

TEST(no_block_overlaps_or_is_lost_whatever_else_goes_on)
{
	pthread_t workers[WORKERS];

	reload("arena=buddy:1M:buddy arena=slab:1M:slab:percpu=on");
	while (stress_spec(target_count))
		add_target(stress_spec(target_count));
	start_disturbing(targets, target_count);
	for (u32 i = 0; i < WORKERS; i++)
		require(!pthread_create(&workers[i], NULL, work, sessions[i]));
	for (u32 i = 0; i < WORKERS; i++)
		pthread_join(workers[i], NULL);
	stop_disturbing();
	printf("# %llu requests in %u arenas; %llu batches ran beside another in one arena\n",
	       requests_made, target_count, overlaps);

	for (u32 i = 0; i < target_count; i++)
		empty_and_check(&targets[i]);
	assert_int_equal(read_number(DEBUGFS "buddy/stats", "live_blocks"), 0);
	assert_int_equal(read_number(DEBUGFS "slab/stats", "live_blocks"), 0);
	assert_string_equal(read_file(DEBUGFS "slab/check"), "ok\n");
}
