/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A tracepoint handler that misses no event.
 *
 * The kernel skips a program that is already running on the same CPU. An interrupt that arrives in
 * the middle of one would so hide a whole batch of RCU frees. A handler is therefore attached three
 * times, as a task, a softirq and a hard interrupt can nest. At least one copy is free to run, and
 * the first that does handles the event.
 */
#ifndef ALLOCLAB_RECORD_KERNEL_TRACEPOINT_H
#define ALLOCLAB_RECORD_KERNEL_TRACEPOINT_H

#include "input/record/kernel/kernel_types.bpf.h"

#define FIRING_BITS 10

static __always_inline __u32 hash_place(__u64 address, unsigned int bits)
{
	return address * 0x9e3779b97f4a7c15ULL >> (64 - bits);
}

/* All copies get the same arguments at the same place on the stack; a nested event is elsewhere. */
struct firing {
	__u64 digest;
	__u64 copies; /* a bit for each that has run */
};

struct firings {
	void *place; /* the verifier lets a pointer become a number only by way of a map */
	struct firing by_place[1 << FIRING_BITS];
};

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct firings);
} firings SEC(".maps");

/* If a nested event takes the same slot, the outer one is handled twice, which loses nothing. */
static __always_inline bool is_first_copy(__u64 *args, unsigned int copy)
{
	struct firings *all = bpf_map_lookup_elem(&firings, &(__u32){ 0 });
	struct firing *firing;
	__u64 place, digest;
	bool first;

	if (!all)
		return false;
	*(void *volatile *)&all->place = args;
	place = *(volatile __u64 *)&all->place;
	digest = place + args[0] + args[1];
	firing = &all->by_place[hash_place(place, FIRING_BITS)];
	first = firing->digest != digest || firing->copies & 1 << copy;
	firing->copies = (first ? 0 : firing->copies) | 1 << copy;
	firing->digest = digest;
	return first;
}

#define TRACEPOINT_COPY(layer, name, copy)       \
	SEC("raw_tp/" #name)                     \
	int layer##_##name##_##copy(__u64 *args) \
	{                                        \
		if (is_first_copy(args, copy))   \
			on_##name(args);         \
		return 0;                        \
	}

/* The handler's body follows. `args` are those of the tracepoint, which needs two or more. */
#define TRACEPOINT(layer, name)                             \
	static __always_inline void on_##name(__u64 *args); \
	TRACEPOINT_COPY(layer, name, 0)                     \
	TRACEPOINT_COPY(layer, name, 1)                     \
	TRACEPOINT_COPY(layer, name, 2)                     \
	static __always_inline void on_##name(__u64 *args)

#endif
