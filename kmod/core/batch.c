// SPDX-License-Identifier: GPL-2.0
/* Runs a batch of requests, so that a client makes one system call for many. */
#include "core/batch.h"

#include "core/heap.h"

/* The most requests between two chances for other tasks to run. */
#define MAX_HITS 1024

/* How many requests early a block's ledger entry is fetched. */
#define LOOK_AHEAD 4

static bool names_a_block(u8 op)
{
	return op >= ALLOCLAB_FREE && op <= ALLOCLAB_WRITE;
}

static bool request_is_valid(const struct alloclab_request *request, u32 index)
{
	if (!request->op || request->op >= ALLOCLAB_OP_END || request->reserved)
		return false;
	if (!(request->flags & ~ALLOCLAB_VITAL))
		return true;
	if (request->flags & ~(ALLOCLAB_EARLIER | ALLOCLAB_STALE | ALLOCLAB_VITAL) ||
	    !names_a_block(request->op))
		return false;
	return !(request->flags & ALLOCLAB_EARLIER) || request->block < index;
}

/* Returns 0, -E2BIG, or -EINVAL if any request is malformed. */
int batch_check(const struct alloclab_request *requests, u32 count)
{
	if (count > ALLOCLAB_MAX_BATCH)
		return -E2BIG;
	for (u32 i = 0; i < count; i++)
		if (!request_is_valid(&requests[i], i))
			return -EINVAL;
	return 0;
}

/* A block from this batch is in the CPU's cache already, and so is block 0 after the first time. */
static inline u64 likely_block(const struct alloclab_request *request)
{
	return request->op == ALLOCLAB_ALLOC || request->flags ? 0 : request->block;
}

/**
 * batch_run() - serve a batch of requests, in order
 * @arena: the arena
 * @client: who is asking, or NULL for the calling task
 * @requests: a batch that batch_check() has passed
 * @results: receives one for each request
 * @count: how many there are
 *
 * Return: how many were served: fewer than @count if a signal came, or if an ALLOCLAB_VITAL request
 * got no memory.
 */
u32 batch_run(struct arena *arena, const struct client *client,
	      const struct alloclab_request *requests, struct alloclab_result *results, u32 count)
{
	u32 done = 0;

	while (done < count) {
		struct alloclab_request request;

		if (arena->fast != &percpu_off)
			done = arena->heap->ops->run_hits(arena->heap, requests, results, done,
							  min(count, done + MAX_HITS));
		if (done == count)
			break;
		if (arena_has_ledger(arena) && done + LOOK_AHEAD < count)
			map_prefetch(&arena->ledger, likely_block(&requests[done + LOOK_AHEAD]));
		request = requests[done];
		request.block = batch_block(&request, results);
		arena_request(arena, client, &request, &results[done++]);
		cond_resched();
		if (env_interrupted() || (request.flags & ALLOCLAB_VITAL &&
					  results[done - 1].status == ALLOCLAB_NO_MEMORY))
			break;
	}
	return done;
}
