/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A snapshot of the heap as the page knows it so far, and the changes that keep it up to date.
 *
 * The page knows no allocator. It is told of splices: "these neighbouring extents are gone, and
 * those cover the same bytes". Extents are numbered from 1 as they appear; number 1 is the whole
 * arena, before anything is known. A splice is written as:
 *
 *   how many extents go; the next number less the first one's; how many come; then for each:
 *   kind | group_kind << 3 | colour << 6; size; group; and if it is live: requested; steps since
 *   it was allocated; refs; count
 */
#ifndef ALLOCLAB_VIEW_WEB_SNAPSHOT_H
#define ALLOCLAB_VIEW_WEB_SNAPSHOT_H

#include "lib/alloclab.h"
#include "view/web/buffer.h"

#define SNAPSHOT_WINDOW 64U

struct snapshot {
	struct alloclab *lab;
	struct map extents; /* offset -> struct snapshot_extent */
	struct map made;    /* a live block's offset -> the u64 step that allocated it */
	u64 numbered;	    /* extents so far */
	u64 step;
	u64 anchor; /* where the latest splice starts */
	int error;  /* the first that a walk gave */
	struct buffer splices;

	/* Real extents that were read ahead during this step, since a walk may be an ioctl. */
	union alloclab_record window[SNAPSHOT_WINDOW];
	u32 in_window;
	u32 last_used;
	VECTOR(struct alloclab_extent) fresh;
};

void snapshot_init(struct snapshot *snap, struct alloclab *lab);
void snapshot_destroy(struct snapshot *snap);

/* Follows a block's age through its moves. Give it a step's events before any refresh. */
void snapshot_note(struct snapshot *snap, const struct alloclab_event *event);
/* Records each change that touches these bytes, however far it reaches beyond them. */
void snapshot_refresh(struct snapshot *snap, u64 offset, u64 size);
void snapshot_end_step(struct snapshot *snap);

#endif
