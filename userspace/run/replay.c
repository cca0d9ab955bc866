// SPDX-License-Identifier: GPL-2.0
/*
 * Decides how each step runs. Most join a batch. The few whose meaning depends on a result, such
 * as a free by offset, run alone; so do those that can only be a mistake.
 */
#include "input/read/ahead.h"
#include "run/batch.h"
#include "run/progress.h"

struct replay *replay_new(struct alloclab *lab, struct source *source,
			  const struct replay_options *options)
{
	struct replay *replay = xcalloc(1, sizeof(*replay));

	replay->lab = lab;
	replay->source = source;
	replay->options = *options;
	replay->collected = alloclab_info(lab)->collected;
	replay->roots.shared = replay->collected && alloclab_info(lab)->named;
	replay->guarded = alloclab_info(lab)->guarded;
	replay->script = source_info(source)->script;
	replay->needs_memory =
		source_info(source)->objects && !(replay->script && replay->collected);
	/* So that each of the guard's faults is tied to its line. */
	replay->options.single |= replay->guarded && replay->script;
	/* A named arena may have had faults before. */
	batch_fetch_faults(replay);
	replay->totals.faults = 0;
	return replay;
}

void replay_free(struct replay *replay)
{
	if (!replay)
		return;
	blocks_destroy(&replay->blocks);
	free(replay->roots.claimed.items);
	free(replay->faults.items);
	free(replay);
}

/* ---- Steps that run alone ---- */

static __always_inline bool may_leak(const struct step *step, const struct named_block *block)
{
	return (step->op == ALLOCLAB_ALLOC || step->op == ALLOCLAB_LET) && block_is_live(block) &&
	       block->names == 1;
}

static __always_inline bool runs_alone(const struct replay *replay, const struct step *step)
{
	const struct named_block *block;

	if (!replay->script || replay->collected || step->op == STEP_SHOW)
		return step->op == STEP_SHOW;
	block = block_named(&replay->blocks, step->name);
	switch (step->op) {
	case ALLOCLAB_ALLOC:
		return may_leak(step, block);
	case ALLOCLAB_LET:
		return true;
	default:
		return !block || block->freed || (step->op == ALLOCLAB_REALLOC && block->names > 1);
	}
}

static void mark_freed(struct replay *replay, struct named_block *block, const struct step *step)
{
	block->freed = true;
	block->freed_at = step->site;
	blocks_note_returned(&replay->blocks, block->offset);
}

/* As in C, a realloc that moves a block leaves its other names pointing at freed memory. */
static void part_from_aliases(struct replay *replay, const struct outcome *outcome)
{
	struct blocks *blocks = &replay->blocks;
	struct named_block *block = block_named(blocks, outcome->step->name);

	block->offset = outcome->request.block;
	mark_freed(replay, block, outcome->step);
	block = blocks_renew(blocks, outcome->step->name, outcome->step->site);
	block->offset = outcome->result.offset;
	blocks_note_granted(blocks, block->offset, block - blocks->all.items);
}

static int request_alone(struct replay *replay, struct outcome *outcome, char *why)
{
	const struct step *step = outcome->step;
	struct named_block *block;
	int error = batch_alone(replay, outcome, why);

	if (error || replay->collected)
		return error;
	if (step->op == ALLOCLAB_FREE && step->name == NO_NAME && outcome->result.size) {
		block = block_at(&replay->blocks, step->offset);
		if (block)
			mark_freed(replay, block, step);
	} else if (step->op == ALLOCLAB_REALLOC &&
		   outcome->result.offset != outcome->request.block &&
		   block_named(&replay->blocks, step->name)->names > 1) {
		part_from_aliases(replay, outcome);
	}
	return 0;
}

static noinline int run_alone(struct replay *replay, const struct step *step, char *why)
{
	struct outcome outcome = { step, .leaked = ALLOCLAB_NONE };
	int result = batch_flush(replay, why);
	bool is_let = step->op == ALLOCLAB_LET && !replay->collected;
	struct named_block *block = block_named(&replay->blocks, step->name);
	struct named_block *value = is_let ? block_named(&replay->blocks, step->source) : NULL;

	if (result || replay->totals.stopped)
		return result;
	/* Like a null pointer, the name of a failed allocation does not go stale. */
	if (block && block->offset == ALLOCLAB_NONE)
		block->freed = false;
	if (block) {
		outcome.allocated_at = block->allocated_at;
		outcome.freed_at = block->freed ? block->freed_at : 0;
	}
	if (may_leak(step, block) && block != value)
		outcome.leaked = block->offset;
	if (is_let)
		blocks_bind(&replay->blocks, step->name, value);
	else if (step->op != STEP_SHOW)
		result = request_alone(replay, &outcome, why);
	return result ?: batch_announce(replay, &outcome);
}

/* ---- The interface ---- */

int replay_steps(struct replay *replay, const struct step *steps, size_t count, char *why)
{
	int result = roots_claim(&replay->roots, replay->lab, steps, count, why);

	if (!replay->script && !replay->needs_memory && !replay->collected &&
	    !replay->options.single)
		return batch_trace(replay, steps, count, why);
	for (size_t i = 0; i < count && !result && !replay->totals.stopped; i++) {
		if (unlikely(replay->options.single || runs_alone(replay, &steps[i]))) {
			result = run_alone(replay, &steps[i], why);
			continue;
		}
		batch_add(replay, &steps[i]);
		if (replay->count == BATCH)
			result = batch_flush(replay, why);
	}
	return result ?: batch_flush(replay, why);
}

int replay_run(struct replay *replay, char *why)
{
	struct ahead *ahead = replay->options.ahead ? ahead_start(replay->source) : NULL;
	struct progress progress = progress_start(replay->options.progress);
	int result = 0;

	while (!result && !replay->totals.stopped) {
		const struct step *steps;
		double done = -1;
		int count = ahead ? ahead_read(ahead, &steps, &done, why) :
				    source_read(replay->source, &steps, why);

		result = count > 0 ? replay_steps(replay, steps, count, why) : count;
		if (!count)
			break;
		if (progress_is_due(&progress))
			progress_show(&progress, replay->totals.requests,
				      ahead ? done : source_progress(replay->source));
	}
	progress_end(&progress);
	ahead_stop(ahead);
	return result;
}

const struct replay_totals *replay_totals(const struct replay *replay)
{
	return &replay->totals;
}

int replay_late_faults(struct replay *replay, const struct alloclab_fault **faults)
{
	int count = batch_fetch_faults(replay);

	*faults = replay->faults.items;
	return count;
}

u32 replay_name_at(struct replay *replay, u64 offset)
{
	struct named_block *block = block_at(&replay->blocks, offset);

	return block ? block_name(&replay->blocks, block) : NO_NAME;
}

u32 replay_name_of_root(const struct replay *replay, u64 root)
{
	return name_of_root(&replay->roots, root);
}
