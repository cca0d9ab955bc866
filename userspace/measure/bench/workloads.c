// SPDX-License-Identifier: GPL-2.0
/* The list of workloads, and the allocators that are timed on each. */
#include "measure/bench/workloads.h"
#include "util/memory.h"

#define OBJECT	       64
#define PAGE	       4096
#define MAX_ORDER      9
#define MAX_HELD       (128U << 20)
#define REMOTE_BATCH   512
#define MAX_CANDIDATES 64

/* The state of a candidate that runs a loop. */
struct job {
	const struct bench_home *home;
	const struct workload *workload;
	void *runner;
};

struct second_side {
	const struct job *job;
	u64 rounds;
	u64 ns;
	int error;
};

static void *run_second_side(void *arg)
{
	struct second_side *side = arg;

	side->error = side->job->home->run_side(side->job->runner, 1, side->rounds, &side->ns);
	return NULL;
}

/* Two sides take as long as the slower of them. */
static int run_job(void *state, u64 rounds, u64 *ns, u64 *ops)
{
	const struct job *job = state;
	struct second_side second = { job, rounds };
	bool two = loop_has_two_sides(job->workload->kind);
	pthread_t thread;
	int error = two ? -pthread_create(&thread, NULL, run_second_side, &second) : 0;

	if (error)
		return error;
	error = job->home->run_side(job->runner, 0, rounds, ns);
	if (two)
		pthread_join(thread, NULL);
	*ns = max(*ns, second.ns);
	*ops = rounds * loop_ops(job->workload->kind, job->workload->count);
	return error ?: second.error;
}

/* The jobs that take turns with one another. */
struct group {
	struct job jobs[MAX_CANDIDATES];
	struct candidate candidates[MAX_CANDIDATES];
	size_t count;
};

static int add_candidates(struct group *group, const struct bench_home *home,
			  const struct workload *workload, const char *const *names, bool peer,
			  char *why)
{
	for (; *names; names++) {
		struct job *job = &group->jobs[group->count];
		int error;

		if (group->count == MAX_CANDIDATES)
			return explain(why, -E2BIG, "bench times at most %d allocators",
				       MAX_CANDIDATES);
		*job = (struct job){ home, workload };
		error = home->setup(*names, workload, &job->runner, why);
		if (error)
			return error;
		group->candidates[group->count++] =
			(struct candidate){ workload->name, *names, peer, run_job, job };
	}
	return 0;
}

/* Workloads given together take turns with one another too. */
static int time_workloads(struct bench *bench, const struct bench_home *home,
			  const struct workload *workloads, size_t count, char *why)
{
	struct group group = { 0 };
	int error = 0;

	for (const struct workload *each = workloads; each < workloads + count && !error; each++) {
		if (!bench_wants(bench, each->name))
			continue;
		error = add_candidates(&group, home, each, bench->specs ?: home->ours(each), false,
				       why);
		error = error ?: add_candidates(&group, home, each, home->peers(each), true, why);
	}
	if (!error)
		bench_sample(bench, group.candidates, group.count, bench->samples);
	while (group.count)
		home->teardown(group.jobs[--group.count].runner);
	return error;
}

static int time_pairs(struct bench *bench, const struct bench_home *home, const char *name,
		      u32 size, char *why)
{
	static const u32 helds[] = { 1, 1024, 16384 };
	struct workload pairs = { .kind = LOOP_PAIRS, .size = size, .arena_size = BENCH_ARENA };
	int error = 0;

	pairs.pages = size >= PAGE;
	for (size_t i = 0; i < ARRAY_SIZE(helds) && pairs.count < MAX_HELD / size && !error; i++) {
		pairs.count = min(helds[i], MAX_HELD / size);
		snprintf(pairs.name, sizeof(pairs.name), "%s-%u", name, pairs.count);
		error = time_workloads(bench, home, &pairs, 1, why);
	}
	return error;
}

static int time_two_cpus(struct bench *bench, const struct bench_home *home, char *why)
{
	static const struct workload remote = { "remote",     LOOP_REMOTE, OBJECT,
						REMOTE_BATCH, NULL,	   BENCH_ARENA };
	static const struct workload scaling[] = {
		{ "one-cpu", LOOP_PAIRS, OBJECT, 1024, NULL, BENCH_ARENA, .shared = true },
		{ "two-cpus", LOOP_PARALLEL, OBJECT, 1024, NULL, BENCH_ARENA },
	};
	int error;

	if (sysconf(_SC_NPROCESSORS_ONLN) < 2) {
		if (bench_wants(bench, remote.name) || bench_wants(bench, scaling[0].name) ||
		    bench_wants(bench, scaling[1].name))
			bench_miss(bench, "any allocator", "remote and two-cpus need two CPUs");
		return 0;
	}
	error = time_workloads(bench, home, &remote, 1, why);
	return error ?: time_workloads(bench, home, scaling, ARRAY_SIZE(scaling), why);
}

int bench_workloads(struct bench *bench, const struct bench_home *home, char *why)
{
	struct workload mixed;
	int error = time_pairs(bench, home, "pairs", OBJECT, why);

	workload_mixed(&mixed);
	error = error ?: time_workloads(bench, home, &mixed, 1, why);
	free(mixed.steps);
	error = error ?: time_two_cpus(bench, home, why);
	for (u32 order = 0; order <= MAX_ORDER && home->has_pages && !error; order++) {
		char name[16];

		snprintf(name, sizeof(name), "order%u", order);
		error = time_pairs(bench, home, name, PAGE << order, why);
	}
	for (size_t i = 0; i < bench->trace_count && !error; i++)
		error = time_workloads(bench, home, &bench->traces[i], 1, why);
	return error;
}
