/* SPDX-License-Identifier: GPL-2.0 */
/* The segregated-fit allocator's state. segfit.c explains the idea. */
#ifndef ALLOCLAB_SEGFIT_H
#define ALLOCLAB_SEGFIT_H

#include "core/alloc/allocators.h"
#include "core/alloc/block_map.h"

/* A bin for each size below EXACT_BINS granules, and then STEPS bins for each doubling. */
#define EXACT_BITS 6
#define EXACT_BINS (1U << EXACT_BITS)
#define STEP_BITS  2
#define STEPS	   (1U << STEP_BITS)
#define MAX_BINS   (EXACT_BINS + (32 - EXACT_BITS) * STEPS)

struct segfit {
	struct block_map map;
	/* A bit for each bin that has a hole. */
	unsigned long nonempty[BITS_TO_LONGS(MAX_BINS)];
	u32 top;      /* where the wilderness starts */
	bool corrupt; /* a client overwrote a link */
	u32 head[];   /* a link to each bin's first hole */
};

static inline struct segfit *segfit_of(struct heap *heap)
{
	return (struct segfit *)heap->state;
}

/* A large size's highest bit says which doubling it is in, and the next bits say which step. */
static inline u64 bin_of(u64 size)
{
	u32 log;

	if (size < EXACT_BINS)
		return size;
	log = ilog2(size);
	return EXACT_BINS + (log - EXACT_BITS) * STEPS + (size >> (log - STEP_BITS)) % STEPS;
}

/* Its size is 0 if the arena's last granule is live. */
static inline struct span wilderness(const struct segfit *fit)
{
	return (struct span){ fit->top, fit->map.granules - fit->top };
}

/* segfit_inspect.c */
void segfit_extent(struct heap *heap, u64 offset, struct alloclab_extent *extent);
void segfit_gaps(struct heap *heap, struct gaps *gaps);
walk_step segfit_next_free;
const char *segfit_check(struct heap *heap);

#endif
