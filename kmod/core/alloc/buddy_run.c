// SPDX-License-Identifier: GPL-2.0
/* Runs for the per-CPU caches: one large block serves as many small ones, and is not split up. */
#include "core/alloc/buddy.h"

u64 buddy_granted(const struct spec *spec, u64 size)
{
	return roundup_pow_of_two(max(size, spec->value[BUDDY_MIN]));
}

static inline void set_run_live(struct buddy *buddy, u64 offset, u32 order, u64 count, bool live)
{
	u64 first = node_at(buddy, offset, order);

	if (count == 1) /* as it often is for large blocks */
		__assign_bit(first, buddy->live, live);
	else
		bitmap_assign_range(buddy->live, first, first + count, live);
}

u64 buddy_alloc_run(struct heap *heap, const struct alloc_request *request, u64 most, u64 *offset)
{
	struct buddy *buddy = buddy_of(heap);
	u32 wanted = ilog2(request->size) - buddy->min_shift, order = wanted, doublings;

	if (!buddy_take_smallest(heap, &order, offset))
		return 0;
	doublings = min_t(u32, order - wanted, ilog2(most));
	if (order > wanted + doublings)
		buddy_split(heap, *offset, order, wanted + doublings);
	set_run_live(buddy, *offset, wanted, BIT_ULL(doublings), true);
	return BIT_ULL(doublings);
}

/* The run goes back as the fewest blocks that make it up. */
void buddy_free_run(struct heap *heap, u64 size, u64 count, u64 offset)
{
	struct buddy *buddy = buddy_of(heap);

	set_run_live(buddy, offset, ilog2(size) - buddy->min_shift, count, false);
	for (u64 end = offset + count * size; offset < end;) {
		u32 shift = __ffs64(offset | BIT_ULL(ilog2(end - offset)));

		buddy_release(heap, offset, shift - buddy->min_shift);
		offset += BIT_ULL(shift);
	}
}
