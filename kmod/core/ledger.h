/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The ledger: for each live block, how many bytes were asked for, and by whom. An allocator never
 * reads it. It gives the peak of live bytes and the reports of leaks, bounds each read and write,
 * tells the guard where payloads are, and says which blocks to free when a client leaves.
 */
#ifndef ALLOCLAB_LEDGER_H
#define ALLOCLAB_LEDGER_H

#include "base/bitset.h"
#include "core/heap.h"

struct ledger_entry {
	u64 requested;
	struct alloclab_origin origin;
	const struct owner *owner; /* or NULL; only ever compared, since it may be gone */
};

/* A client whose blocks are freed when it leaves. The arena's lock guards `regions`. */
struct owner {
	struct bitset regions; /* of 2^shift bytes each: those in which it has taken a block */
	u32 shift;
};

static inline struct alloclab_origin origin_of(const struct client *client, u32 site)
{
	return (struct alloclab_origin){ client ? client->pid : env_pid(), site };
}

/* All of these need the arena's lock. */

/*
 * Notes who has made a request. If the ledger must grow first, this lets the lock go meanwhile, as
 * it cannot allocate under a spinlock. Without memory for that, the ledger is left full.
 */
void ledger_prepare(struct arena *arena, const struct client *client, u32 site);
void ledger_add(struct arena *arena, struct block block, u64 requested);
void ledger_remove(struct arena *arena, u64 offset);
/* Shrinks even a small ledger, if it is mostly vacant. The lock is held at length. */
void ledger_trim(struct arena *arena);

#endif
