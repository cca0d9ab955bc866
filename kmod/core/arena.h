/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An arena: some memory, a stack of heaps that hand it out, and the counts of what they have done.
 * The kernel module and the library both come in through here.
 */
#ifndef ALLOCLAB_ARENA_H
#define ALLOCLAB_ARENA_H

#include "base/map.h"
#include "core/lock.h"
#include "core/spec.h"

/**
 * struct gaps - how the part of a heap that is in use divides up
 * @top: one past the highest byte in use
 * @free_bytes: in the holes below @top
 * @cached_or_dead: in blocks that no client has, but which are not free either
 * @largest: the most of those two that one request could have
 * @slack: no gap at all, such as a slab's remainder
 *
 * The other bytes below @top are live blocks and their headers.
 */
struct gaps {
	u64 top;
	u64 free_bytes;
	u64 cached_or_dead;
	u64 largest;
	u64 slack;
};

struct arena {
	struct percpu *fast; /* the per-CPU layer, if it may skip the lock; else &percpu_off */
	u8 *memory;
	u64 size;
	struct heap *heap; /* the top of the stack */
	u32 flags;	   /* ALLOCLAB_LEDGER, _COLLECTED, _GUARDED and _PLUGIN */
	u32 id;		   /* for tracepoints */

	struct arena_lock lock; /* guards the heaps, and all that follows but `spec` */
	struct alloclab_stats stats;

	/* events.c: a ring of the latest events, or NULL. */
	struct alloclab_event *log;
	u64 log_capacity;
	u64 logged;

	/* ledger.c. All is zero without ALLOCLAB_LEDGER, but that a collector has an origin too. */
	struct map ledger; /* a payload's offset -> struct ledger_entry */
	u64 ledger_shrinks_at;
	struct alloclab_origin origin; /* this and the next: of the request under way */
	struct owner *owner;
	bool at_new_peak; /* live bytes are at a peak whose gaps are not yet measured */
	struct gaps gaps_at_peak;

	/*
	 * The arena has a part of 2^n bytes for each bit n of its size, the largest first; they are
	 * a buddy's roots. This is one past the highest byte ever in use in each, or 0.
	 */
	u64 top_in_part[64];
	struct spec spec;
};

/**
 * struct arena_plan - what a new arena is to be
 * @spec: its allocator and options, such as "slab:percpu=on"
 * @size: in bytes
 * @id: names it in tracepoints
 * @events: how many of the latest to keep for ALLOCLAB_WALK_EVENTS
 * @ledger: keep each block's requested size and origin; guard=on implies it
 * @shared: several threads will use it, as is always so in the kernel
 */
struct arena_plan {
	const char *spec;
	u64 size;
	u32 id;
	u32 events;
	bool ledger;
	bool shared;
};

/**
 * struct client - who is asking
 * @owner: from owner_create(), or NULL if the client's blocks are to outlive it
 * @pid: for reports
 */
struct client {
	struct owner *owner;
	u32 pid;
};

static inline bool arena_is_collected(const struct arena *arena)
{
	return arena->flags & ALLOCLAB_COLLECTED;
}

static inline bool arena_has_ledger(const struct arena *arena)
{
	return arena->flags & ALLOCLAB_LEDGER;
}

/*
 * Each function below takes the lock that it needs, and may sleep. As in the kernel, its kernel-doc
 * is with its definition.
 */

/* arena.c */
int arena_check_plan(const struct arena_plan *plan, char *why);
int arena_init(struct arena *arena, const struct arena_plan *plan, void *memory, char *why);
void arena_destroy(struct arena *arena);

/* request.c */
void arena_request(struct arena *arena, const struct client *client,
		   const struct alloclab_request *request, struct alloclab_result *result);

/* reclaim.c */
#define ALL_CPUS (-1)
void arena_drain(struct arena *arena, int cpu);
struct owner *owner_create(const struct arena *arena);
void arena_reclaim(struct arena *arena, struct owner *owner);
void arena_trim(struct arena *arena);

/* stats.c, walk.c and check.c */
void arena_stats(struct arena *arena, struct alloclab_stats *stats);
u32 arena_walk(struct arena *arena, u32 kind, u64 *cursor, union alloclab_record *records,
	       u32 capacity);
bool arena_check(struct arena *arena, char *why);

#endif
