/* SPDX-License-Identifier: GPL-2.0 */
/* What the manual allocators are timed on, and how a home is made to run it. */
#ifndef ALLOCLAB_BENCH_WORKLOADS_H
#define ALLOCLAB_BENCH_WORKLOADS_H

#include "measure/bench/bench.h"
#include "bench/loops.h"

#define BENCH_ARENA (256ULL << 20)

/* `kind`, `size`, `count` and `steps` are as in struct loop. */
struct workload {
	char name[256];
	u32 kind;
	u32 size;
	u32 count;
	struct loop_step *steps;
	u64 arena_size;
	bool pages;  /* every request is for whole pages, as alloc_pages() takes them */
	bool shared; /* on the host, use a shared arena even for one side */
};

/* A place where loops run: this process, or the kernel. */
struct bench_home {
	/* Readies one allocator for one workload. */
	int (*setup)(const char *allocator, const struct workload *workload, void **runner,
		     char *why);
	int (*run_side)(void *runner, u32 side, u64 rounds, u64 *ns);
	void (*teardown)(void *runner);
	/* These end with NULL. */
	const char *const *(*ours)(const struct workload *workload);
	const char *const *(*peers)(const struct workload *workload);
	bool has_pages;
};

/* Times ours and the peers on the built-in workloads, then on each trace. */
int bench_workloads(struct bench *bench, const struct bench_home *home, char *why);

/* steps.c. The caller frees workload->steps. */
void workload_mixed(struct workload *workload);
int workload_from_trace(struct workload *workload, const char *input, char *why);

#endif
