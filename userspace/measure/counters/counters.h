/* SPDX-License-Identifier: GPL-2.0 */
/* eBPF counters on the module's tracepoints: attaching them, reading them and showing them. */
#ifndef ALLOCLAB_BPF_COUNTERS_H
#define ALLOCLAB_BPF_COUNTERS_H

#include <jansson.h>
#include <stdio.h>

#include "measure/counters/tables.h"
#include "util/memory.h"

struct counters_bpf;

struct row {
	u64 key; /* an arena's id, a pid or a granted size */
	struct label label;
	struct counts counts;
};

typedef VECTOR(struct row) rows_t;

/* All that was counted since counters_attach(). The busiest rows come first. */
struct reading {
	struct totals totals;
	rows_t arenas;
	rows_t processes;
	rows_t sizes;
};

/* While they are attached, the module cannot be unloaded. */
int counters_attach(struct counters_bpf **counters, char *why);
void counters_detach(struct counters_bpf *counters);

/*
 * Waits for an interrupt, or for so many seconds if that is not 0. With `live`, it draws the
 * counters on the terminal meanwhile, and leaves the screen as it found it.
 */
void counters_wait(struct counters_bpf *counters, u64 seconds, bool live);
void counters_read(struct counters_bpf *counters, struct reading *reading);
void reading_free(struct reading *reading);

/* Shows at most `most` rows of each table. */
void reading_print(const struct reading *reading, size_t most, FILE *out);
json_t *reading_json(const struct reading *reading);

extern const char *const counter_names[COUNTERS];

static inline u64 bucket_low(u32 bucket)
{
	return bucket ? 1ULL << (bucket - 1) : 0;
}

static inline u64 bucket_high(u32 bucket)
{
	return bucket ? 2 * bucket_low(bucket) - 1 : 0;
}

#endif
