// SPDX-License-Identifier: GPL-2.0
/* Holding the heap that a student's collector left against what the checker knows is reachable. */
#include "course/lab/graph.h"

#include "base/bitmap.h"

static u64 *words_at(const struct plugin_memory *memory, u64 offset)
{
	return (u64 *)(memory->heap.bytes + offset);
}

static void check_word(const struct graph *graph, struct plugin_memory *memory, u32 node, u64 index,
		       u64 found)
{
	if (found != graph_word(graph, node, index))
		plugin_fail(memory, SYMPTOM_OBJECT_CHANGED,
			    "left word %llu of b%u as %#llx, not %#llx", index, node, found,
			    graph_word(graph, node, index));
}

/* The mark is the caller's to check. */
static void check_in_place(const struct graph *graph, struct plugin_memory *memory, u32 node)
{
	const u64 *words = words_at(memory, graph->nodes[node].offset);

	for (u64 index = 0; index < graph->nodes[node].words; index++)
		check_word(graph, memory, node, index, words[index] & ~(index ? 0 : HEADER_MARKED));
}

void graph_check_marked(const struct graph *graph, struct plugin_memory *memory)
{
	for (u32 i = 0; i < graph->count; i++) {
		bool marked = *words_at(memory, graph->nodes[i].offset) & HEADER_MARKED;

		if (graph->nodes[i].reachable && !marked)
			plugin_fail(memory, SYMPTOM_LIVE_LOST,
				    "did not mark b%u, which is reachable", i);
		if (!graph->nodes[i].reachable && marked)
			plugin_fail(memory, SYMPTOM_GARBAGE_KEPT, "marked b%u, which is garbage",
				    i);
		check_in_place(graph, memory, i);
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

void graph_check_swept(const struct graph *graph, struct plugin_memory *memory, u64 free_list)
{
	u64 link = free_list, garbage = 0; /* where the present run of it starts */

	for (u32 i = 0; i <= graph->count; i++) {
		const struct node *node = &graph->nodes[i];
		u64 offset = i < graph->count ? node->offset : graph->size;

		if (i < graph->count && !node->reachable)
			continue;
		if (garbage < offset)
			link = check_chunk(memory, link, garbage, offset);
		if (i == graph->count)
			break;
		if (link == offset)
			plugin_fail(memory, SYMPTOM_LIVE_LOST, "freed b%u, which is reachable", i);
		if (*words_at(memory, offset) & HEADER_MARKED)
			plugin_fail(memory, SYMPTOM_MARK_LEFT,
				    "left b%u marked for the next collection", i);
		check_in_place(graph, memory, i);
		garbage = offset + node->words * PLUGIN_WORD;
	}
	if (link != ALLOCLAB_NONE)
		plugin_fail(memory, SYMPTOM_BAD_CHUNK, "ends its free list with %llu, not NONE",
			    link);
}

struct search {
	struct graph *graph;
	struct plugin_memory *memory;
	u64 end;	      /* of to-space */
	unsigned long *taken; /* a bit for each word that a copy holds */
	VECTOR(u32) found;
};

/* A root or a slot holds `value`, and should lead to the one copy of `target`. */
static void follow(struct search *search, u64 value, u32 target)
{
	struct plugin_memory *memory = search->memory;
	struct node *node = target == NO_NAME ? NULL : &search->graph->nodes[target];
	u64 first = value / PLUGIN_WORD;

	if (!node && value != ALLOCLAB_NONE)
		plugin_fail(memory, SYMPTOM_OBJECT_CHANGED, "turned a nil reference into %llu",
			    value);
	if (!node || (node->copy && node->copy == value))
		return;
	if (value < search->graph->size)
		plugin_fail(memory, SYMPTOM_STALE_REFERENCE,
			    "left a reference to b%u in from-space", target);
	else if (value % PLUGIN_WORD || value > search->end ||
		 node->words * PLUGIN_WORD > search->end - value)
		plugin_fail(memory, SYMPTOM_LIVE_LOST,
			    "says b%u is at %lld, but to-space ends at %llu", target, (s64)value,
			    search->end);
	else if (node->copy)
		plugin_fail(memory, SYMPTOM_COPIED_TWICE, "copied b%u to both %llu and %llu",
			    target, node->copy, value);
	else if (find_next_bit(search->taken, first + node->words, first) < first + node->words)
		plugin_fail(memory, SYMPTOM_OBJECT_CHANGED, "copied b%u over another object",
			    target);
	if (plugin_failed(memory))
		return;
	bitmap_assign_range(search->taken, first, first + node->words, true);
	node->copy = value;
	*vector_push(&search->found) = target;
}

void graph_check_copied(struct graph *graph, struct plugin_memory *memory, u64 end)
{
	struct search search = { graph, memory, min(end, memory->heap.size),
				 xcalloc(bitmap_words(memory->heap.size / PLUGIN_WORD),
					 sizeof(u64)) };
	u64 live_end = graph->size;

	for (u32 i = 0; i < graph->root_count; i++)
		follow(&search, ((u64 *)memory->meta.bytes)[i], graph->roots[i]);
	for (size_t next = 0; next < search.found.count; next++) {
		u32 name = search.found.items[next];
		const struct node *node = &graph->nodes[name];
		const u64 *words = words_at(memory, node->copy);

		for (u64 index = 0; index < node->words; index++) {
			if (index && index <= node->refs)
				follow(&search, words[index], node->slots[index - 1]);
			else
				check_word(graph, memory, name, index, words[index]);
		}
		live_end += node->words * PLUGIN_WORD;
	}
	if (end != live_end)
		plugin_fail(memory, SYMPTOM_GARBAGE_KEPT,
			    "returned %lld, but the live objects end at %llu", (s64)end, live_end);
	free(search.taken);
	free(search.found.items);
}
