// SPDX-License-Identifier: GPL-2.0
/* A batch's requests on the fast path. */
#include "core/layer/fast.h"

#include "core/batch.h"

u32 percpu_run_hits(struct heap *heap, const struct alloclab_request *requests,
		    struct alloclab_result *results, u32 done, u32 end)
{
	struct percpu *layer = percpu_of(heap);

	for (; done < end; done++) {
		const struct alloclab_request *request = &requests[done];
		struct block block;

		if (request->op == ALLOCLAB_ALLOC && !request->align) {
			if (!fast_try_alloc(layer, request->size, &block))
				break;
		} else if (request->op == ALLOCLAB_FREE && !(request->flags & ALLOCLAB_STALE)) {
			block.offset = batch_block(request, results);
			if (!fast_try_free(layer, &block))
				break;
		} else {
			break;
		}
		results[done] =
			(struct alloclab_result){ .offset = block.offset, .size = block.size };
	}
	return done;
}
