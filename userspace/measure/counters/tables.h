/* SPDX-License-Identifier: GPL-2.0 */
/* What the eBPF programs write into their maps, and the loader reads out. */
#ifndef ALLOCLAB_BPF_TABLES_H
#define ALLOCLAB_BPF_TABLES_H

#include "uapi/alloclab.h"

#define MAX_ROWS 2048 /* in each of the tables by arena, by process and by size */
/* Bucket 0 counts zeros. Bucket n counts values from 2^(n-1) to 2^n - 1. */
#define BUCKETS 65

enum counter {
	COUNT_ALLOCS,
	COUNT_FREES,
	COUNT_REALLOCS,
	COUNT_FAILED,
	COUNT_REJECTED,
	COUNT_SPLITS,
	COUNT_MERGES,
	COUNT_SLABS,
	COUNT_PAUSES,
	COUNTERS
};

struct counts {
	__u64 of[COUNTERS];
};

/* Nothing here needs a row in a table, so it is exact even when the tables are full. */
struct totals {
	struct counts counts;
	__u64 dropped; /* events left out of a table */
	__u64 sizes[BUCKETS];
	__u64 pause_ns[BUCKETS];
};

/* An arena's, or a process's, which has no spec. */
struct label {
	char name[ALLOCLAB_NAME_MAX];
	char spec[ALLOCLAB_SPEC_MAX];
};

#endif
