/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An arena as text: pictures of its heap, and a line on what each request did.
 *
 * All of it comes from the arena's walks and events, so it works in both homes and for any
 * allocator. Pictures fill the terminal's width, or $COLUMNS, or 80 columns. Only a terminal gets
 * colour, and not under NO_COLOR; nothing depends on it.
 */
#ifndef ALLOCLAB_VIEW_VIEW_H
#define ALLOCLAB_VIEW_VIEW_H

#include "lib/alloclab.h"

/* For alloclab_options.events. With the ledger too, views can show wasted bytes. */
#define VIEW_EVENTS 4096

/* What the user calls things. Each function may be NULL, or return NULL. */
struct view_names {
	const char *(*block)(void *arg, const struct alloclab_extent *live);
	const char *(*root)(void *arg, __u64 root);
	void *arg;
};

struct view;
struct source;
struct replay;

/* `names` is copied. Events from before this call are never explained. */
struct view *view_open(struct alloclab *lab, FILE *out, const struct view_names *names);
/* The same, with the names that the replayed input gives its blocks and roots. */
struct view *view_open_replay(struct alloclab *lab, FILE *out, struct source *source,
			      struct replay *replay);
void view_close(struct view *view);

/*
 * One line, with no newline, on the request that has just run alone: "no free 32; split 128 at 0,
 * then 64 at 0; took 0; 12 bytes wasted". It lasts until the next call, and the next picture
 * points at the request's block.
 */
const char *view_explain(struct view *view, const struct alloclab_request *request,
			 const struct alloclab_result *result);
/* Forgets the events of requests that ran unexplained. */
void view_skip(struct view *view);

enum view_part {
	VIEW_MAP = 1,	    /* the heap, by address */
	VIEW_STRUCTURE = 2, /* the tree, slabs, lists, bitmap or objects */
	VIEW_TOTALS = 4,    /* live, wasted and free bytes */
	VIEW_ALL = 7
};

/* A heap of any size takes about a screen. Returns 0, or a failed walk's negative errno. */
int view_draw(struct view *view, unsigned int parts);
/* How many extents and edges the latest picture had to read. */
size_t view_cost(const struct view *view);

/*
 * The map and totals, for a caller that keeps its own account of a heap of `size` bytes. The
 * extents are sorted and do not overlap; what they leave out is free. `focus` is an offset to point
 * at, or ALLOCLAB_NONE.
 */
void view_draw_extents(FILE *out, const struct view_names *names, __u64 size,
		       const struct alloclab_extent *extents, size_t count, __u64 focus);

#endif
