// SPDX-License-Identifier: GPL-2.0
/*
 * A worker's batch in a manual arena.
 *
 * A worker marks a block's bytes as taken after it is granted, and unmarks them before it asks to
 * free or move it. So a byte that is found marked was granted to two workers at once.
 */
#include "stress.h"

static void mark(struct session *session, const struct item *block, u8 taken)
{
	struct target *target = session->target;

	require(block->offset + block->size <= target->file.arena.size);
	for (u64 i = block->offset / 8; i < (block->offset + block->size + 7) / 8; i++)
		require(__atomic_exchange_n(&target->taken[i], taken, __ATOMIC_SEQ_CST) != taken);
}

static u64 *stamp_in(const struct session *session, u64 offset)
{
	return (u64 *)(session->target->memory + offset);
}

static u64 random_size(struct session *session)
{
	u64 most = PICK(&session->seed, 56, 56, 56, 56, 56, 250, 250, 1000, 5000);

	return 8 + random_below(&session->seed,
				strcmp(session->target->file.arena.spec, "pool") ? most : 56);
}

static struct alloclab_request next_request(struct session *session, struct item *block, bool last)
{
	if (!block->stamp)
		return last ? FREE(ALLOCLAB_NONE) : ALLOC(random_size(session));
	require(*stamp_in(session, block->offset) == block->stamp);
	mark(session, block, 0);
	if (last || random_below(&session->seed, 5))
		return FREE(block->offset);
	return (struct alloclab_request){ ALLOCLAB_REALLOC, .block = block->offset,
					  .size = random_size(session) };
}

static void apply_result(struct session *session, struct item *block,
			 const struct alloclab_request *request,
			 const struct alloclab_result *result)
{
	if (request->op == ALLOCLAB_FREE) {
		require(result->status == ALLOCLAB_OK);
		block->stamp = 0;
		return;
	}
	require(result->status == ALLOCLAB_OK || result->status == ALLOCLAB_NO_MEMORY);
	if (result->status == ALLOCLAB_OK) {
		require(result->size >= request->size);
		block->offset = result->offset;
		block->size = request->size;
	}
	if (result->status == ALLOCLAB_OK && request->op == ALLOCLAB_ALLOC) {
		block->stamp = *stamp_in(session, block->offset) = next_stamp(session);
		__atomic_fetch_add(&session->target->allocs, 1, __ATOMIC_RELAXED);
	}
	if (block->stamp)
		mark(session, block, 1);
}

u32 churn_blocks(struct session *session, bool last)
{
	struct alloclab_request requests[HELD];
	struct alloclab_result results[HELD];
	struct item *chosen[HELD];
	u32 count = 0;

	for (u32 i = 0; i < HELD; i++) {
		if (!last && !random_below(&session->seed, 3))
			continue;
		chosen[count] = &session->held[i];
		requests[count++] = next_request(session, &session->held[i], last);
	}
	require(run_batch(session->target->file.fd, requests, results, count) == count);
	for (u32 i = 0; i < count; i++)
		apply_result(session, chosen[i], &requests[i], &results[i]);
	return count;
}
