// SPDX-License-Identifier: GPL-2.0
/* The executor: runs a batch of requests, in either home. */
#include "core/fast.h"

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

int batch_check(const struct alloclab_request *requests, u32 count)
{
	if (count > ALLOCLAB_MAX_BATCH)
		return -E2BIG;
	for (u32 i = 0; i < count; i++)
		if (!request_is_valid(&requests[i], i))
			return -EINVAL;
	return 0;
}

static inline u64 block_of(const struct alloclab_request *request,
			   const struct alloclab_result *results)
{
	return request->flags & ALLOCLAB_EARLIER ? results[request->block].offset : request->block;
}

/* Runs requests from `done` on for as long as this CPU's cache can serve them. */
static u32 run_hits(struct arena *arena, const struct alloclab_request *requests,
		    struct alloclab_result *results, u32 done, u32 end)
{
	bool shared = env_shared(arena->books.lock.shared);
	struct percpu *layer = arena->fast;
	void *cache;

	if (!fast_enter(layer, &cache))
		return done;
	for (; done < end; done++) {
		const struct alloclab_request *request = &requests[done];
		u64 offset, granule, tag;

		if (request->op == ALLOCLAB_ALLOC && !request->align) {
			if (!percpu_tag(layer, request->size, &tag) ||
			    !percpu_pop(layer, cache, tag, &offset))
				break;
		} else if (request->op == ALLOCLAB_FREE && !(request->flags & ALLOCLAB_STALE)) {
			offset = block_of(request, results);
			if (!percpu_granule(layer, offset, &granule) ||
			    !percpu_push(layer, cache, granule, &tag, shared))
				break;
		} else {
			break;
		}
		results[done] =
			(struct alloclab_result){ .offset = offset, .size = layer->size[tag] };
	}
	env_local_leave();
	return done;
}

/* A block from this batch is in the cache already, and so is block 0 after the first time. */
static inline u64 likely_block(const struct alloclab_request *request)
{
	return request->op == ALLOCLAB_ALLOC || request->flags ? 0 : request->block;
}

u32 batch_run(struct arena *arena, const struct client *client,
	      const struct alloclab_request *requests, struct alloclab_result *results, u32 count)
{
	u32 done = 0;

	while (done < count) {
		struct alloclab_request request;

		if (arena->fast != &percpu_off)
			done = run_hits(arena, requests, results, done,
					min(count, done + MAX_HITS));
		if (done == count)
			break;
		if (arena->books.has_ledger && done + LOOK_AHEAD < count)
			map_prefetch(&arena->books.ledger,
				     likely_block(&requests[done + LOOK_AHEAD]));
		request = requests[done];
		request.block = block_of(&request, results);
		arena_request(arena, client, &request, &results[done++]);
		env_yield();
		if (env_interrupted() || (request.flags & ALLOCLAB_VITAL &&
					  results[done - 1].status == ALLOCLAB_NO_MEMORY))
			break;
	}
	return done;
}
