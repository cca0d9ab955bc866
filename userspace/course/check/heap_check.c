// SPDX-License-Identifier: GPL-2.0
/* Comparing the heap that a student's collector left with what the checker knows is reachable. */
#include "course/check/heap.h"

#include "base/bitmap.h"

static u64 *words_at(const struct plugin_memory *memory, u64 offset)
{
	return (u64 *)(memory->heap.bytes + offset);
}

static void check_word(const struct lab_heap *heap, struct plugin_memory *memory, u32 object,
		       u64 index, u64 found)
{
	if (found != lab_heap_word(heap, object, index))
		plugin_fail(memory, SYMPTOM_OBJECT_CHANGED,
			    "left word %llu of b%u as %#llx, not %#llx", index, object, found,
			    lab_heap_word(heap, object, index));
}

/* The mark is the caller's to check. */
static void check_in_place(const struct lab_heap *heap, struct plugin_memory *memory, u32 object)
{
	const u64 *words = words_at(memory, heap->offsets[object]);

	for (u64 i = 0; i < lab_heap_words(heap, object); i++)
		check_word(heap, memory, object, i, i ? words[i] : words[0] & ~HEADER_MARKED);
}

void check_marked(const struct lab_heap *heap, struct plugin_memory *memory)
{
	for (u32 i = 0; i < heap->count; i++) {
		bool marked = *words_at(memory, heap->offsets[i]) & HEADER_MARKED;
		bool reachable = graph_object(&heap->graph, i)->marked;

		if (reachable && !marked)
			plugin_fail(memory, SYMPTOM_LIVE_LOST,
				    "did not mark b%u, which is reachable", i);
		if (!reachable && marked)
			plugin_fail(memory, SYMPTOM_GARBAGE_KEPT, "marked b%u, which is garbage",
				    i);
		check_in_place(heap, memory, i);
	}
}

/* The garbage from `start` to `end` must be the chunk at `link`. Returns that chunk's own link. */
static u64 check_chunk(struct plugin_memory *memory, u64 link, u64 start, u64 end)
{
	const u64 *chunk = words_at(memory, start);
	u64 size = (chunk[0] >> HEADER_WORDS) * PLUGIN_WORD;

	if (link != start)
		plugin_fail(memory, link < start ? SYMPTOM_LIVE_LOST : SYMPTOM_GARBAGE_KEPT,
			    "has %lld on its free list where the next garbage is at %llu",
			    (s64)link, start);
	else if (size != end - start)
		plugin_fail(memory, size < end - start ? SYMPTOM_NOT_MERGED : SYMPTOM_LIVE_LOST,
			    "made a chunk of %llu bytes at %llu, where %llu in a row are garbage",
			    size, start, end - start);
	else if ((u32)chunk[0] != HEADER_FREE)
		plugin_fail(memory, SYMPTOM_BAD_CHUNK,
			    "left more or less than FREE in the header at %llu", start);
	return chunk[1];
}

void check_swept(const struct lab_heap *heap, struct plugin_memory *memory, u64 free_list)
{
	u64 link = free_list, garbage = 0; /* where the present run of it starts */

	for (u32 i = 0; i < heap->count; i++) {
		u64 offset = heap->offsets[i];

		if (!graph_object(&heap->graph, i)->marked)
			continue;
		if (garbage < offset)
			link = check_chunk(memory, link, garbage, offset);
		if (link == offset)
			plugin_fail(memory, SYMPTOM_LIVE_LOST, "freed b%u, which is reachable", i);
		if (*words_at(memory, offset) & HEADER_MARKED)
			plugin_fail(memory, SYMPTOM_MARK_LEFT,
				    "left b%u marked for the next collection", i);
		check_in_place(heap, memory, i);
		garbage = heap->offsets[i + 1];
	}
	if (garbage < heap->size)
		link = check_chunk(memory, link, garbage, heap->size);
	if (link != ALLOCLAB_NONE)
		plugin_fail(memory, SYMPTOM_BAD_CHUNK, "ends its free list with %llu, not NONE",
			    link);
}

struct to_space {
	const struct lab_heap *heap;
	struct plugin_memory *memory;
	u64 end;
	u64 *copies;	      /* where each object was found; 0 until then */
	unsigned long *taken; /* a bit for each word that a copy holds */
};

/* A root or a slot holds `value`, and should lead to the one copy of `target`. */
static void check_edge(struct to_space *space, u64 value, u32 target)
{
	struct plugin_memory *memory = space->memory;
	u64 first = value / PLUGIN_WORD, words;

	if (target == GRAPH_NIL && value != ALLOCLAB_NONE)
		plugin_fail(memory, SYMPTOM_OBJECT_CHANGED, "turned a nil reference into %llu",
			    value);
	if (target == GRAPH_NIL || (value && value == space->copies[target]))
		return;
	words = lab_heap_words(space->heap, target);
	if (value < space->heap->size)
		plugin_fail(memory, SYMPTOM_STALE_REFERENCE,
			    "left a reference to b%u in from-space", target);
	else if (value % PLUGIN_WORD || value > space->end ||
		 words * PLUGIN_WORD > space->end - value)
		plugin_fail(memory, SYMPTOM_LIVE_LOST,
			    "says b%u is at %lld, but to-space ends at %llu", target, (s64)value,
			    space->end);
	else if (space->copies[target])
		plugin_fail(memory, SYMPTOM_COPIED_TWICE, "copied b%u to both %llu and %llu",
			    target, space->copies[target], value);
	else if (find_next_bit(space->taken, first + words, first) < first + words)
		plugin_fail(memory, SYMPTOM_OBJECT_CHANGED, "copied b%u over another object",
			    target);
	if (plugin_failed(memory))
		return;
	bitmap_assign_range(space->taken, first, first + words, true);
	space->copies[target] = value;
}

void check_copied(const struct lab_heap *heap, struct plugin_memory *memory, u64 end)
{
	struct to_space space = { heap, memory, min(end, memory->heap.size) };
	const struct graph *graph = &heap->graph;
	u64 live_end = heap->size;

	space.copies = xcalloc(heap->count, sizeof(u64));
	space.taken = xcalloc(bitmap_words(memory->heap.size / PLUGIN_WORD), sizeof(long));
	for (u32 i = 0; i < graph->roots.count; i++)
		check_edge(&space, ((u64 *)memory->meta.bytes)[i], graph->roots.items[i]);
	/* In the order of marking, an edge to each object is checked before the object is. */
	for (size_t i = 0; i < graph->marked.count && !plugin_failed(memory); i++) {
		u32 number = graph->marked.items[i];
		const struct graph_object *object = graph_object(graph, number);
		const u64 *words = words_at(memory, space.copies[number]);

		for (u64 index = 0; index < lab_heap_words(heap, number); index++) {
			if (index && index <= object->refs)
				check_edge(&space, words[index], object->slots[index - 1]);
			else
				check_word(heap, memory, number, index, words[index]);
		}
		live_end += lab_heap_words(heap, number) * PLUGIN_WORD;
	}
	if (end != live_end)
		plugin_fail(memory, SYMPTOM_GARBAGE_KEPT,
			    "returned %lld, but the live objects end at %llu", (s64)end, live_end);
	free(space.copies);
	free(space.taken);
}
