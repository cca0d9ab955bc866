/* SPDX-License-Identifier: GPL-2.0 */
/* The `binary-trees` workload: one program, run on each of our collectors and on Boehm's. */
#ifndef ALLOCLAB_BENCH_TREES_H
#define ALLOCLAB_BENCH_TREES_H

#include "measure/bench/bench.h"

#define TREES_HEAP (64ULL << 20)

/* What the program needs of a collector. A tree that could not be built counts short. */
struct forester {
	/* Builds a tree, counts its nodes, and drops it. */
	u64 (*pass)(struct forester *forester, u32 depth);
	void (*keep)(struct forester *forester, u32 depth);
	/* Counts the kept tree's nodes, and drops it. */
	u64 (*fell)(struct forester *forester);
};

void bench_trees(struct bench *bench);

/* NULL unless `spec` names a collector. */
struct forester *trees_open_ours(const char *spec);
void trees_close_ours(struct forester *forester);
/* NULL if libgc is missing. It cannot be unloaded, so there is nothing to close. */
struct forester *trees_open_boehm(struct bench *bench);

#endif
