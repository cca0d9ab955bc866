// SPDX-License-Identifier: GPL-2.0
/* Reachability. The list of the marked objects is also the queue of those still to be scanned. */
#include "util/graph.h"

void graph_make(struct graph *graph, u32 number, u32 refs, u64 bytes)
{
	u32 *slots = refs ? must(malloc(refs * sizeof(u32))) : NULL;

	for (u32 i = 0; i < refs; i++)
		slots[i] = GRAPH_NIL;
	if (number == graph->objects.count)
		vector_push(&graph->objects)->slots = NULL;
	free(graph_object(graph, number)->slots);
	*graph_object(graph, number) = (struct graph_object){ slots, bytes, refs };
}

static inline void enqueue(struct graph *graph, const u32 *edges, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (edges[i] == GRAPH_NIL || graph_object(graph, edges[i])->marked)
			continue;
		graph_object(graph, edges[i])->marked = true;
		*vector_push(&graph->marked) = edges[i];
	}
}

void graph_mark(struct graph *graph, const u32 *from, size_t count)
{
	size_t next = graph->marked.count;

	for (enqueue(graph, from, count); next < graph->marked.count; next++) {
		const struct graph_object *object = graph_object(graph, graph->marked.items[next]);

		enqueue(graph, object->slots, object->refs);
	}
}

void graph_mark_live(struct graph *graph)
{
	while (graph->marked.count)
		graph_object(graph, graph->marked.items[--graph->marked.count])->marked = false;
	graph_mark(graph, graph->roots.items, graph->roots.count);
}

void graph_free(struct graph *graph)
{
	for (u32 i = 0; i < graph->objects.count; i++)
		free(graph_object(graph, i)->slots);
	free(graph->objects.items);
	free(graph->roots.items);
	free(graph->marked.items);
}
