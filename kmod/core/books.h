/* SPDX-License-Identifier: GPL-2.0 */
/* An arena's books: its counts, its ledger and its events. All its heaps write in the same ones. */
#ifndef ALLOCLAB_BOOKS_H
#define ALLOCLAB_BOOKS_H

#include "core/lock.h"
#include "base/map.h"

/* What the ledger knows of a live block. It observes; no placement depends on it. */
struct ledger_entry {
	u64 requested;
	struct alloclab_origin origin;
	const struct owner *owner; /* or NULL; only ever compared, since it may be gone */
};

struct books {
	struct arena_lock lock; /* guards all the rest, and the heaps */
	struct alloclab_stats stats;
	/*
	 * The arena has a part of 2^n bytes for each bit n of its size, the largest first; they are
	 * a buddy's roots. This is one past the highest byte ever in use in each, or 0.
	 */
	u64 top_in_part[64];

	bool has_ledger;
	struct map ledger;	       /* payload offset -> struct ledger_entry */
	u64 ledger_low;		       /* with fewer entries than this, it shrinks */
	struct alloclab_origin origin; /* of the request under way; only with a ledger */

	u32 id;
	struct alloclab_event *log; /* a ring of the latest events, or NULL */
	u64 log_capacity;
	u64 logged; /* ever */
};

/* Refuses a log that is too long. */
int books_check_log(u32 events, char *why);
/* Gives the books a log of so many events, or none, in place of the one that they had. */
int books_set_log(struct books *books, u32 events);

void books_emit(struct books *books, const struct alloclab_event *event);

/* books_event(books, SPLIT, .offset = ...). With nobody watching, the fields cost nothing. */
#define books_event(books, name, ...)                                                              \
	do {                                                                                       \
		if (env_watched((books)->log))                                                     \
			books_emit(books, &(struct alloclab_event){ .type = ALLOCLAB_EVENT_##name, \
								    __VA_ARGS__ });                \
	} while (0)

/* The step of ALLOCLAB_WALK_EVENTS. */
bool books_next_event(const struct books *books, u64 *cursor, struct alloclab_event *event);

#endif
