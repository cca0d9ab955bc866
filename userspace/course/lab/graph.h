/* SPDX-License-Identifier: GPL-2.0 */
/* The collector lab's heap: objects as the checker knows them, and what each phase must leave. */
#ifndef ALLOCLAB_LAB_GRAPH_H
#define ALLOCLAB_LAB_GRAPH_H

#include "course/lab/steps.h"
#include "plugin/remote.h"

struct node {
	u64 offset;
	u64 words; /* with the header */
	u64 refs;
	u32 *slots; /* each a node's index, or NO_NAME */
	bool is_root;
	bool reachable;
	u64 copy; /* where it was found after copying; 0 until then */
};

struct graph {
	struct node *nodes; /* by address */
	u32 count;
	u64 size; /* of all of them, in bytes */
	u32 *roots;
	u32 root_count;
};

void graph_build(struct graph *graph, const struct steps *steps);
void graph_free(struct graph *graph);
/* Writes the objects from offset 0 and the roots from META; if `marked`, as marking leaves them. */
void graph_write(const struct graph *graph, struct plugin_memory *memory, bool marked);
void graph_draw(const struct graph *graph, FILE *out);

/* Each records a fault in `memory` if the heap is not as that phase must leave it. */
void graph_check_marked(const struct graph *graph, struct plugin_memory *memory);
void graph_check_swept(const struct graph *graph, struct plugin_memory *memory, u64 free_list);
/* To-space starts at graph->size. */
void graph_check_copied(struct graph *graph, struct plugin_memory *memory, u64 end);

/* An object's header, as the lab's skeleton lays it out. */
#define HEADER_MARKED 1ULL
#define HEADER_FREE   4ULL
#define HEADER_WORDS  32 /* the shift */
#define HEADER_REFS   8

/* A word of an object as graph_write() writes it, unmarked. */
u64 graph_word(const struct graph *graph, u32 node, u64 index);

#endif
