// SPDX-License-Identifier: GPL-2.0
/* Binary trees through liballoclab's public calls. The roots serve as the recursion's stack. */
#include "measure/bench/trees.h"
#include "lib/catalog.h"
#include "util/memory.h"

enum {
	KEPT,
	TREE, /* and those above it, two for each level */
};

#define MOST_LEVELS 24

static void build_branch(struct gc_mutator *gc, u64 root, u32 depth);

/* Half of all nodes are leaves, and those cost no call. A failure shows in the count. */
static __always_inline void build(struct gc_mutator *gc, u64 root, u32 depth)
{
	if (depth)
		build_branch(gc, root, depth);
	else
		alloclab_new(gc, root, 2, 0);
}

/* The children are built in the two roots above the node's own. */
static void build_branch(struct gc_mutator *gc, u64 root, u32 depth)
{
	build(gc, root + 1, depth - 1);
	build(gc, root + 2, depth - 1);
	alloclab_pack(gc, root, 2, 0);
}

static u64 count_children(struct gc_mutator *gc, u64 left);

static __always_inline u64 count(struct gc_mutator *gc, u64 root)
{
	if (alloclab_unpack(gc, root, 2) || alloclab_is_nil(gc, root + 1))
		return 1;
	return 1 + count_children(gc, root + 1);
}

/* The upper root goes first, since counting a tree overwrites the roots above it. */
static u64 count_children(struct gc_mutator *gc, u64 left)
{
	u64 nodes = count(gc, left + 1);

	return nodes + count(gc, left);
}

/* A root left on the stack would keep part of the tree alive. */
static void unwind(struct gc_mutator *gc, u32 depth)
{
	for (u64 root = TREE; root <= TREE + 2 * depth; root++)
		alloclab_let(gc, root, ALLOCLAB_NONE);
}

static u64 build_and_drop(struct gc_mutator *gc, u32 depth)
{
	u64 nodes;

	build(gc, TREE, depth);
	nodes = count(gc, TREE);
	unwind(gc, depth);
	return nodes;
}

static void keep(struct gc_mutator *gc, u32 depth)
{
	build(gc, KEPT, depth);
	unwind(gc, depth);
}

static u64 drop_kept(struct gc_mutator *gc)
{
	u64 nodes = count(gc, KEPT);

	alloclab_let(gc, KEPT, ALLOCLAB_NONE);
	unwind(gc, MOST_LEVELS);
	return nodes;
}

/* The arena that makes TREES_HEAP with its metadata; or 0, if this is no collector. */
static u64 arena_size(const char *string)
{
	char why[ALLOCLAB_MESSAGE_MAX];
	struct catalog_entry entry;
	u64 metadata;

	if (catalog_check_spec(string, TREES_HEAP, &entry, &metadata, why) || !entry.collector)
		return 0;
	return TREES_HEAP - metadata;
}

struct tree_ops *trees_open_ours(const char *spec)
{
	struct alloclab_options options = { .spec = spec, .size = arena_size(spec) };
	char why[ALLOCLAB_MESSAGE_MAX];
	struct tree_ops *trees;

	if (!options.size)
		return NULL;
	trees = xcalloc(1, sizeof(*trees));
	*trees = (struct tree_ops){ build_and_drop, keep, drop_kept };
	/* The spec is good, so only memory can be lacking. */
	alloclab_open(&options, &trees->lab, why);
	must(trees->lab);
	return trees;
}
