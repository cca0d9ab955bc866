// SPDX-License-Identifier: GPL-2.0
/*
 * A collector's roots and objects, with their references:
 *
 *   roots: p -> @0
 *         @0    16 bytes  count 1  slots: nil
 *        @16    16 bytes  count 1  unreachable  slots: @16
 */
#include "view/text/picture.h"

struct graph {
	struct picture *picture;
	VECTOR(struct alloclab_edge) edges; /* the roots', then each object's together */
	size_t roots;
	struct map first_edge; /* an object's offset -> size_t */
	bool *reached;	       /* for each extent */
};

static int keep_edge(const union alloclab_record *record, void *arg)
{
	const struct alloclab_edge *edge = &record->edge;
	struct graph *graph = arg;

	if (edge->from == ALLOCLAB_NONE)
		graph->roots++;
	else if (!map_find(&graph->first_edge, edge->from))
		*(size_t *)xmap_insert(&graph->first_edge, edge->from) = graph->edges.count;
	*vector_push(&graph->edges) = *edge;
	return 0;
}

/* The first edge from an object or, for ALLOCLAB_NONE, from a root; pass it to is_from(). */
static size_t first_edge(const struct graph *graph, u64 from)
{
	const size_t *first = from == ALLOCLAB_NONE ? NULL : map_find(&graph->first_edge, from);

	return first ? *first : 0;
}

static bool is_from(const struct graph *graph, size_t edge, u64 from)
{
	return edge < graph->edges.count && graph->edges.items[edge].from == from;
}

/* Garbage that no collection has yet found looks like any other object, so the picture traces. */
static void find_reachable(struct graph *graph)
{
	VECTOR(u64) pending = { 0 };

	*vector_push(&pending) = ALLOCLAB_NONE;
	while (pending.count) {
		u64 from = pending.items[--pending.count];

		for (size_t i = first_edge(graph, from); is_from(graph, i, from); i++) {
			u64 to = graph->edges.items[i].to;
			bool *reached = &graph->reached[picture_find(graph->picture, to)];

			if (!*reached)
				*vector_push(&pending) = to;
			*reached = true;
		}
	}
	free(pending.items);
}

static void draw_roots(const struct graph *graph)
{
	const struct view_names *names = &graph->picture->names;
	struct terminal *terminal = &graph->picture->terminal;

	put(terminal, graph->roots ? "roots:" : "roots: none");
	for (size_t i = 0; i < graph->roots; i++) {
		const struct alloclab_edge *edge = &graph->edges.items[i];
		const char *name = names->root ? names->root(names->arg, edge->slot) : NULL;
		struct short_text item =
			short_printf("%s %.16s -> @%llu", i ? "," : "",
				     name ?: short_printf("r%llu", edge->slot).text, edge->to);

		if (!put_item(terminal, item.text, graph->roots - i))
			break;
	}
	end_line(terminal);
}

static void draw_slots(const struct graph *graph, const struct alloclab_extent *object)
{
	struct terminal *terminal = &graph->picture->terminal;
	size_t edge = first_edge(graph, object->offset);

	put(terminal, "  slots:");
	for (u32 slot = 0; slot < object->refs; slot++) {
		struct short_text item = short_printf(" nil");

		if (is_from(graph, edge, object->offset) && graph->edges.items[edge].slot == slot)
			item = short_printf(" @%llu", graph->edges.items[edge++].to);
		if (!put_item(terminal, item.text, object->refs - slot))
			break;
	}
}

static void draw_object(const struct graph *graph, size_t index)
{
	const struct alloclab_extent *object = &graph->picture->extents.items[index];
	struct terminal *terminal = &graph->picture->terminal;

	put(terminal, "%8s %5s bytes", short_printf("@%llu", object->offset).text,
	    SIZE(object->size));
	if (object->count)
		put(terminal, "  count %u", object->count);
	if (object->colour)
		put(terminal, "  %s", object->colour == ALLOCLAB_GREY ? "grey " : "black");
	if (!graph->reached[index])
		put(terminal, "  unreachable");
	if (object->refs)
		draw_slots(graph, object);
	end_line(terminal);
}

int draw_objects(struct picture *picture)
{
	struct graph graph = { .picture = picture, .first_edge = MAP_OF(size_t) };
	int error = alloclab_each(picture->lab, ALLOCLAB_WALK_EDGES, keep_edge, &graph);
	u64 objects = 0, unreachable = 0;

	picture->edges = graph.edges.count;
	graph.reached = xcalloc(picture->extents.count, sizeof(bool));
	find_reachable(&graph);
	draw_roots(&graph);
	for (size_t i = 0; i < picture->extents.count; i++) {
		if (picture->extents.items[i].kind != ALLOCLAB_EXTENT_LIVE)
			continue;
		unreachable += !graph.reached[i];
		if (++objects <= PICTURE_ROWS)
			draw_object(&graph, i);
	}
	if (objects > PICTURE_ROWS) {
		put(&picture->terminal, "(%llu more objects; %llu of all are unreachable)",
		    objects - PICTURE_ROWS, unreachable);
		end_line(&picture->terminal);
	}
	free(graph.reached);
	free(graph.edges.items);
	map_destroy(&graph.first_edge);
	return error;
}
