// SPDX-License-Identifier: GPL-2.0
/* Makes up an object graph, builds it in a collector's arena, and prints it. */
#include "course/quiz/objects.h"

const char *object_name(u32 object)
{
	static const char *const names[] = { "A", "B", "C", "D", "E", "F", "G", "H" };

	return object == GRAPH_NIL ? "nil" : names[object];
}

struct graph pick_graph(struct quiz *quiz, u32 objects)
{
	struct graph graph = { 0 };

	for (int root = 0; root < QUIZ_ROOTS; root++)
		*vector_push(&graph.roots) = pick(quiz, 0, objects - 1);
	for (u32 i = 0; i < objects; i++) {
		graph_make(&graph, i, QUIZ_SLOTS, 4 + 8 * pick(quiz, 0, 3));
		for (int slot = 0; slot < QUIZ_SLOTS; slot++) {
			u32 other = (i + pick(quiz, 1, objects - 1)) % objects;

			if (pick(quiz, 0, 2))
				graph_object(&graph, i)->slots[slot] = other;
		}
	}
	graph_mark_live(&graph);
	return graph;
}

/* While the graph is being linked, each object has a root of its own. */
static u64 own_root(u32 object)
{
	return object == GRAPH_NIL ? ALLOCLAB_NONE : QUIZ_ROOTS + object;
}

static void assign(struct quiz_arena *arena, u8 op, u64 root, u64 slot, u32 object)
{
	quiz_run(arena, (struct alloclab_request){ op, .root = root, .slot = slot,
						   .source = own_root(object) });
}

void build_graph(const struct graph *graph, struct quiz_arena *arena)
{
	for (u32 i = 0; i < graph->objects.count; i++) {
		struct alloclab_request request = { ALLOCLAB_NEW, .root = own_root(i),
						    .size = graph_object(graph, i)->bytes,
						    .refs = QUIZ_SLOTS };
		struct alloclab_result made = quiz_run(arena, request);

		arena->offsets[i] = made.offset;
		arena->sizes[i] = made.size;
	}
	for (u32 i = 0; i < graph->objects.count; i++)
		for (int slot = 0; slot < QUIZ_SLOTS; slot++)
			assign(arena, ALLOCLAB_SET, own_root(i), slot,
			       graph_object(graph, i)->slots[slot]);
	for (int root = 0; root < QUIZ_ROOTS; root++)
		assign(arena, ALLOCLAB_LET, root, 0, graph->roots.items[root]);
	for (u32 i = 0; i < graph->objects.count; i++)
		assign(arena, ALLOCLAB_LET, own_root(i), 0, GRAPH_NIL);
}

void print_graph(const struct graph *graph, const struct quiz_arena *arena, FILE *out)
{
	fputs("  roots:", out);
	for (int root = 0; root < QUIZ_ROOTS; root++)
		fprintf(out, "%s %c -> %s", root ? "," : "", 'p' + root,
			object_name(graph->roots.items[root]));
	fprintf(out, "\n\n  object  slot 0  slot 1%s\n", arena ? "  offset  size" : "");
	for (u32 i = 0; i < graph->objects.count; i++) {
		const u32 *slots = graph_object(graph, i)->slots;

		fprintf(out, "  %6s  %6s  %6s", object_name(i), object_name(slots[0]),
			object_name(slots[1]));
		if (arena)
			fprintf(out, "  %6llu  %4llu", arena->offsets[i], arena->sizes[i]);
		fputc('\n', out);
	}
}
