/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The timed loops, for the host and the kernel alike.
 *
 * Every allocator goes through this same source. It is inlined once for each, so that no
 * indirect call of the harness's own is timed along with it. The blocks' bytes are not touched.
 */
#ifndef ALLOCLAB_BENCH_LOOPS_H
#define ALLOCLAB_BENCH_LOOPS_H

#include "base/env.h"

#define RING_BATCHES 8

enum loop_kind {
	LOOP_PAIRS,    /* allocate `count` blocks of `size`, then free them in the same order */
	LOOP_REPLAY,   /* do `count` steps, which leave nothing live */
	LOOP_REMOTE,   /* side 0 allocates batches of `count` blocks, and side 1 frees them */
	LOOP_PARALLEL, /* both sides do LOOP_PAIRS at once */
};

struct loop_step {
	u32 op; /* ALLOCLAB_ALLOC, ALLOCLAB_FREE or ALLOCLAB_REALLOC */
	u32 slot;
	u32 size; /* of a free too, for allocators that must be told */
};

struct loop {
	u32 kind;
	u32 size;
	u32 count;
	const struct loop_step *steps;
	void **slots;
	bool failed;
	/* What each side has done so far, on cache lines of their own. */
	struct {
		u64 starts;
		u64 batches;
	} __attribute__((aligned(128))) side[2];
};

/* An allocator's calls. `free` must accept NULL, which a failed allocation leaves. */
struct loop_calls {
	void *(*alloc)(void *context, u32 size);
	void (*free)(void *context, void *block, u32 size);
	void *(*realloc)(void *context, void *block, u32 size);
};

static inline bool loop_has_two_sides(u32 kind)
{
	return kind == LOOP_REMOTE || kind == LOOP_PARALLEL;
}

static inline u64 loop_slots(u32 kind, u64 count)
{
	return count * (kind == LOOP_REMOTE ? RING_BATCHES : kind == LOOP_PARALLEL ? 2 : 1);
}

static inline u64 loop_ops(u32 kind, u64 count)
{
	return count * (kind == LOOP_REPLAY ? 1 : kind == LOOP_PARALLEL ? 4 : 2);
}

static inline bool loop_wait(struct loop *loop, const u64 *counter, u64 least)
{
	while (__atomic_load_n(counter, __ATOMIC_ACQUIRE) < least) {
		cond_resched();
		if (env_interrupted()) {
			loop->failed = true;
			return false;
		}
	}
	return true;
}

static inline void loop_announce(u64 *counter)
{
	__atomic_store_n(counter, *counter + 1, __ATOMIC_RELEASE);
}

static __always_inline void loop_fill(struct loop *loop, struct loop_calls calls, void *context,
				      void **slot, void **end, u32 size)
{
	do {
		*slot = calls.alloc(context, size);
		if (unlikely(!*slot))
			WRITE_ONCE(loop->failed, true);
	} while (++slot < end);
}

static __always_inline void loop_empty(struct loop_calls calls, void *context, void **slot,
				       void **end, u32 size)
{
	do
		calls.free(context, *slot, size);
	while (++slot < end);
}

static __always_inline void loop_pairs(struct loop *loop, struct loop_calls calls, void *context,
				       u32 side, u64 rounds)
{
	void **first = loop->slots + (u64)side * loop->count, **end = first + loop->count;
	u32 size = loop->size;

	while (rounds--) {
		loop_fill(loop, calls, context, first, end, size);
		loop_empty(calls, context, first, end, size);
	}
}

static __always_inline void loop_replay(struct loop *loop, struct loop_calls calls, void *context)
{
	const struct loop_step *end = loop->steps + loop->count;
	void **slots = loop->slots;

	for (const struct loop_step *step = loop->steps; step < end; step++) {
		void **slot = &slots[step->slot], *moved;

		if (step->op == ALLOCLAB_FREE) {
			calls.free(context, *slot, step->size);
		} else if (likely(step->op == ALLOCLAB_ALLOC)) {
			loop_fill(loop, calls, context, slot, slot + 1, step->size);
		} else if (calls.realloc && (moved = calls.realloc(context, *slot, step->size))) {
			*slot = moved;
		} else {
			loop->failed = true;
		}
	}
}

/* The producer stays at most a ring ahead of the consumer. */
static __always_inline void loop_remote(struct loop *loop, struct loop_calls calls, void *context,
					u32 side, u64 rounds)
{
	while (rounds--) {
		u64 batch = loop->side[side].batches;
		void **first = loop->slots + batch % RING_BATCHES * loop->count;
		u64 needed = side ? batch + 1 : batch < RING_BATCHES ? 0 : batch + 1 - RING_BATCHES;

		if (!loop_wait(loop, &loop->side[!side].batches, needed))
			return;
		if (side)
			loop_empty(calls, context, first, first + loop->count, loop->size);
		else
			loop_fill(loop, calls, context, first, first + loop->count, loop->size);
		loop_announce(&loop->side[side].batches);
	}
}

/* Runs one side, and returns its nanoseconds. Two sides start together. */
static __always_inline u64 loop_run(struct loop *loop, struct loop_calls calls, void *context,
				    u32 side, u64 rounds)
{
	u64 start;

	if (loop_has_two_sides(loop->kind)) {
		loop_announce(&loop->side[side].starts);
		loop_wait(loop, &loop->side[!side].starts, loop->side[side].starts);
	}
	start = ktime_get_ns();
	if (loop->kind == LOOP_REMOTE)
		loop_remote(loop, calls, context, side, rounds);
	else if (loop->kind != LOOP_REPLAY)
		loop_pairs(loop, calls, context, side, rounds);
	else
		while (rounds--)
			loop_replay(loop, calls, context);
	return ktime_get_ns() - start;
}

#endif
