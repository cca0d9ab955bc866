/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The heap as the page will believe it to be, and the recording of how the real one differs.
 *
 * The page knows no allocator. It is told of splices: "these neighbouring extents are gone, and
 * those cover the same bytes". Extents are numbered from 1 as they appear; number 1 is the whole
 * arena, before anything is known. On the tape a splice is:
 *
 *   how many extents go; the next number less the first one's; how many come; then for each:
 *   kind | group_kind << 3 | colour << 6; size; group; and if it is live: requested; steps since
 *   it was allocated; refs; count
 */
#ifndef ALLOCLAB_VIEW_REPORT_SHADOW_H
#define ALLOCLAB_VIEW_REPORT_SHADOW_H

#include "lib/alloclab.h"
#include "view/web/tape.h"

#define SHADOW_WINDOW 64

struct shadow {
	struct alloclab *lab;
	struct map extents; /* offset -> struct shadow_extent */
	struct map made;    /* a live block's offset -> the u64 step that allocated it */
	u64 numbered;
	u64 step;
	u64 anchor; /* where the latest splice starts */
	int error;  /* the first that a walk gave */
	struct tape tape;

	/* Real extents that were read ahead during this step, since a walk may be an ioctl. */
	union alloclab_record window[SHADOW_WINDOW];
	u32 in_window;
	u32 last_used;
	VECTOR(struct alloclab_extent) fresh;
};

void shadow_init(struct shadow *shadow, struct alloclab *lab);
void shadow_destroy(struct shadow *shadow);

/* Follows a block's age through its moves. Give it a step's events before any refresh. */
void shadow_note(struct shadow *shadow, const struct alloclab_event *event);
/* Records each change that touches these bytes, however far it reaches beyond them. */
void shadow_refresh(struct shadow *shadow, u64 offset, u64 size);
void shadow_end_step(struct shadow *shadow);

#endif
