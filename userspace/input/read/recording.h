/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Turns a recording's addresses into names, which are reused so that memory follows live blocks.
 *
 * A recording starts late and ends early, so it frees blocks that it never saw allocated, and
 * hands out addresses that it never saw freed. Neither is the program's fault.
 */
#ifndef ALLOCLAB_READ_RECORDING_H
#define ALLOCLAB_READ_RECORDING_H

#include "input/step.h"

/* A null pointer: the one key that no map holds. */
#define NO_ADDRESS U64_MAX

/* A request as it was recorded. An allocation has no `from`, and a free has no `to`. */
struct record {
	u64 from;
	u64 to;
	u64 size;
	u32 line;
	u32 site;
	u64 align; /* 0 for the allocator's own */
};

struct recording {
	struct map live; /* each block's name, by its address */
	struct name_pool names;
	/* Records wait here while the cells of `live` that they need are fetched from memory. */
	VECTOR(struct record) waiting;
	u64 skipped;
};

#define NEW_RECORDING ((struct recording){ .live = MAP_OF(u32) })

void recording_destroy(struct recording *recording);

static __always_inline void recording_add(struct recording *recording, struct record record)
{
	map_prefetch(&recording->live, record.from);
	map_prefetch(&recording->live, record.to);
	*vector_push(&recording->waiting) = record;
}

/* Gives the latest allocation at `address` another site, if it is still waiting. */
void recording_blame(struct recording *recording, u64 address, u32 site);
/* Turns the waiting records into steps. */
void recording_apply(struct recording *recording, steps_t *steps);
/* Then frees every block, as an exec does. */
void recording_clear(struct recording *recording, steps_t *steps, u32 line);

#endif
