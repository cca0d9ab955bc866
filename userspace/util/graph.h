/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A program's roots and objects as a plain graph, and what is reachable in it. An object is known
 * by its number, and has no address. This shares no code with the collectors, so it can judge them.
 */
#ifndef ALLOCLAB_UTIL_GRAPH_H
#define ALLOCLAB_UTIL_GRAPH_H

#include "util/memory.h"

#define GRAPH_NIL U32_MAX

struct graph_object {
	u32 *slots;
	u64 bytes; /* of data */
	u32 refs;  /* how many slots */
	bool marked;
};

/* It starts zeroed. Each root and slot holds an object's number, or GRAPH_NIL. */
struct graph {
	VECTOR(struct graph_object) objects;
	VECTOR(u32) roots;
	VECTOR(u32) marked; /* in the order in which they were found */
};

static inline struct graph_object *graph_object(const struct graph *graph, u32 number)
{
	return &graph->objects.items[number];
}

/* Makes an object with nil slots. Its number is the next, or that of an object that it replaces. */
void graph_make(struct graph *graph, u32 number, u32 refs, u64 bytes);
/* Marks these objects and all that they reach, breadth first. It stops at any that is marked. */
void graph_mark(struct graph *graph, const u32 *from, size_t count);
/* Leaves marked just what the roots reach. */
void graph_mark_live(struct graph *graph);
void graph_free(struct graph *graph);

#endif
