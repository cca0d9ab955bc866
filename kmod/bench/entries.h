/* SPDX-License-Identifier: GPL-2.0 */
/* The allocators that alloclab_bench.ko can time. */
#ifndef ALLOCLAB_BENCH_ENTRIES_H
#define ALLOCLAB_BENCH_ENTRIES_H

#include "bench/abi.h"
#include "bench/loops.h"

struct bench_entry {
	const char *name; /* NULL for ours, which go by their SPEC */
	int (*open)(void **context, struct bench_choice *choice);
	void (*close)(void *context);
	u64 (*run)(struct loop *loop, void *context, u32 side, u64 rounds);
};

const struct bench_entry *bench_entry_named(const char *name);

#endif
