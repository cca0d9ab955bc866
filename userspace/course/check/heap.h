/* SPDX-License-Identifier: GPL-2.0 */
/* The collector lab's heap: objects as the checker knows them, and what each phase must leave. */
#ifndef ALLOCLAB_CHECK_HEAP_H
#define ALLOCLAB_CHECK_HEAP_H

#include "course/check/steps.h"
#include "plugin/remote.h"
#include "util/graph.h"

/* An object's header, as the lab's skeleton lays it out. */
#define HEADER_MARKED 1ULL
#define HEADER_FREE   4ULL
#define HEADER_WORDS  32 /* the shift */
#define HEADER_REFS   8

struct lab_heap {
	struct graph graph; /* the reachable objects are marked */
	u32 count;	    /* of objects, which lie side by side in the order of their numbers */
	u64 *offsets;	    /* of each, and then of the end of the last */
	u64 size;
};

static inline u64 lab_heap_words(const struct lab_heap *heap, u32 object)
{
	return (heap->offsets[object + 1] - heap->offsets[object]) / PLUGIN_WORD;
}

void lab_heap_build(struct lab_heap *heap, const struct steps *steps);
void lab_heap_free(struct lab_heap *heap);
/* Writes the objects from offset 0 and the roots from META; if `marked`, as marking leaves them. */
void lab_heap_write(const struct lab_heap *heap, struct plugin_memory *memory, bool marked);
/* A word of an object as that writes it, unmarked. */
u64 lab_heap_word(const struct lab_heap *heap, u32 object, u64 index);
void lab_heap_draw(const struct lab_heap *heap, FILE *out);

/* Each records a fault in `memory` if the heap is not as that phase must leave it. */
void check_marked(const struct lab_heap *heap, struct plugin_memory *memory);
void check_swept(const struct lab_heap *heap, struct plugin_memory *memory, u64 free_list);
/* To-space starts at heap->size. */
void check_copied(const struct lab_heap *heap, struct plugin_memory *memory, u64 end);

#endif
