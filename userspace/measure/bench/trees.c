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
#define SAMPLES	   3U

static u64 nodes_in(u32 depth)
{
	return (2ULL << depth) - 1;
}

/* Returns how many nodes it made, or 0 if a tree came out wrong. */
static u64 build_trees(struct tree_ops *trees)
{
	struct gc_mutator *gc = trees->lab ? alloclab_mutator(trees->lab) : NULL;
	u64 expected = nodes_in(KEPT_DEPTH + 1) + nodes_in(KEPT_DEPTH);
	u64 counted = trees->build_and_drop(gc, KEPT_DEPTH + 1);

	trees->keep(gc, KEPT_DEPTH);
	for (u32 depth = DEPTH_STEP; depth <= KEPT_DEPTH; depth += DEPTH_STEP) {
		u64 count = 1ULL << (KEPT_DEPTH - depth + DEPTH_STEP);

		expected += count * nodes_in(depth);
		while (count--)
			counted += trees->build_and_drop(gc, depth);
	}
	counted += trees->drop_kept(gc);
	return counted == expected ? counted : 0;
}

static int run(void *trees, u64 rounds, u64 *ns, u64 *ops)
{
	u64 start = ktime_get_ns();

	for (*ops = 0; rounds; rounds--) {
		u64 nodes = build_trees(trees);

		if (!nodes)
			return -ENOMEM;
		*ops += nodes;
	}
	*ns = ktime_get_ns() - start;
	return 0;
}

void bench_trees(struct bench *bench)
{
	/* The others take seconds a round, so they run only when they are asked for. */
	static const char *const usual[] = { "generational", "copying", "compact", NULL };
	const char *const *spec = bench->specs ?: usual;
	VECTOR(struct candidate) candidates = { 0 };
	struct tree_ops *trees;
	size_t ours;

	if (!bench_wants(bench, WORKLOAD))
		return;
	for (; *spec; spec++)
		if ((trees = trees_open_ours(*spec)))
			*vector_push(&candidates) =
				(struct candidate){ WORKLOAD, *spec, false, run, trees };
	ours = candidates.count;
	if (ours && (trees = trees_open_boehm(bench)))
		*vector_push(&candidates) =
			(struct candidate){ WORKLOAD, "boehm", true, run, trees };
	if (ours)
		bench_sample(bench, candidates.items, candidates.count,
			     min(bench->samples, SAMPLES));
	for (size_t i = 0; i < ours; i++) {
		trees = candidates.items[i].state;
		alloclab_close(trees->lab);
		free(trees);
	}
	free(candidates.items);
}
