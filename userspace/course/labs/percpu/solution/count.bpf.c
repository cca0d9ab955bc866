// SPDX-License-Identifier: GPL-2.0
/* Counts, for each CPU, its trips to the depot and the blocks that they moved. */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

enum key { TRIPS, TAKEN, GIVEN, KEYS };

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, KEYS);
	__type(key, __u32);
	__type(value, __u64);
} counts SEC(".maps");

/* Adds to this CPU's copy of one count. */
static void add(__u32 key, __u64 amount)
{
	// SOLUTION BEGIN
	__u64 *count = bpf_map_lookup_elem(&counts, &key);

	if (count)
		*count += amount;
	// SKELETON: /* TODO, step 5 */
	// SOLUTION END
}

/* depot_unlock() fires this tracepoint. Its arguments are the blocks taken, and those given. */
SEC("raw_tp/depot_trip")
int count_trip(struct bpf_raw_tracepoint_args *context)
{
	// SOLUTION BEGIN
	add(TRIPS, 1);
	add(TAKEN, context->args[0]);
	add(GIVEN, context->args[1]);
	// SKELETON: /* TODO, step 5 */
	// SOLUTION END
	return 0;
}

char LICENSE[] SEC("license") = "GPL";
