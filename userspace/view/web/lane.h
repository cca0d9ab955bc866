/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One allocator's part of a report: four tapes with an entry for each step, from step 0, which is
 * the empty arena. The page's lane.js reads them, after the one from lane_describe().
 *
 *   heap     splices; see shadow.h
 *   stories  as bytes: status | phase << 3 | a collection began << 6; the block, from the latest
 *            splice; blocks searched; events left out; then for each event: type | detail << 5;
 *            offset, from the block; size; requested; other + 1
 *   figures  the changes in footprint, free bytes and the largest free block
 *   lists    0 for "as before", or 1 and then as bytes: the head of the free list (offset; size),
 *            or 1 and all of a small heap's edges (from + 1; slot; to)
 */
#ifndef ALLOCLAB_VIEW_REPORT_LANE_H
#define ALLOCLAB_VIEW_REPORT_LANE_H

#include "view/text/events.h"
#include "view/web/shadow.h"

struct lane {
	struct alloclab *lab;
	struct events events;
	struct shadow shadow;
	struct tape stories;
	struct tape figures;
	struct tape lists;

	struct alloclab_stats stats; /* as last recorded */
	struct tape list;	     /* likewise */
	bool has_one_list;
	bool counts_references;
	u32 phase;
	u64 surveyed; /* the last step at which the whole heap was walked */
	struct tape scratch;
};

/* Records step 0. The lane needs lane_destroy() even if this fails. */
int lane_init(struct lane *lane, struct alloclab *lab);
void lane_destroy(struct lane *lane);

/* Records the step that has just run. `result` is NULL if it asked nothing of the arena. */
int lane_record(struct lane *lane, const struct alloclab_result *result);

/* Appends: title; size; is it collected; is it a plug-in; extents in all; groups (kind; group;
 * block; slab size). */
int lane_describe(const struct lane *lane, const char *title, struct tape *tape);

#endif
