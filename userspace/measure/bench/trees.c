// SPDX-License-Identifier: GPL-2.0
/*
 * Binary trees: a tree of depth 19 stretches the heap; then one of depth 18 stays while trees of
 * depth 4, 8, 12 and 16 come and go. Every tree is walked and its size checked. An operation is
 * one node: made, walked and collected.
 */
#include "measure/bench/trees.h"
#include "util/memory.h"

#define WORKLOAD   "binary-trees"
#define KEPT_DEPTH 18
#define DEPTH_STEP 4
#define SAMPLES	   3

static u64 nodes_in(u32 depth)
{
	return (2ULL << depth) - 1;
}

/* Returns how many nodes it made, or 0 if a tree came out wrong. */
static u64 grow_forest(struct forester *forester)
{
	u64 expected = nodes_in(KEPT_DEPTH + 1) + nodes_in(KEPT_DEPTH);
	u64 counted = forester->pass(forester, KEPT_DEPTH + 1);

	forester->keep(forester, KEPT_DEPTH);
	for (u32 depth = DEPTH_STEP; depth <= KEPT_DEPTH; depth += DEPTH_STEP) {
		u64 trees = 1ULL << (KEPT_DEPTH - depth + DEPTH_STEP);

		expected += trees * nodes_in(depth);
		while (trees--)
			counted += forester->pass(forester, depth);
	}
	counted += forester->fell(forester);
	return counted == expected ? counted : 0;
}

static int run(void *forester, u64 rounds, u64 *ns, u64 *ops)
{
	u64 start = ktime_get_ns();

	for (*ops = 0; rounds; rounds--) {
		u64 nodes = grow_forest(forester);

		if (!nodes)
			return -ENOMEM;
		*ops += nodes;
	}
	*ns = ktime_get_ns() - start;
	return 0;
}

static struct entrant entrant_for(const char *name, struct forester *forester, bool peer)
{
	return (struct entrant){
		.workload = WORKLOAD, .allocator = name, .peer = peer, .run = run, .state = forester
	};
}

void bench_trees(struct bench *bench)
{
	/* The others take seconds a round, so they run only when they are asked for. */
	static const char *const usual[] = { "generational", "copying", "compact", NULL };
	const char *const *spec = bench->specs && *bench->specs ? bench->specs : usual;
	VECTOR(struct entrant) entrants = { 0 };
	struct forester *forester;
	size_t ours;

	if (!bench_wants(bench, WORKLOAD))
		return;
	for (; *spec; spec++)
		if ((forester = trees_open_ours(*spec)))
			*vector_push(&entrants) = entrant_for(*spec, forester, false);
	ours = entrants.count;
	if (ours && (forester = trees_open_boehm(bench)))
		*vector_push(&entrants) = entrant_for("boehm", forester, true);
	if (ours)
		bench_race(bench, entrants.items, entrants.count,
			   min_t(u64, bench->samples, SAMPLES));
	for (size_t i = 0; i < ours; i++)
		trees_close_ours(entrants.items[i].state);
	free(entrants.items);
}
