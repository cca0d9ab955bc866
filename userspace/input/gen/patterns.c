// SPDX-License-Identifier: GPL-2.0
/* The classic patterns of lifetime. Each frees all of its blocks in the end. */
#include "input/gen/generator.h"

enum { LIVE, MIN, MAX };

#define SETTINGS(live, max)                                                                  \
	((const struct setting[]){                                                           \
		{ "live", "the most blocks held at once", .least = 1, .most = 1 << 24,       \
		  .preset = (live) },                                                        \
		{ "min", "the smallest size", .least = 1, .most = 1 << 30, .preset = 8 },    \
		{ "max", "the largest size", .least = 1, .most = 1 << 30, .preset = (max) }, \
		{ NULL } })

static int configure(const u64 *value, char *why)
{
	if (value[MIN] > value[MAX])
		return explain(why, -EINVAL, "min=%llu is above max=%llu", value[MIN], value[MAX]);
	return 0;
}

/* As in real programs, small sizes are the most common: each power of two is as likely. */
static u64 draw_size(struct workload *work)
{
	u64 min = work->value[MIN], max = work->value[MAX];
	u64 octaves = max_t(u64, ilog2((max - 1) | 1) + 1, ilog2(min) + 1) - ilog2(min);
	u64 low = 1ULL << (ilog2(min) + random_below(&work->random, octaves));
	u64 high = min(2 * low, max);

	low = max(low, min);
	return low + random_below(&work->random, high - low + 1);
}

/* Calls and returns: it goes to a random depth, up or down, again and again. */
static void stack_turn(struct workload *work)
{
	u64 *depth = &work->round;

	if (work->held.count == *depth)
		*depth = random_below(&work->random, work->value[LIVE] + 1);
	else if (work->held.count < *depth)
		hold(work, draw_size(work));
	else
		drop_latest(work);
}

/* Fills up, and then puts each new block in the place of the one that `victim` picks. */
static void replace(struct workload *work, u64 victim)
{
	struct held_block *block;

	if (work->held.count < work->value[LIVE]) {
		hold(work, draw_size(work));
		return;
	}
	block = &work->held.items[victim % work->held.count];
	emit_free(work, block->name);
	block->name = emit_alloc(work, draw_size(work));
}

static void queue_turn(struct workload *work)
{
	replace(work, work->made);
}

static void random_turn(struct workload *work)
{
	replace(work, random_next(&work->random));
}

/* Each vector grows by half at a time, and starts again when it would pass the largest size. */
static void vectors_turn(struct workload *work)
{
	struct held_block *block;

	if (work->held.count < work->value[LIVE]) {
		hold(work, work->value[MIN]);
		return;
	}
	block = &work->held.items[random_below(&work->random, work->held.count)];
	block->size += block->size / 2 + 1;
	if (block->size <= work->value[MAX]) {
		emit(work, (struct step){ ALLOCLAB_REALLOC, block->name, .size = block->size });
		return;
	}
	emit_free(work, block->name);
	block->size = work->value[MIN];
	block->name = emit_alloc(work, block->size);
}

/* Like a compiler's passes: each builds with one size, then drops all but a sixteenth. */
static void phases_turn(struct workload *work)
{
	u64 size = draw_size(work);

	if (work->kept > work->value[LIVE] / 2) {
		while (work->held.count)
			drop_latest(work);
		work->kept = 0;
	}
	while (work->held.count < work->value[LIVE] && !is_done(work))
		hold(work, size);
	thin_out(work, 16);
}

#define PATTERN(name, help, count, live, max)                                \
	(&(const struct generator){ #name, help, SETTINGS(live, max), count, \
				    .configure = configure, .turn = name##_turn })

const struct generator *const block_generators[] = {
	PATTERN(stack, "the last block allocated is the first freed", 20000, 1000, 1024),
	PATTERN(queue, "the first block allocated is the first freed", 20000, 1000, 1024),
	PATTERN(random, "blocks with random sizes and lifetimes", 20000, 1000, 1024),
	PATTERN(vectors, "vectors that grow by realloc", 1000, 100, 16384),
	PATTERN(phases, "phases of one size each, which leave survivors", 20000, 1000, 1024),
	&worst_generator,
	NULL,
};
