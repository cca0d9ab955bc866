// SPDX-License-Identifier: GPL-2.0
/* Workloads for collectors. Each is the bad case of one, or the good case of another. */
#include "input/gen/generator.h"

/* Every workload's first two settings. */
enum { BYTES, SCALE };

static void new_object(struct workload *work, u32 name, u64 refs, u64 bytes)
{
	emit(work, (struct step){ .op = ALLOCLAB_NEW, .name = name, .refs = refs, .size = bytes });
}

static void new_node(struct workload *work, u32 name, u64 refs)
{
	new_object(work, name, refs, work->value[BYTES]);
}

static void let(struct workload *work, u32 name, u32 source)
{
	emit(work, (struct step){ .op = ALLOCLAB_LET, .name = name, .source = source });
}

static void get(struct workload *work, u32 name, u32 source, u64 slot)
{
	emit(work,
	     (struct step){ .op = ALLOCLAB_GET, .name = name, .source = source, .slot = slot });
}

static void set(struct workload *work, u32 name, u64 slot, u32 source)
{
	emit(work,
	     (struct step){ .op = ALLOCLAB_SET, .name = name, .source = source, .slot = slot });
}

/* ---- Binary trees: one stays, and others of each depth come and go ---- */

#define MOST_DEPTH 26
#define KEPT_TREE  0

struct trees {
	u32 depth;		     /* of the tree being built */
	u32 level;		     /* its unfinished nodes are in the names from 1 to this */
	u8 children[MOST_DEPTH + 2]; /* that each of them has so far */
	u64 at_depth;		     /* nodes made in trees of this depth */
	bool kept;
};

/* Each depth gets as many nodes as the kept tree has, in many small trees or few large ones. */
static void end_tree(struct workload *work, struct trees *trees)
{
	u32 deepest = work->value[SCALE];

	if (!trees->kept)
		let(work, KEPT_TREE, 1);
	trees->kept = true;
	for (u32 name = 1; name <= trees->depth + 1; name++)
		let(work, name, NO_NAME);
	trees->at_depth += 2ULL << trees->depth;
	if (trees->at_depth >= 2ULL << deepest) {
		trees->at_depth = 0;
		trees->depth = trees->depth + 2 <= deepest ? trees->depth + 2 : min(2U, deepest);
	}
}

static void trees_turn(struct workload *work)
{
	struct trees *trees = work->state;
	u32 node = ++trees->level;

	if (!work->made)
		trees->depth = work->value[SCALE];
	new_node(work, node, 2);
	trees->children[node] = node > trees->depth ? 2 : 0; /* a leaf is finished at once */
	if (node > 1)
		set(work, node - 1, trees->children[node - 1]++, node);
	while (trees->level && trees->children[trees->level] == 2)
		trees->level--;
	if (!trees->level)
		end_tree(work, trees);
}

/* ---- A long list, used as a queue. It is as deep as a graph gets, and nothing dies young. ---- */

#define HEAD 0

enum { FINISH = SCALE + 1 };

static void finish_list(struct workload *work)
{
	emit(work, (struct step){ .op = ALLOCLAB_COLLECT });
	for (u32 name = 0; name <= 2; name++)
		let(work, name, NO_NAME);
	emit(work, (struct step){ .op = ALLOCLAB_COLLECT });
}

static void list_turn(struct workload *work)
{
	/* Two names take turns: the old tail, and the new. */
	u32 node = 1 + work->made % 2, tail = 2 - work->made % 2;

	new_node(work, node, 1);
	if (work->made == 1)
		let(work, HEAD, node);
	else
		set(work, tail, 0, node);
	if (work->made > work->value[SCALE])
		get(work, HEAD, HEAD, 0);
	if (is_done(work) && work->value[FINISH])
		finish_list(work);
}

/* ---- Rings that are made and dropped: garbage that reference counts never free. ---- */

enum { FIRST, LAST, NODE };

enum { NEXT, PREVIOUS };

static void cycles_turn(struct workload *work)
{
	u64 place = work->made % work->value[SCALE];

	new_node(work, NODE, 2);
	if (place) {
		set(work, LAST, NEXT, NODE);
		set(work, NODE, PREVIOUS, LAST);
	} else {
		let(work, FIRST, NODE);
	}
	let(work, LAST, NODE);
	if (place + 1 == work->value[SCALE]) {
		set(work, LAST, NEXT, FIRST);
		set(work, FIRST, PREVIOUS, LAST);
	}
}

/* ---- A cache: an old table is given young objects, and each such edge must be remembered. ---- */

enum { TABLE, ITEM };

#define LOOKUPS_A_MISS 4

static void cache_turn(struct workload *work)
{
	u64 slot = random_below(&work->random, work->value[SCALE]);

	if (!work->made)
		new_object(work, TABLE, work->value[SCALE], 0);
	/* A hit makes a short-lived answer; a miss keeps its answer, and evicts another. */
	new_node(work, ITEM, 0);
	if (random_below(&work->random, LOOKUPS_A_MISS))
		get(work, ITEM, TABLE, slot);
	else
		set(work, TABLE, slot, ITEM);
}

/*
 * ---- A stack in an array, deep once and shallow ever after. A pop that leaves its slot as it was
 * keeps the object reachable: a leak that no collector can mend. ----
 */

enum { CLEAR = SCALE + 1 };

#define SHALLOW 16

struct stack {
	u64 depth;
	u64 goal;
};

static void stale_turn(struct workload *work)
{
	struct stack *stack = work->state;
	u64 slots = work->value[SCALE];

	if (!work->made) {
		new_object(work, TABLE, slots, 0);
		stack->goal = slots;
	}
	if (stack->depth < stack->goal) {
		new_node(work, ITEM, 0);
		set(work, TABLE, stack->depth++, ITEM);
	} else {
		stack->goal = 0;
		get(work, ITEM, TABLE, --stack->depth);
		if (work->value[CLEAR])
			set(work, TABLE, stack->depth, NO_NAME);
		if (!stack->depth)
			stack->goal = 1 + random_below(&work->random, slots / SHALLOW + 1);
	}
}

/* ---- The table ---- */

#define MOST_SLOTS (1 << 26)

/* With the presets, each workload more than fills an arena of the default size. */
#define WORKLOAD(name, help, state, ...)                                                         \
	(&(const struct generator){                                                              \
		#name, help,                                                                     \
		(const struct setting[]){                                                        \
			{ "bytes", "data bytes in each object", .most = 1 << 20, .preset = 64 }, \
			__VA_ARGS__,                                                             \
			{ NULL } },                                                              \
		.count = 1000000, .objects = true, .state_size = (state), .turn = name##_turn })

const struct generator *const object_generators[] = {
	WORKLOAD(trees, "binary trees: one is kept while others come and go", sizeof(struct trees),
		 { "depth", "of the kept tree", .most = MOST_DEPTH, .preset = 15 }),
	WORKLOAD(list, "a long list that grows at its tail and is dropped from its head", 0,
		 { "length", "nodes that are live at once", .least = 1, .most = U32_MAX,
		   .preset = 100000 },
		 { "finish", "at the end: collect, drop the list, and collect again", OFF_ON }),
	WORKLOAD(cycles, "doubly linked rings, each dropped as the next one starts", 0,
		 { "length", "nodes in a ring", .least = 1, .most = U32_MAX, .preset = 4 }),
	WORKLOAD(cache, "an old table whose slots are given young objects at random", 0,
		 { "slots", "in the table", .least = 1, .most = MOST_SLOTS, .preset = 50000 }),
	WORKLOAD(stale, "a stack in an array, whose popped slots keep their objects alive",
		 sizeof(struct stack),
		 { "slots", "in the array", .least = 1, .most = MOST_SLOTS, .preset = 100000 },
		 { "clear", "set a popped slot to nil", OFF_ON }),
	NULL,
};
