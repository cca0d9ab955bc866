/* SPDX-License-Identifier: GPL-2.0 */
/* The segregated-fit allocator's state. segfit.c explains the idea. */
#ifndef ALLOCLAB_SEGFIT_H
#define ALLOCLAB_SEGFIT_H

#include "core/alloc/allocators.h"
#include "core/alloc/span.h"

/* A bin for each size below EXACT_BINS granules, and then 2^STEP_BITS for each doubling. */
#define EXACT_BITS 6
#define EXACT_BINS (1U << EXACT_BITS)
#define STEP_BITS  2
#define MAX_BINS   (EXACT_BINS + ((32 - EXACT_BITS) << STEP_BITS))

/* The first bytes of each hole. The last of a bin is its own `next`; the first has no `prev`. */
struct hole_links {
	u32 next;
	u32 prev;
};

struct segfit {
	u64 top; /* where the wilderness starts; this and the next two are in granules */
	u64 used;
	u64 granules;
	u32 shift;
	bool damaged;		 /* a client overwrote a link */
	unsigned long filled[3]; /* a bit for each bin that has a hole */
	struct bitset begins;
	struct bitset ends;
	u32 head[]; /* of each filled bin; always a true hole of that bin */
};

/* Most words of these sets have several members, so the summaries are seldom needed. */
static __always_inline void dense_add(struct bitset *set, u64 n)
{
	unsigned long *word = &set->level[0][n / 64], bits = *word;

	if (likely(bits))
		*word = bits | 1ULL << n % 64;
	else
		bitset_add(set, n);
}

static __always_inline void dense_remove(struct bitset *set, u64 n)
{
	unsigned long *word = &set->level[0][n / 64], bits = *word & ~(1ULL << n % 64);

	if (likely(bits))
		*word = bits;
	else
		bitset_remove(set, n);
}

static __always_inline u64 dense_next(const struct bitset *set, u64 n)
{
	u64 bits = set->level[0][n / 64] >> n % 64;

	return likely(bits) ? n + __ffs64(bits) : bitset_next(set, n);
}

static inline struct segfit *segfit_of(struct heap *heap)
{
	return (struct segfit *)heap->state;
}

static __always_inline u64 bin_of(u64 size)
{
	u32 step;

	if (size < EXACT_BINS)
		return size;
	step = ilog2(size) - STEP_BITS;
	return EXACT_BINS + ((step + STEP_BITS - EXACT_BITS - 1) << STEP_BITS) + (size >> step);
}

/* Whether a hole starts at `at`, which may be any number. */
static __always_inline bool is_hole(const struct segfit *fit, u64 at)
{
	return at < fit->top &&
	       (fit->ends.level[0][at / 64] & ~fit->begins.level[0][at / 64]) >> at % 64 & 1;
}

static __always_inline u64 hole_size(const struct segfit *fit, u64 at)
{
	return dense_next(&fit->begins, at) - at;
}

/* The first bin from `bin` up that has a hole, or MAX_BINS. */
static __always_inline u64 filled_bin(const struct segfit *fit, u64 bin)
{
	u64 word = fit->filled[bin / 64] >> bin % 64;

	if (word)
		return bin + __ffs64(word);
	if (bin < 64 && fit->filled[1])
		return 64 + __ffs64(fit->filled[1]);
	return bin < 128 && fit->filled[2] ? 128 + __ffs64(fit->filled[2]) : MAX_BINS;
}

/* segfit_inspect.c */
struct span first_in_bin(struct heap *heap, u64 bin);
/* NO_SPAN at the end of the bin, or at a link that is not to be believed. */
struct span next_in_bin(struct heap *heap, struct span hole);

void segfit_extent(struct heap *heap, u64 offset, struct alloclab_extent *extent);
void segfit_gaps(struct heap *heap, struct gaps *gaps);
walk_step segfit_next_free;
const char *segfit_check(struct heap *heap);

#endif
