// SPDX-License-Identifier: GPL-2.0
/*
 * Turns steps into a batch of requests, and their results into outcomes.
 *
 * A request for a block that the same batch allocates names that request instead of an offset, so
 * a trace needs one call for hundreds of steps.
 */
#include "run/batch.h"

#define WRITE_FILL 'W'

/* ---- From steps to requests ---- */

static void aim_at_root(const struct roots *roots, struct alloclab_request *request,
			const struct step *step)
{
	request->root = step->name == NO_NAME ? 0 : root_of_name(roots, step->name);
	if (step_has_source(step))
		request->source =
			step->source == NO_NAME ? ALLOCLAB_NONE : root_of_name(roots, step->source);
}

static __always_inline void aim_at_block(struct replay *replay, struct alloclab_request *request,
					 const struct step *step)
{
	struct named_block *block;

	if (step->op == ALLOCLAB_ALLOC) {
		block = blocks_renew(&replay->blocks, step->name, step->site);
	} else {
		block = block_named(&replay->blocks, step->name);
		if (unlikely(!block)) {
			request->block = step->name == NO_NAME ? step->offset : ALLOCLAB_NONE;
			if (step->op != ALLOCLAB_REALLOC)
				return;
			block = blocks_renew(&replay->blocks, step->name, step->site);
		}
		request->block = block->pending ? block->pending - 1 : block->offset;
		request->flags = (block->pending ? ALLOCLAB_EARLIER : 0) |
				 (block->freed ? ALLOCLAB_STALE : 0);
	}
	if (unlikely(block->freed))
		return;
	replay->touched[replay->count] = block - replay->blocks.all.items;
	if (step->op == ALLOCLAB_FREE) {
		block->freed = true;
		block->freed_at = step->site;
	} else if (step->op <= ALLOCLAB_REALLOC) {
		block->pending = replay->count + 1;
	}
}

void batch_add(struct replay *replay, const struct step *step)
{
	struct alloclab_request *request = &replay->requests[replay->count];

	if (!replay->count)
		replay->steps = step;
	*request = (struct alloclab_request){ .op = step->op,
					      .fill = WRITE_FILL,
					      .site = step->site,
					      .size = step->size,
					      .align = step->align };
	replay->touched[replay->count] = NO_NAME;
	if (replay->collected || step->op > ALLOCLAB_WRITE)
		aim_at_root(&replay->roots, request, step);
	else
		aim_at_block(replay, request, step);
	if (replay->needs_memory)
		request->flags |= ALLOCLAB_VITAL;
	replay->count++;
}

/*
 * The same for a trace's step. Each of its names is the only one for its block and is never stale,
 * so the name itself can be the block's index, and there is little to decide.
 */
static __always_inline void add_plain(struct replay *replay, const struct step *step, u32 index)
{
	struct blocks *blocks = &replay->blocks;
	struct named_block *block;
	bool earlier;

	while (unlikely(step->name >= blocks->all.count))
		blocks_bind_new(blocks, blocks->all.count);
	block = &blocks->all.items[step->name];
	earlier = !!block->pending & (step->op != ALLOCLAB_ALLOC);
	replay->requests[index] = (struct alloclab_request){
		.op = step->op,
		.flags = earlier * ALLOCLAB_EARLIER,
		.fill = WRITE_FILL,
		.site = step->site,
		.block = earlier ? block->pending - 1 : block->offset,
		.size = step->size,
		.align = step->align,
	};
	replay->touched[index] = step->name;
	block->freed = step->op == ALLOCLAB_FREE;
	block->pending = index + 1;
}

/* ---- From results to outcomes ---- */

int batch_fetch_faults(struct replay *replay)
{
	union alloclab_record record;

	replay->faults.count = 0;
	while (replay->guarded && alloclab_walk(replay->lab, ALLOCLAB_WALK_FAULTS,
						&replay->fault_cursor, &record, 1) > 0)
		*vector_push(&replay->faults) = record.fault;
	replay->totals.faults += replay->faults.count;
	return replay->faults.count;
}

static u64 block_of(const struct replay *replay, u32 index)
{
	const struct alloclab_request *request = &replay->requests[index];

	return request->flags & ALLOCLAB_EARLIER ? replay->results[request->block].offset :
						   request->block;
}

static int send(struct replay *replay, char *why)
{
	u64 start = ktime_get_ns();
	int done = alloclab_run(replay->lab, replay->requests, replay->results, replay->count);

	/* A signal that leaves us alive, such as a stop, cuts a batch short. The rest go singly. */
	for (u32 i = done; done >= 0 && i < replay->count; i += done) {
		struct alloclab_request request = replay->requests[i];

		if (i && replay->needs_memory &&
		    replay->results[i - 1].status == ALLOCLAB_NO_MEMORY) {
			replay->count = i;
			break;
		}
		request.block = block_of(replay, i);
		request.flags &= ~ALLOCLAB_EARLIER;
		done = alloclab_run(replay->lab, &request, &replay->results[i], 1);
	}
	replay->totals.ns += ktime_get_ns() - start;
	if (done < 0)
		return explain(why, done, "the arena refused a batch: %s", strerror(-done));
	return 0;
}

static __always_inline void settle(struct replay *replay, u32 index)
{
	u32 touched = replay->touched[index], op = replay->requests[index].op;
	struct named_block *block;

	if (touched == NO_NAME)
		return;
	block = &replay->blocks.all.items[touched];
	block->offset = replay->results[index].offset;
	block->pending = 0;
	if (unlikely(replay->blocks.indexed) && op <= ALLOCLAB_REALLOC) {
		if (op != ALLOCLAB_ALLOC)
			blocks_note_returned(&replay->blocks, block_of(replay, index));
		if (op != ALLOCLAB_FREE)
			blocks_note_granted(&replay->blocks, block->offset, touched);
	}
}

static void fill_outcome(struct replay *replay, u32 index, struct outcome *outcome)
{
	outcome->requested = true;
	outcome->request = replay->requests[index];
	outcome->request.block = block_of(replay, index);
	outcome->request.flags &= ~ALLOCLAB_EARLIER;
	outcome->result = replay->results[index];
	if (index == replay->count - 1) {
		outcome->fault_count = batch_fetch_faults(replay);
		outcome->faults = replay->faults.items;
	}
}

int batch_announce(struct replay *replay, const struct outcome *outcome)
{
	u32 status = outcome->result.status;
	bool notable = status || outcome->leaked != ALLOCLAB_NONE || outcome->fault_count ||
		       outcome->step->op == STEP_SHOW;

	if (replay->totals.stopped)
		return 0;
	replay->totals.failed += status == ALLOCLAB_NO_MEMORY;
	replay->totals.rejected += status > ALLOCLAB_NO_MEMORY;
	replay->totals.leaked += outcome->leaked != ALLOCLAB_NONE;
	replay->totals.stopped = (status == ALLOCLAB_NO_MEMORY && replay->needs_memory) ||
				 (status == ALLOCLAB_CORRUPT && !replay->script);
	if (!replay->options.watch || (replay->options.notable && !notable))
		return 0;
	return replay->options.watch(outcome, replay->options.arg);
}

int batch_flush(struct replay *replay, char *why)
{
	bool tell_all = replay->guarded || (replay->options.watch && !replay->options.notable);
	int result = replay->count ? send(replay, why) : 0;

	for (u32 i = 0; !result && i < replay->count; i++) {
		settle(replay, i);
		if (unlikely(tell_all || replay->results[i].status)) {
			struct outcome outcome = { &replay->steps[i], .leaked = ALLOCLAB_NONE };

			fill_outcome(replay, i, &outcome);
			result = batch_announce(replay, &outcome);
		}
	}
	replay->totals.requests += replay->count;
	replay->count = 0;
	return result;
}

int batch_trace(struct replay *replay, const struct step *steps, size_t count, char *why)
{
	int result = 0;

	for (size_t done = 0; done < count && !result && !replay->totals.stopped; done += BATCH) {
		u32 size = min_t(u64, count - done, BATCH);

		for (u32 i = 0; i < size; i++)
			blocks_prefetch(&replay->blocks, steps[done + i].name);
		for (u32 i = 0; i < size; i++)
			add_plain(replay, &steps[done + i], i);
		replay->steps = steps + done;
		replay->count = size;
		result = batch_flush(replay, why);
	}
	return result;
}

int batch_alone(struct replay *replay, struct outcome *outcome, char *why)
{
	int error;

	batch_add(replay, outcome->step);
	error = send(replay, why);
	if (!error) {
		settle(replay, 0);
		fill_outcome(replay, 0, outcome);
		replay->totals.requests++;
	}
	replay->count = 0;
	return error;
}
