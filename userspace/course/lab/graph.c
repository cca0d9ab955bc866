// SPDX-License-Identifier: GPL-2.0
/* Building a heap of objects from a script, for a student's collector to work on. */
#include "course/lab/graph.h"

#include "base/random.h"

#define NODES_DRAWN 12

static void find_reachable(struct graph *graph)
{
	u32 *stack = xcalloc(graph->count + 1, sizeof(*stack)), depth = 0;

	/* One root is nil, as any may be. */
	graph->roots[graph->root_count++] = NO_NAME;
	for (u32 i = 0; i < graph->count; i++) {
		graph->nodes[i].reachable = graph->nodes[i].is_root;
		if (graph->nodes[i].is_root)
			graph->roots[graph->root_count++] = stack[depth++] = i;
	}
	while (depth) {
		const struct node *node = &graph->nodes[stack[--depth]];

		for (const u32 *slot = node->slots; slot < node->slots + node->refs; slot++) {
			if (*slot == NO_NAME || graph->nodes[*slot].reachable)
				continue;
			graph->nodes[*slot].reachable = true;
			stack[depth++] = *slot;
		}
	}
	free(stack);
}

void graph_build(struct graph *graph, const struct steps *steps)
{
	*graph = (struct graph){ .count = steps_names(steps) };
	graph->nodes = xcalloc(graph->count + 1, sizeof(*graph->nodes));
	graph->roots = xcalloc(graph->count + 1, sizeof(*graph->roots));
	for (const struct step *step = steps->items; step < steps->items + steps->count; step++) {
		struct node *node = &graph->nodes[step->name];

		if (step->op == ALLOCLAB_NEW) {
			/* Two words at least, so that a dead object can hold a free list's link. */
			u64 words = max_t(u64, 2, 1 + step->refs + (step->size + 7) / 8);

			*node = (struct node){ graph->size, words, step->refs,
					       xcalloc(step->refs + 1, sizeof(u32)), true };
			memset(node->slots, 0xff, node->refs * sizeof(u32));
			graph->size += words * PLUGIN_WORD;
		} else if (step->op == ALLOCLAB_LET) {
			node->is_root = false;
		} else if (step->slot < node->refs) {
			node->slots[step->slot] = step->source;
		}
	}
	find_reachable(graph);
}

void graph_free(struct graph *graph)
{
	for (u32 i = 0; i < graph->count; i++)
		free(graph->nodes[i].slots);
	free(graph->nodes);
	free(graph->roots);
}

static u64 offset_of(const struct graph *graph, u32 node)
{
	return node == NO_NAME ? ALLOCLAB_NONE : graph->nodes[node].offset;
}

/* Data words look just like references, to catch a collector that follows them. */
u64 graph_word(const struct graph *graph, u32 node, u64 index)
{
	const struct node *own = &graph->nodes[node];
	u64 seed = own->offset + index;

	if (!index)
		return own->words << HEADER_WORDS | own->refs << HEADER_REFS;
	return offset_of(graph, index <= own->refs ? own->slots[index - 1] :
						     random_below(&seed, graph->count));
}

void graph_write(const struct graph *graph, struct plugin_memory *memory, bool marked)
{
	for (u32 i = 0; i < graph->count; i++) {
		u64 *words = (u64 *)(memory->heap.bytes + graph->nodes[i].offset);

		for (u64 index = 0; index < graph->nodes[i].words; index++)
			words[index] = graph_word(graph, i, index);
		if (marked && graph->nodes[i].reachable)
			words[0] |= HEADER_MARKED;
	}
	for (u32 i = 0; i < graph->root_count; i++)
		((u64 *)memory->meta.bytes)[i] = offset_of(graph, graph->roots[i]);
}

void graph_draw(const struct graph *graph, FILE *out)
{
	fputs("The heap before it:\n", out);
	for (u32 i = 0; i < min_t(u64, graph->count, NODES_DRAWN); i++) {
		const struct node *node = &graph->nodes[i];

		fprintf(out, "  %-7s b%u at %llu, %llu words",
			node->is_root	? "root" :
			node->reachable ? "live" :
					  "garbage",
			i, node->offset, node->words);
		for (u64 slot = 0; slot < node->refs; slot++) {
			fputs(slot ? ", " : " -> ", out);
			fprintf(out, node->slots[slot] == NO_NAME ? "nil" : "b%u",
				node->slots[slot]);
		}
		fputc('\n', out);
	}
	if (graph->count > NODES_DRAWN)
		fprintf(out, "  ... and %u objects more\n", graph->count - NODES_DRAWN);
}
