// SPDX-License-Identifier: GPL-2.0
/* The list of workloads, and who is entered for each. */
#include "measure/bench/workloads.h"
#include "util/memory.h"

#define OBJECT	     64
#define PAGE	     4096
#define MAX_ORDER    9
#define MAX_HELD     (128U << 20)
#define REMOTE_BATCH 512
#define MAX_ENTRANTS 64

/* One allocator on one workload. */
struct entry {
	const struct venue *venue;
	const struct workload *workload;
	void *runner;
};

struct second_side {
	const struct entry *entry;
	u64 rounds;
	u64 ns;
	int error;
};

static void *run_second_side(void *arg)
{
	struct second_side *side = arg;

	side->error = side->entry->venue->run_side(side->entry->runner, 1, side->rounds, &side->ns);
	return NULL;
}

/* Two sides take as long as the slower of them. */
static int run_entry(void *state, u64 rounds, u64 *ns, u64 *ops)
{
	const struct entry *entry = state;
	struct second_side second = { entry, rounds };
	bool two = loop_has_two_sides(entry->workload->kind);
	pthread_t thread;
	int error = two ? -pthread_create(&thread, NULL, run_second_side, &second) : 0;

	if (error)
		return error;
	error = entry->venue->run_side(entry->runner, 0, rounds, ns);
	if (two)
		pthread_join(thread, NULL);
	*ns = max(*ns, second.ns);
	*ops = rounds * loop_ops(entry->workload->kind, entry->workload->count);
	return error ? error : second.error;
}

struct field {
	struct entry entries[MAX_ENTRANTS];
	struct entrant entrants[MAX_ENTRANTS];
	size_t count;
};

static int enter_all(struct field *field, const struct venue *venue,
		     const struct workload *workload, const char *const *names, bool peer,
		     char *why)
{
	for (; *names; names++) {
		struct entry *entry = &field->entries[field->count];
		int error;

		if (field->count == MAX_ENTRANTS)
			return explain(why, -E2BIG, "bench times at most %d allocators",
				       MAX_ENTRANTS);
		*entry = (struct entry){ venue, workload };
		error = venue->enter(*names, workload, &entry->runner, why);
		if (error)
			return error;
		field->entrants[field->count++] =
			(struct entrant){ workload->name, *names, peer, run_entry, entry };
	}
	return 0;
}

/* Workloads given together take turns with one another too. */
static int race(struct bench *bench, const struct venue *venue, const struct workload *workloads,
		size_t count, char *why)
{
	struct field field = { 0 };
	int error = 0;

	for (const struct workload *each = workloads; each < workloads + count && !error; each++) {
		if (!bench_wants(bench, each->name))
			continue;
		error = enter_all(&field, venue, each,
				  bench->specs ? bench->specs : venue->ours(each), false, why);
		if (!error)
			error = enter_all(&field, venue, each, venue->peers(each), true, why);
	}
	if (!error)
		bench_race(bench, field.entrants, field.count, bench->samples);
	while (field.count)
		venue->leave(field.entries[--field.count].runner);
	return error;
}

static int race_pairs(struct bench *bench, const struct venue *venue, const char *name, u32 size,
		      char *why)
{
	static const u32 helds[] = { 1, 1024, 16384 };
	struct workload pairs = { .kind = LOOP_PAIRS, .size = size, .arena_size = BENCH_ARENA };
	int error = 0;

	pairs.pages = size >= PAGE;
	for (size_t i = 0; i < ARRAY_SIZE(helds) && pairs.count < MAX_HELD / size && !error; i++) {
		pairs.count = min(helds[i], MAX_HELD / size);
		snprintf(pairs.name, sizeof(pairs.name), "%s-%u", name, pairs.count);
		error = race(bench, venue, &pairs, 1, why);
	}
	return error;
}

static int race_two_cpus(struct bench *bench, const struct venue *venue, char *why)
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
	error = race(bench, venue, &remote, 1, why);
	return error ? error : race(bench, venue, scaling, ARRAY_SIZE(scaling), why);
}

static int race_built_in(struct bench *bench, const struct venue *venue, char *why)
{
	struct workload mixed;
	int error = race_pairs(bench, venue, "pairs", OBJECT, why);

	workload_mixed(&mixed);
	if (!error)
		error = race(bench, venue, &mixed, 1, why);
	free(mixed.steps);
	if (!error)
		error = race_two_cpus(bench, venue, why);
	for (u32 order = 0; order <= MAX_ORDER && venue->has_pages && !error; order++) {
		char name[16];

		snprintf(name, sizeof(name), "order%u", order);
		error = race_pairs(bench, venue, name, PAGE << order, why);
	}
	return error;
}

int bench_workloads(struct bench *bench, const struct venue *venue, char *why)
{
	int error = race_built_in(bench, venue, why);

	for (size_t i = 0; i < bench->trace_count && !error; i++)
		error = race(bench, venue, &bench->traces[i], 1, why);
	return error;
}
