/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An arena: memory, a stack of heaps over it, and their books. Both homes come in through here.
 * Every function takes the lock that it needs, and may sleep.
 */
#ifndef ALLOCLAB_ARENA_H
#define ALLOCLAB_ARENA_H

#include "base/bitset.h"
#include "core/heap.h"

struct arena {
	/* The per-CPU layer, if no ledger or log needs to see each request; else &percpu_off. */
	struct percpu *fast;
	u8 *memory;
	u64 size;
	struct heap *heap;
	struct pointer_calls calls; /* the quickest that suit it */
	bool plain;		    /* a manual arena with no ledger */
	struct books books;
	bool at_new_peak; /* live bytes are at a peak whose gaps are not yet measured */
	struct gaps gaps_at_peak;
	struct spec spec;
};

struct arena_plan {
	const char *spec;
	u64 size;
	u32 id;	     /* for tracepoints */
	u32 events;  /* how many to keep for ALLOCLAB_WALK_EVENTS */
	bool ledger; /* guard=on implies it */
	bool shared; /* between threads; always so in the kernel */
};

/* A client whose blocks are freed when it leaves. The arena's lock guards `regions`. */
struct owner {
	struct bitset regions; /* of 2^shift bytes each: those in which it has taken a block */
	u32 shift;
};

/* Who is asking. */
struct client {
	struct owner *owner; /* NULL if its blocks outlive it */
	u32 pid;
};

/* ---- Life (arena.c) ---- */

/* Checks a plan without making anything, so that a home can refuse before it reserves memory. */
int arena_check_plan(const struct arena_plan *plan, char *why);
/* `memory` is plan->size zeroed bytes, and stays the caller's. The arena must not move. */
int arena_init(struct arena *arena, const struct arena_plan *plan, void *memory, char *why);
void arena_destroy(struct arena *arena);

static inline bool arena_is_collected(const struct arena *arena)
{
	return arena->spec.allocator->request != NULL;
}

/* Which of ALLOCLAB_LEDGER, ALLOCLAB_COLLECTED, ALLOCLAB_GUARDED and ALLOCLAB_PLUGIN are true of
 * it. */
static inline u32 arena_flags(const struct arena *arena)
{
	return (arena->books.has_ledger ? ALLOCLAB_LEDGER : 0) |
	       (arena_is_collected(arena) ? ALLOCLAB_COLLECTED : 0) |
	       (arena->spec.value[SPEC_GUARD] ? ALLOCLAB_GUARDED : 0) |
	       (arena->spec.allocator->is_plugin ? ALLOCLAB_PLUGIN : 0);
}

/* NULL is ALLOCLAB_NONE; no other pointer is, not even the one just below the arena. */
static inline u64 offset_in(const u8 *memory, const void *block)
{
	u64 offset = (unsigned long)block - (unsigned long)memory;

	return block ? min(offset, ALLOCLAB_NONE - 1) : ALLOCLAB_NONE;
}

/* What realloc returns. A guard may report a fault in a block that it moved all the same. */
static inline void *reallocated(u8 *memory, void *block, u32 status, u64 offset)
{
	bool moved = offset != ALLOCLAB_NONE && offset != offset_in(memory, block);

	return status && !moved ? NULL : memory + offset;
}

/* ---- Requests (request.c, batch.c, reclaim.c; fast.h has the way round the lock) ---- */

/* Any one request, with ALLOCLAB_EARLIER already resolved. */
void arena_request(struct arena *arena, const struct client *client,
		   const struct alloclab_request *request, struct alloclab_result *result);

/* The same for the kernel's API and the library's, trimmed to the one request each makes. */
void *arena_alloc(struct arena *arena, u64 size);
void *arena_realloc(struct arena *arena, void *block, u64 size);
enum alloclab_status arena_free(struct arena *arena, void *block);
struct pointer_calls arena_choose_calls(const struct arena *arena);

/* Returns 0, -E2BIG, or -EINVAL if any request is malformed. */
int batch_check(const struct alloclab_request *requests, u32 count);
/* Runs a valid batch, and returns how many were done: fewer than `count` after a signal. */
u32 batch_run(struct arena *arena, const struct client *client,
	      const struct alloclab_request *requests, struct alloclab_result *results, u32 count);

/* For a manual arena with a ledger. NULL if there is no memory. */
struct owner *owner_create(const struct arena *arena);
/* Frees each block that the ledger gives to `owner`, and then the owner itself. */
void arena_reclaim(struct arena *arena, struct owner *owner);
/* For when a client has left: gives back the spare room in the ledger, or among the roots. */
void arena_trim(struct arena *arena);
/* Empties the cache of a CPU that has gone offline. */
void arena_drain_cpu(struct arena *arena, unsigned int cpu);

/* ---- Looking (stats.c, walk.c, check.c) ---- */

void arena_stats(struct arena *arena, struct alloclab_stats *stats);
/* Returns how many records it wrote; 0 at the end. Holds the lock for a few at a time. */
u32 arena_walk(struct arena *arena, u32 kind, u64 *cursor, union alloclab_record *records,
	       u32 capacity);
/* Returns true if every invariant holds; else `why` names the one that does not. */
bool arena_check(struct arena *arena, char *why);

#endif
