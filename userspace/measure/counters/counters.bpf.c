// SPDX-License-Identifier: GPL-2.0
/*
 * The eBPF programs behind `alloclab stat`: one for each tracepoint that it counts.
 *
 * Each CPU has its own copy of every count, and a tracepoint runs with preemption off, so a plain
 * increment is exact. A raw tracepoint's arguments are an array of numbers, the arena's id first.
 */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

#include "measure/counters/tables.h"

#define TABLE(map_type, key_type, value_type, rows) \
	struct {                                    \
		__uint(type, map_type);             \
		__uint(max_entries, rows);          \
		__type(key, key_type);              \
		__type(value, value_type);          \
	}

TABLE(BPF_MAP_TYPE_PERCPU_ARRAY, __u32, struct totals, 1) totals SEC(".maps");
TABLE(BPF_MAP_TYPE_PERCPU_HASH, __u64, struct counts, MAX_ROWS) by_arena SEC(".maps");
TABLE(BPF_MAP_TYPE_PERCPU_HASH, __u64, struct counts, MAX_ROWS) by_process SEC(".maps");
TABLE(BPF_MAP_TYPE_PERCPU_HASH, __u64, struct counts, MAX_ROWS) by_size SEC(".maps");
/* An arena or a process may be gone by the time its row is read, so its name is noted here. */
TABLE(BPF_MAP_TYPE_LRU_HASH, __u64, struct label, 2 * MAX_ROWS) arena_labels SEC(".maps");
TABLE(BPF_MAP_TYPE_HASH, __u64, struct label, MAX_ROWS) process_labels SEC(".maps");

enum added { TO_OLD_ROW, TO_NEW_ROW, TO_NO_ROW };

static __always_inline enum added add(void *table, __u64 key, enum counter counter)
{
	struct counts *row = bpf_map_lookup_elem(table, &key);
	struct counts zero = { 0 };

	if (row) {
		row->of[counter]++;
		return TO_OLD_ROW;
	}
	/* If another CPU makes the row first, this fails, and its row will do. */
	bpf_map_update_elem(table, &key, &zero, BPF_NOEXIST);
	row = bpf_map_lookup_elem(table, &key);
	if (!row)
		return TO_NO_ROW;
	row->of[counter]++;
	return TO_NEW_ROW;
}

static __always_inline enum added add_to_process(enum counter counter)
{
	__u64 pid = bpf_get_current_pid_tgid() >> 32;
	enum added added = add(&by_process, pid, counter);

	if (added == TO_NEW_ROW) {
		struct label label = { 0 };

		bpf_get_current_comm(label.name, sizeof(label.name));
		bpf_map_update_elem(&process_labels, &pid, &label, BPF_ANY);
	}
	return added;
}

/* Counts one event. `size` is its block's, or 0 if it is not to be counted by size. */
static __always_inline struct totals *count(__u32 arena, __u64 size, enum counter counter)
{
	__u32 first = 0;
	struct totals *all = bpf_map_lookup_elem(&totals, &first);
	int dropped;

	if (!all)
		return NULL;
	all->counts.of[counter]++;
	dropped = add(&by_arena, arena, counter) == TO_NO_ROW;
	dropped |= add_to_process(counter) == TO_NO_ROW;
	dropped |= size && add(&by_size, size, counter) == TO_NO_ROW;
	all->dropped += dropped;
	return all;
}

static __always_inline void add_to_histogram(__u64 *buckets, __u64 value)
{
	__u64 bucket = 0;

	for (__u64 shift = 32; shift; shift /= 2) {
		if (value >> shift) {
			value >>= shift;
			bucket += shift;
		}
	}
	bucket += value;
	/* The compiler knows that the test always passes. The verifier has to see it. */
	barrier_var(bucket);
	if (bucket < BUCKETS)
		buckets[bucket]++;
}

/* Arguments: arena, offset, size, requested. */
SEC("raw_tp/alloclab_alloc")
int on_alloc(struct bpf_raw_tracepoint_args *event)
{
	struct totals *all = count(event->args[0], event->args[2], COUNT_ALLOCS);

	if (all)
		add_to_histogram(all->sizes, event->args[3]);
	return 0;
}

/* Arguments: arena, offset, size. */
SEC("raw_tp/alloclab_free")
int on_free(struct bpf_raw_tracepoint_args *event)
{
	count(event->args[0], event->args[2], COUNT_FREES);
	return 0;
}

/* Arguments: arena, work, nanoseconds. */
SEC("raw_tp/alloclab_pause")
int on_pause(struct bpf_raw_tracepoint_args *event)
{
	struct totals *all = count(event->args[0], 0, COUNT_PAUSES);

	if (all)
		add_to_histogram(all->pause_ns, event->args[2]);
	return 0;
}

#define JUST_COUNT(name, counter)                            \
	SEC("raw_tp/alloclab_" #name)                        \
	int on_##name(struct bpf_raw_tracepoint_args *event) \
	{                                                    \
		count(event->args[0], 0, counter);           \
		return 0;                                    \
	}

JUST_COUNT(realloc, COUNT_REALLOCS)
JUST_COUNT(fail, COUNT_FAILED)
JUST_COUNT(reject, COUNT_REJECTED)
JUST_COUNT(split, COUNT_SPLITS)
JUST_COUNT(merge, COUNT_MERGES)
JUST_COUNT(slab_grow, COUNT_SLABS)

/* Arguments: arena, size, name, spec. */
SEC("raw_tp/alloclab_create")
int on_create(struct bpf_raw_tracepoint_args *event)
{
	__u64 arena = (__u32)event->args[0];
	struct label label = { 0 };

	bpf_probe_read_kernel_str(label.name, sizeof(label.name), (void *)event->args[2]);
	bpf_probe_read_kernel_str(label.spec, sizeof(label.spec), (void *)event->args[3]);
	bpf_map_update_elem(&arena_labels, &arena, &label, BPF_ANY);
	return 0;
}

char LICENSE[] SEC("license") = "GPL";
