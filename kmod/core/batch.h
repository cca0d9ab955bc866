/* SPDX-License-Identifier: GPL-2.0 */
/* Batches of requests, in which one may name the block that an earlier one got. */
#ifndef ALLOCLAB_BATCH_H
#define ALLOCLAB_BATCH_H

#include "core/arena.h"

int batch_check(const struct alloclab_request *requests, u32 count);
u32 batch_run(struct arena *arena, const struct client *client,
	      const struct alloclab_request *requests, struct alloclab_result *results, u32 count);

/* The offset that a request names, given the results before it. */
static inline u64 batch_block(const struct alloclab_request *request,
			      const struct alloclab_result *results)
{
	return request->flags & ALLOCLAB_EARLIER ? results[request->block].offset : request->block;
}

#endif
