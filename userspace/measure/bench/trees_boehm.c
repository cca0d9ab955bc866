// SPDX-License-Identifier: GPL-2.0
/* Binary trees on the Boehm-Demers-Weiser collector, with plain pointers, set up at its best. */
#include <dlfcn.h>

#include "measure/bench/trees.h"

struct node {
	struct node *left;
	struct node *right;
};

static void *(*gc_malloc)(size_t size);
static struct node *kept; /* a root, as all static data is */

static struct node *build(u32 depth)
{
	struct node *node = gc_malloc(sizeof(*node));

	if (node && depth) {
		node->left = build(depth - 1);
		node->right = build(depth - 1);
	}
	return node;
}

static u64 count(const struct node *node)
{
	if (!node)
		return 0;
	return node->left ? 1 + count(node->left) + count(node->right) : 1;
}

static u64 build_and_drop(struct gc_mutator *gc, u32 depth)
{
	return count(build(depth));
}

static void keep(struct gc_mutator *gc, u32 depth)
{
	kept = build(depth);
}

static u64 drop_kept(struct gc_mutator *gc)
{
	u64 nodes = count(kept);

	kept = NULL;
	return nodes;
}

struct tree_ops *trees_open_boehm(struct bench *bench)
{
	static struct tree_ops boehm = { build_and_drop, keep, drop_kept };
	void *library = bench_load_peer(bench, "boehm", "libgc.so.1", "libgc1");

	if (!library)
		return NULL;
	if (gc_malloc)
		return &boehm;

#define LIBGC(type, name) ((type)dlsym(library, name))
	/* Allowing pointers into objects would pad each node from 16 bytes to 32. */
	LIBGC(void (*)(int), "GC_set_all_interior_pointers")(0);
	LIBGC(void (*)(void), "GC_init")();
	/* It has the whole heap from the start, and collects only when that is full, as ours do. */
	*LIBGC(int *, "GC_use_entire_heap") = 1;
	LIBGC(int (*)(size_t), "GC_expand_hp")
	(TREES_HEAP - LIBGC(size_t(*)(void), "GC_get_heap_size")());
	LIBGC(void (*)(unsigned long), "GC_set_max_heap_size")(TREES_HEAP);
	gc_malloc = LIBGC(void *(*)(size_t), "GC_malloc");
	return &boehm;
}
