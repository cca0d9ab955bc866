// SPDX-License-Identifier: GPL-2.0
/*
 * Turns steps into batches of requests, and their results into outcomes.
 *
 * A request for a block that the same batch allocates names that request instead of an offset, so
 * a trace needs one call for hundreds of steps. The few steps whose meaning depends on a result,
 * such as a free by offset, run alone.
 */
#include "trace/ahead.h"
#include "trace/blocks.h"
#include "trace/progress.h"
#include "trace/replay.h"

#define BATCH	   512
#define WRITE_FILL 0x57 /* 'W' */

struct replay {
	struct alloclab *lab;
	struct source *source;
	struct replay_options options;
	struct replay_totals totals;
	struct blocks blocks;
	bool collected;
	bool guarded;
	bool script;
	bool needs_memory; /* a program of objects, which cannot go on without one */

	u64 fault_cursor;
	VECTOR(struct alloclab_fault) faults;

	/* The batch: request i comes from steps[i], and concerns the block at index touched[i]. */
	const struct step *steps;
	u32 count;
	u32 touched[BATCH];
	struct alloclab_request requests[BATCH];
	struct alloclab_result results[BATCH];
};

static int fetch_faults(struct replay *replay)
{
	union alloclab_record record;

	replay->faults.count = 0;
	while (replay->guarded &&
	       alloclab_walk(replay->lab, ALLOCLAB_WALK_FAULTS, &replay->fault_cursor, &record, 1) > 0)
		*vector_push(&replay->faults) = record.fault;
	replay->totals.faults += replay->faults.count;
	return replay->faults.count;
}

struct replay *replay_new(struct alloclab *lab, struct source *source,
			  const struct replay_options *options)
{
	struct replay *replay = xcalloc(1, sizeof(*replay));

	replay->lab = lab;
	replay->source = source;
	if (options)
		replay->options = *options;
	replay->collected = alloclab_info(lab)->collected;
	replay->guarded = strstr(alloclab_info(lab)->spec, "guard=on");
	replay->script = !source || source_info(source)->script;
	replay->needs_memory = source && source_info(source)->objects &&
			       !(replay->script && replay->collected);
	/* So that each of the guard's faults is tied to its line. */
	replay->options.single |= replay->guarded && replay->script;
	/* A named arena may have had faults before. */
	fetch_faults(replay);
	replay->totals.faults = 0;
	return replay;
}

void replay_free(struct replay *replay)
{
	if (!replay)
		return;
	blocks_destroy(&replay->blocks);
	free(replay->faults.items);
	free(replay);
}

/* ---- From steps to requests ---- */

static u64 root_of(u32 name)
{
	return name == NO_NAME ? ALLOCLAB_NONE : name;
}

static void aim_at_root(struct alloclab_request *request, const struct step *step)
{
	request->root = step->name == NO_NAME ? 0 : step->name;
	if (step->op == ALLOCLAB_LET || step->op == ALLOCLAB_GET || step->op == ALLOCLAB_SET)
		request->source = root_of(step->source);
}

static __always_inline struct named_block *renew(struct replay *replay, const struct step *step)
{
	struct named_block *block = block_named(&replay->blocks, step->name);

	if (unlikely(!block || block->names > 1))
		block = blocks_bind_new(&replay->blocks, step->name);
	block->freed = false;
	block->allocated_at = step->site;
	return block;
}

static __always_inline void aim_at_block(struct replay *replay, struct alloclab_request *request,
					 const struct step *step)
{
	struct named_block *block;

	if (step->op == ALLOCLAB_ALLOC) {
		block = renew(replay, step);
	} else {
		block = block_named(&replay->blocks, step->name);
		if (unlikely(!block)) {
			request->block = step->name == NO_NAME ? step->offset : ALLOCLAB_NONE;
			if (step->op != ALLOCLAB_REALLOC)
				return;
			block = renew(replay, step);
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

static __always_inline void enqueue(struct replay *replay, const struct step *step)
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
		aim_at_root(request, step);
	else
		aim_at_block(replay, request, step);
	replay->count++;
}

/*
 * The same for a trace's step. Each of its names is the only one for its block and is never stale,
 * so the name itself can be the block's index, and there is little to decide.
 */
static __always_inline void enqueue_plain(struct replay *replay, const struct step *step, u32 index)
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

static u64 block_of(const struct replay *replay, u32 index)
{
	const struct alloclab_request *request = &replay->requests[index];

	return request->flags & ALLOCLAB_EARLIER ? replay->results[request->block].offset :
						   request->block;
}

static int send(struct replay *replay, char *why)
{
	u64 start = env_now_ns();
	int done = alloclab_run(replay->lab, replay->requests, replay->results, replay->count);

	/* A signal that leaves us alive, such as a stop, cuts a batch short. The rest go singly. */
	for (u32 i = done; done >= 0 && i < replay->count; i += done) {
		struct alloclab_request request = replay->requests[i];

		request.block = block_of(replay, i);
		request.flags &= ~ALLOCLAB_EARLIER;
		done = alloclab_run(replay->lab, &request, &replay->results[i], 1);
	}
	replay->totals.ns += env_now_ns() - start;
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
		outcome->fault_count = fetch_faults(replay);
		outcome->faults = replay->faults.items;
	}
}

static int announce(struct replay *replay, const struct outcome *outcome)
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

static int flush(struct replay *replay, char *why)
{
	bool tell_all = replay->guarded || (replay->options.watch && !replay->options.notable);
	int result = replay->count ? send(replay, why) : 0;

	for (u32 i = 0; !result && i < replay->count; i++) {
		settle(replay, i);
		if (unlikely(tell_all || replay->results[i].status)) {
			struct outcome outcome = { &replay->steps[i], .leaked = ALLOCLAB_NONE };

			fill_outcome(replay, i, &outcome);
			result = announce(replay, &outcome);
		}
	}
	replay->totals.requests += replay->count;
	replay->count = 0;
	return result;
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
	block = renew(replay, outcome->step);
	block->offset = outcome->result.offset;
	blocks_note_granted(blocks, block->offset, block - blocks->all.items);
}

static int request_alone(struct replay *replay, struct outcome *outcome, char *why)
{
	const struct step *step = outcome->step;
	struct named_block *block;
	int error;

	enqueue(replay, step);
	error = send(replay, why);
	if (!error) {
		settle(replay, 0);
		fill_outcome(replay, 0, outcome);
		replay->totals.requests++;
	}
	replay->count = 0;
	if (error || replay->collected)
		return error;
	if (step->op == ALLOCLAB_FREE && step->name == NO_NAME && outcome->result.size) {
		block = block_at(&replay->blocks, step->offset);
		if (block)
			mark_freed(replay, block, step);
	} else if (step->op == ALLOCLAB_REALLOC && outcome->result.offset != outcome->request.block &&
		   block_named(&replay->blocks, step->name)->names > 1) {
		part_from_aliases(replay, outcome);
	}
	return 0;
}

static noinline int run_alone(struct replay *replay, const struct step *step, char *why)
{
	struct outcome outcome = { step, .leaked = ALLOCLAB_NONE };
	int result = flush(replay, why);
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
	return result ?: announce(replay, &outcome);
}

/* ---- The interface ---- */

static int run_plain(struct replay *replay, const struct step *steps, size_t count, char *why)
{
	int result = 0;

	for (size_t done = 0; done < count && !result && !replay->totals.stopped; done += BATCH) {
		u32 size = smaller(count - done, BATCH);

		for (u32 i = 0; i < size; i++)
			blocks_prefetch(&replay->blocks, steps[done + i].name);
		for (u32 i = 0; i < size; i++)
			enqueue_plain(replay, &steps[done + i], i);
		replay->steps = steps + done;
		replay->count = size;
		result = flush(replay, why);
	}
	return result;
}

int replay_steps(struct replay *replay, const struct step *steps, size_t count, char *why)
{
	int result = 0;

	if (!replay->script && !replay->needs_memory && !replay->collected && !replay->options.single)
		return run_plain(replay, steps, count, why);
	for (size_t i = 0; i < count && !result && !replay->totals.stopped; i++) {
		if (unlikely(replay->options.single || runs_alone(replay, &steps[i]))) {
			result = run_alone(replay, &steps[i], why);
			continue;
		}
		enqueue(replay, &steps[i]);
		if (replay->count == BATCH)
			result = flush(replay, why);
	}
	return result ?: flush(replay, why);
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
	int count = fetch_faults(replay);

	*faults = replay->faults.items;
	return count;
}

u64 replay_block(const struct replay *replay, u32 name)
{
	const struct named_block *block = block_named(&replay->blocks, name);

	return block_is_live(block) ? block->offset : ALLOCLAB_NONE;
}

u32 replay_name_at(struct replay *replay, u64 offset)
{
	struct named_block *block = block_at(&replay->blocks, offset);

	return block ? block_name(&replay->blocks, block) : NO_NAME;
}
