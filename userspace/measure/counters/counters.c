// SPDX-License-Identifier: GPL-2.0
/* Loads the eBPF programs, and adds up what each CPU has counted. */
#include <bpf/bpf.h>

#include "measure/counters/counters.h"
#include "base/text.h"
#include "counters.skel.h"

#define ARENA_LIST "/sys/kernel/debug/alloclab/arenas"

const char *const counter_names[COUNTERS] = {
	[COUNT_ALLOCS] = "allocs", [COUNT_FREES] = "frees",	  [COUNT_REALLOCS] = "reallocs",
	[COUNT_FAILED] = "failed", [COUNT_REJECTED] = "rejected", [COUNT_SPLITS] = "splits",
	[COUNT_MERGES] = "merges", [COUNT_SLABS] = "slabs",	  [COUNT_PAUSES] = "pauses",
};

/* The programs see only arenas that are made later. Without debugfs, older ones go by their ids. */
static void label_present_arenas(struct counters_bpf *counters)
{
	FILE *list __free(fclose) = fopen(ARENA_LIST, "re");
	char line[2 * sizeof(struct label)];

	while (list && fgets(line, sizeof(line), list)) {
		struct label label = { 0 };
		u64 id;

		if (sscanf(line, "%llu %31s %*u %191s", &id, label.name, label.spec) == 3)
			bpf_map_update_elem(bpf_map__fd(counters->maps.arena_labels), &id, &label,
					    BPF_ANY);
	}
}

int counters_attach(struct counters_bpf **counters, char *why)
{
	int error;

	*counters = counters_bpf__open_and_load();
	error = *counters ? counters_bpf__attach(*counters) : -errno;
	if (!error) {
		label_present_arenas(*counters);
		return 0;
	}
	counters_bpf__destroy(*counters);
	return explain(why, error, "cannot attach the eBPF counters: %s; %s", strerror(-error),
		       error == -EPERM ?
			       "that takes root" :
			       "the kernel needs CONFIG_BPF_EVENTS, as the stock one has");
}

void counters_detach(struct counters_bpf *counters)
{
	counters_bpf__destroy(counters);
}

/* A value is all 64-bit counts, and the kernel hands over a copy for each possible CPU. */
static void sum_over_cpus(const struct bpf_map *map, const void *key, void *sum)
{
	size_t words = bpf_map__value_size(map) / sizeof(u64);
	size_t cpus = libbpf_num_possible_cpus();
	u64 *copies __free(free) = xcalloc(cpus * words, sizeof(u64));

	bpf_map_lookup_elem(bpf_map__fd(map), key, copies);
	for (size_t i = 0; i < cpus * words; i++)
		((u64 *)sum)[i % words] += copies[i];
}

static int busiest_first(const void *first, const void *second)
{
	const struct row *a = first, *b = second;

	if (a->counts.of[COUNT_ALLOCS] != b->counts.of[COUNT_ALLOCS])
		return a->counts.of[COUNT_ALLOCS] > b->counts.of[COUNT_ALLOCS] ? -1 : 1;
	return a->key < b->key ? -1 : a->key > b->key;
}

static void read_table(const struct bpf_map *table, const struct bpf_map *labels, rows_t *rows)
{
	u64 key;

	for (const u64 *last = NULL; !bpf_map_get_next_key(bpf_map__fd(table), last, &key);
	     last = &key) {
		struct row *row = vector_push(rows);

		*row = (struct row){ .key = key };
		sum_over_cpus(table, &key, &row->counts);
		if (labels)
			bpf_map_lookup_elem(bpf_map__fd(labels), &key, &row->label);
	}
	if (rows->count)
		qsort(rows->items, rows->count, sizeof(*rows->items), busiest_first);
}

/* The kernel skips a program that is already running on that CPU, and counts those events. */
static u64 skipped_events(const struct counters_bpf *counters)
{
	struct bpf_program *program = NULL;
	u64 skipped = 0;

	while ((program = bpf_object__next_program(counters->obj, program))) {
		struct bpf_prog_info info = { 0 };
		u32 size = sizeof(info);

		bpf_obj_get_info_by_fd(bpf_program__fd(program), &info, &size);
		skipped += info.recursion_misses;
	}
	return skipped;
}

void counters_read(struct counters_bpf *counters, struct reading *reading)
{
	memset(reading, 0, sizeof(*reading));
	sum_over_cpus(counters->maps.totals, &(u32){ 0 }, &reading->totals);
	reading->totals.dropped += skipped_events(counters);
	read_table(counters->maps.by_arena, counters->maps.arena_labels, &reading->arenas);
	read_table(counters->maps.by_process, counters->maps.process_labels, &reading->processes);
	read_table(counters->maps.by_size, NULL, &reading->sizes);
}

void reading_free(struct reading *reading)
{
	free(reading->arenas.items);
	free(reading->processes.items);
	free(reading->sizes.items);
}
