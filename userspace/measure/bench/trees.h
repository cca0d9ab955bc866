/* SPDX-License-Identifier: GPL-2.0 */
/* The `binary-trees` workload: one program, run on each of our collectors and on Boehm's. */
#ifndef ALLOCLAB_BENCH_TREES_H
#define ALLOCLAB_BENCH_TREES_H

#include "lib/alloclab_gc.h"
#include "measure/bench/bench.h"

#define TREES_HEAP (64ULL << 20)

/* What the program needs of a collector. A tree that could not be built counts short. */
struct tree_ops {
	/* Builds a tree, counts its nodes, and drops it. */
	u64 (*build_and_drop)(struct gc_mutator *gc, u32 depth);
	void (*keep)(struct gc_mutator *gc, u32 depth);
	/* Counts the kept tree's nodes, and drops it. */
	u64 (*drop_kept)(struct gc_mutator *gc);
	struct alloclab *lab; /* NULL for Boehm's */
};

void bench_trees(struct bench *bench);

/* NULL unless `spec` names a collector. The caller closes its arena, and frees it. */
struct tree_ops *trees_open_ours(const char *spec);
/* NULL if libgc is missing. It cannot be unloaded, so there is nothing to close. */
struct tree_ops *trees_open_boehm(struct bench *bench);

#endif
