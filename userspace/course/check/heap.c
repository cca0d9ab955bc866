// SPDX-License-Identifier: GPL-2.0
/* Building a heap of objects from a script, for a student's collector to work on. */
#include "course/check/heap.h"

#include "base/random.h"

#define OBJECTS_DRAWN 12

/* Each name is a root that holds its own object, until the script makes it nil. */
void lab_heap_build(struct lab_heap *heap, const struct steps *steps)
{
	u32 count = steps_names(steps);
	bool *dropped __free(free) = xcalloc(count, sizeof(bool));
	struct graph *graph = &heap->graph;

	*heap = (struct lab_heap){ .count = count, .offsets = xcalloc(count + 1, sizeof(u64)) };
	for (const struct step *step = steps->items; step < steps->items + steps->count; step++) {
		if (step->op == ALLOCLAB_NEW) {
			/* Two words at least, so that a dead object can hold a free list's link. */
			u64 words =
				max(2ULL, 1 + step->refs + DIV_ROUND_UP(step->size, PLUGIN_WORD));

			graph_make(graph, step->name, step->refs, step->size);
			heap->size += words * PLUGIN_WORD;
			heap->offsets[step->name + 1] = heap->size;
		} else if (step->op == ALLOCLAB_LET) {
			dropped[step->name] = true;
		} else if (step->slot < graph_object(graph, step->name)->refs) {
			graph_object(graph, step->name)->slots[step->slot] = step->source;
		}
	}
	/* One root is nil, as any may be. */
	*vector_push(&graph->roots) = GRAPH_NIL;
	for (u32 i = 0; i < count; i++)
		if (!dropped[i])
			*vector_push(&graph->roots) = i;
	graph_mark_live(graph);
}

void lab_heap_free(struct lab_heap *heap)
{
	graph_free(&heap->graph);
	free(heap->offsets);
}

static u64 offset_of(const struct lab_heap *heap, u32 object)
{
	return object == GRAPH_NIL ? ALLOCLAB_NONE : heap->offsets[object];
}

/* Data words look just like references, to catch a collector that follows them. */
u64 lab_heap_word(const struct lab_heap *heap, u32 object, u64 index)
{
	u64 refs = graph_object(&heap->graph, object)->refs, seed = heap->offsets[object] + index;

	if (!index)
		return lab_heap_words(heap, object) << HEADER_WORDS | refs << HEADER_REFS;
	if (index <= refs)
		return offset_of(heap, graph_object(&heap->graph, object)->slots[index - 1]);
	return offset_of(heap, random_below(&seed, heap->count));
}

void lab_heap_write(const struct lab_heap *heap, struct plugin_memory *memory, bool marked)
{
	for (u32 i = 0; i < heap->count; i++) {
		u64 *words = (u64 *)(memory->heap.bytes + heap->offsets[i]);

		for (u64 index = 0; index < lab_heap_words(heap, i); index++)
			words[index] = lab_heap_word(heap, i, index);
		if (marked && graph_object(&heap->graph, i)->marked)
			words[0] |= HEADER_MARKED;
	}
	for (u32 i = 0; i < heap->graph.roots.count; i++)
		((u64 *)memory->meta.bytes)[i] = offset_of(heap, heap->graph.roots.items[i]);
}

static const char *state_of(const struct graph *graph, u32 object)
{
	for (size_t i = 0; i < graph->roots.count; i++)
		if (graph->roots.items[i] == object)
			return "root";
	return graph_object(graph, object)->marked ? "live" : "garbage";
}

void lab_heap_draw(const struct lab_heap *heap, FILE *out)
{
	fputs("The heap before it:\n", out);
	for (u32 i = 0; i < heap->count && i < OBJECTS_DRAWN; i++) {
		const struct graph_object *object = graph_object(&heap->graph, i);

		fprintf(out, "  %-7s b%u at %llu, %llu words", state_of(&heap->graph, i), i,
			heap->offsets[i], lab_heap_words(heap, i));
		for (u32 slot = 0; slot < object->refs; slot++) {
			fputs(slot ? ", " : " -> ", out);
			fprintf(out, object->slots[slot] == GRAPH_NIL ? "nil" : "b%u",
				object->slots[slot]);
		}
		fputc('\n', out);
	}
	if (heap->count > OBJECTS_DRAWN)
		fprintf(out, "  ... and %u objects more\n", heap->count - OBJECTS_DRAWN);
}
