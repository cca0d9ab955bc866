/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One allocator's part of a report: five sections, which the page's recording.js reads. All but the
 * first have an entry for each step, from step 0, which is the empty arena.
 *
 *   about     the title; the size; is it collected; is it a plug-in; the number of extents; then
 *             for each group: kind; number; block size; slab size
 *   splices   see snapshot.h
 *   outcomes  as bytes: status | phase << 3 | a collection began << 6; the block, from the latest
 *             splice; blocks searched; events left out; then for each event: type | detail << 5;
 *             offset, from the block; size; requested; other + 1
 *   figures   the changes in footprint, free bytes and the largest free block
 *   lists     0 for "as before", or 1 and then as bytes: the head of the free list (offset; size),
 *             or 1 and all of a small heap's edges (from + 1; slot; to)
 */
#ifndef ALLOCLAB_VIEW_WEB_RECORDING_H
#define ALLOCLAB_VIEW_WEB_RECORDING_H

#include "view/text/events.h"
#include "view/web/snapshot.h"

struct page_recording {
	struct alloclab *lab;
	struct events events;
	struct snapshot snapshot;
	struct buffer outcomes;
	struct buffer figures;
	struct buffer lists;

	struct alloclab_stats stats; /* as last recorded */
	struct buffer list;	     /* likewise */
	bool has_one_list;
	bool counts_references;
	u32 phase;
	u64 last_full_walk; /* the step at which the whole heap was last walked */
	struct buffer scratch;
};

/* Records step 0. The recording needs page_recording_destroy() even if this fails. */
int page_recording_init(struct page_recording *rec, struct alloclab *lab);
void page_recording_destroy(struct page_recording *rec);

/* Records the step that has just run. `result` is NULL if it asked nothing of the arena. */
int page_recording_add_step(struct page_recording *rec, const struct alloclab_result *result);
int page_recording_write(const struct page_recording *rec, const char *title, FILE *out);

#endif
