// SPDX-License-Identifier: GPL-2.0
/* The table of roots, which grows as the program names more of them. */
#include "core/gc/gc.h"

#define FIRST_ROOTS 64
/* A table of a page is left alone, so that one client's leaving does not alter another's costs. */
#define FEW_ROOTS 1024

bool gc_resize_roots(struct gc *gc, u64 count)
{
	u64 capacity = roundup_pow_of_two(max_t(u64, count, FIRST_ROOTS));
	gc_ref *roots = env_alloc(capacity * sizeof(gc_ref));

	lock_assert_held(&gc->heap->arena->lock);
	if (!roots)
		return false;
	if (gc->mutator.roots)
		memcpy(roots, gc->mutator.roots, gc->mutator.root_count * sizeof(gc_ref));
	env_free(gc->mutator.roots, gc->root_capacity * sizeof(gc_ref));
	gc->mutator.roots = roots;
	gc->root_capacity = capacity;
	return true;
}

void gc_trim_roots(struct heap *heap)
{
	struct gc *gc = gc_of(heap);
	struct gc_mutator *mutator = &gc->mutator;

	if (gc->root_capacity <= FEW_ROOTS)
		return;
	while (mutator->root_count && !mutator->roots[mutator->root_count - 1])
		if (--mutator->root_count % GC_WORK_PER_YIELD == 0)
			cond_resched();
	/* An incremental mark may have stopped among the roots that are gone. */
	if (!gc->scanning)
		gc->scanned = min_t(u64, gc->scanned, mutator->root_count);
	if (mutator->root_count <= gc->root_capacity / 4)
		gc_resize_roots(gc, mutator->root_count);
}
