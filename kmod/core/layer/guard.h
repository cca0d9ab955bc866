/* SPDX-License-Identifier: GPL-2.0 */
/* The guard's state. guard.c explains the idea. */
#ifndef ALLOCLAB_GUARD_H
#define ALLOCLAB_GUARD_H

#include "base/bitmap.h"
#include "core/ledger.h"
#include "format/fault.h"

/* The bytes that SLUB's debugging uses for the same jobs. */
#define GUARD_RED_ZONE 0xcc
#define GUARD_POISON   0x6b

#define GUARD_ZONE   16ULL /* the least on each side */
#define GUARD_FAULTS 64ULL /* how many of the latest are kept */

/* One block of the heap beneath, and the payload within it. */
struct guarded {
	struct block outer;
	u64 payload;
	u64 requested;
	struct alloclab_origin allocated;
	struct alloclab_origin freed;
};

struct guard {
	u64 zone;
	u32 shift; /* blocks start at multiples of 2^shift, and `reported` has a bit for each */
	unsigned long
		*reported; /* the bytes on which a stray request landed, and was refused for it */
	enum alloclab_status pending; /* of a fault that no request's result has shown yet */

	/* A ring of freed blocks. Those from `released` on are still in quarantine. */
	struct guarded *freed;
	u64 capacity;
	u64 frees;
	u64 released;
	u64 held_bytes;

	u64 faults; /* ever */
	struct alloclab_fault fault[GUARD_FAULTS];
	char broken[FAULT_TEXT_MAX]; /* what the last check found */
};

static inline struct guard *guard_of(struct heap *heap)
{
	return (struct guard *)heap->state;
}

static inline struct guarded *guard_freed(const struct guard *guard, u64 number)
{
	return &guard->freed[number % guard->capacity];
}

/* In bytes. Only a block that is there alone may pass it. */
static inline u64 quarantine_limit(const struct heap *heap)
{
	return min(heap->size / 4, 16ULL << 20);
}

/* A request for 0 bytes gets 1. */
static inline u64 payload_size(const struct guarded *block)
{
	return max(block->requested, 1ULL);
}

static inline u64 outer_end(const struct guarded *block)
{
	return block->outer.offset + block->outer.size;
}

/* guard.c. Finds the live block whose payload or red zones hold `offset`. */
bool guard_find_live(struct heap *heap, u64 offset, struct guarded *block);

/* guard_detect.c */
void guard_paint(struct heap *heap, const struct guarded *block, bool freed);
/* Logs any damage to a block's patterns, as found by `op`, and returns its status. */
enum alloclab_status guard_inspect(struct heap *heap, const struct guarded *block, bool freed,
				   u32 op);
void guard_misuse(struct heap *heap, const struct alloclab_request *request,
		  enum alloclab_status status);
walk_step guard_next_fault;
const char *guard_check(struct heap *heap);

#endif
