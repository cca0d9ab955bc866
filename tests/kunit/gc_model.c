// SPDX-License-Identifier: GPL-2.0
/*
 * Seeded random programs, run on each collector and on a model that shares no code with them. The
 * model never frees: it is a plain graph, in which reachability is found by iterating to a fixed
 * point. Each object's data is made from its number, so an object in the heap says which it is.
 */
#include "base/random.h"
#include "gc_fixture.h"

#define ROOTS	  12
#define MAX_REFS  5
#define MAX_NODES 1024
#define REQUESTS  2000
#define SEEDS	  3

struct vertex {
	u32 refs;
	u32 words;
	u32 slot[MAX_REFS]; /* node numbers; 0 is nil */
	bool reachable;
	bool kept;  /* by plain reference counting */
	u64 offset; /* where the latest comparison found it */
	bool found;
};

struct model {
	struct fixture *f;
	struct kunit *test;
	u64 random;
	bool counts_only;
	bool background; /* the heap holds still only after a whole collection */
	u32 root[ROOTS];
	u32 nodes;
	struct vertex node[MAX_NODES];
};

static u64 pick(struct model *m, u64 limit)
{
	return random_below(&m->random, limit);
}

static u64 stamp(u32 number, u32 word)
{
	return number + ((u64)word * 0x9e3779b9 << 32);
}

/* ---- The model's own answers ---- */

static void find_reachable(struct model *m)
{
	for (u32 n = 0; n <= m->nodes; n++)
		m->node[n].reachable = false;
	for (u32 r = 0; r < ROOTS; r++)
		m->node[m->root[r]].reachable = true;
	for (bool grew = true; grew;) {
		grew = false;
		for (u32 n = 1; n <= m->nodes; n++) {
			for (u32 s = 0; m->node[n].reachable && s < m->node[n].refs; s++) {
				grew |= !m->node[m->node[n].slot[s]].reachable;
				m->node[m->node[n].slot[s]].reachable = true;
			}
		}
	}
}

/* Counting keeps the largest set in which each object is held by a root or by a member. */
static void find_kept(struct model *m)
{
	for (bool shrank = true; shrank;) {
		shrank = false;
		for (u32 n = 0; n <= m->nodes; n++)
			m->node[n].found = m->node[n].reachable;
		for (u32 n = 1; n <= m->nodes; n++)
			for (u32 s = 0; m->node[n].kept && s < m->node[n].refs; s++)
				m->node[m->node[n].slot[s]].found = true;
		for (u32 n = 1; n <= m->nodes; n++) {
			shrank |= m->node[n].kept && !m->node[n].found;
			m->node[n].kept &= m->node[n].found;
		}
	}
}

/* ---- Comparing the heap with the model, through its walks and its bytes ---- */

static u64 data_word(struct model *m, u64 offset, u32 refs, u32 word)
{
	u64 value;

	memcpy(&value, m->f->arena.memory + offset + 12 + 4ULL * refs + 8ULL * word, sizeof(value));
	return value;
}

static void identify(struct model *m, const struct alloclab_extent *object)
{
	u64 number = data_word(m, object->offset, object->refs, 0);
	struct vertex *node = &m->node[number % MAX_NODES];

	KUNIT_ASSERT_TRUE_MSG(m->test, number && number <= m->nodes && !node->found,
			      "object %llu is unknown, or there twice", number);
	KUNIT_ASSERT_TRUE(m->test,
			  object->refs == node->refs && object->requested == 8 * node->words);
	for (u32 word = 1; word < node->words; word++)
		KUNIT_ASSERT_EQ(m->test, data_word(m, object->offset, node->refs, word),
				stamp(number, word));
	node->found = true;
	node->offset = object->offset;
}

static void find_objects(struct model *m)
{
	union alloclab_record record;
	u64 end = 0;

	for (u32 n = 1; n <= m->nodes; n++)
		m->node[n].found = false;
	for_each_record(record, m->f, EXTENTS) {
		KUNIT_ASSERT_EQ(m->test, record.extent.offset, end);
		end = record.extent.offset + record.extent.size;
		if (record.extent.kind == ALLOCLAB_EXTENT_LIVE)
			identify(m, &record.extent);
	}
	KUNIT_ASSERT_EQ(m->test, end, m->f->arena.size);
}

static u64 offset_of(struct model *m, u32 number)
{
	return number ? m->node[number].offset : NIL;
}

static void compare_edges(struct model *m)
{
	union alloclab_record record;
	u64 expected = 0, seen = 0;

	for (u32 r = 0; r < ROOTS; r++)
		expected += !!m->root[r];
	for (u32 n = 1; n <= m->nodes; n++)
		for (u32 s = 0; m->node[n].reachable && s < m->node[n].refs; s++)
			expected += !!m->node[n].slot[s];

	for_each_record(record, m->f, EDGES) {
		const u32 *edges = m->root;

		if (record.edge.from != NIL) {
			u32 refs = heap_extent(m->f->arena.heap, record.edge.from).refs;
			struct vertex *node = &m->node[data_word(m, record.edge.from, refs, 0)];

			if (!node->reachable)
				continue;
			edges = node->slot;
		}
		KUNIT_ASSERT_EQ(m->test, record.edge.to, offset_of(m, edges[record.edge.slot]));
		seen++;
	}
	KUNIT_ASSERT_EQ(m->test, seen, expected);
}

/* All that is reachable is there and whole. If `exact`, nothing else is. */
static void compare_heap(struct model *m, bool exact)
{
	u64 found = 0, leaked = 0;

	fixture_check(m->f);
	find_reachable(m);
	find_kept(m);
	find_objects(m);
	for (u32 n = 1; n <= m->nodes; n++) {
		const struct vertex *node = &m->node[n];
		bool wanted = m->counts_only ? node->kept : node->reachable;

		if (wanted || exact || m->counts_only)
			KUNIT_ASSERT_EQ_MSG(m->test, node->found, wanted, "object %u", n);
		found += node->found;
		leaked += node->found && !node->reachable;
	}
	compare_edges(m);
	KUNIT_ASSERT_EQ(m->test, fixture_stats(m->f).live_objects, found);
	KUNIT_ASSERT_EQ(m->test, fixture_stats(m->f).freed_objects, m->nodes - found);
	if (m->counts_only)
		KUNIT_ASSERT_EQ(m->test, fixture_stats(m->f).leaked_objects, leaked);
}

/* ---- The program ---- */

static void do_new(struct model *m, u32 root)
{
	struct vertex node = { .refs = pick(m, MAX_REFS + 1), .kept = true };
	struct alloclab_result result;

	node.words = 1 + pick(m, pick(m, 16) ? 3 : 60);
	result = ask(m->f, NEW, .root = root, .refs = node.refs, .size = 8 * node.words);
	if (result.status == ALLOCLAB_NO_MEMORY) {
		/* It may give up only when there is no garbage left that it could free. */
		compare_heap(m, true);
		return;
	}
	KUNIT_ASSERT_EQ(m->test, result.status, ALLOCLAB_OK);
	m->root[root] = ++m->nodes;
	m->node[m->nodes] = node;
	for (u32 word = 0; word < node.words; word++) {
		KUNIT_ASSERT_EQ(m->test, data_word(m, result.offset, node.refs, word), 0);
		must(m->f, STORE, .root = root, .at = 8 * word, .value = stamp(m->nodes, word));
	}
}

static void do_random_request(struct model *m)
{
	u32 root = pick(m, ROOTS), other = pick(m, ROOTS), choice = pick(m, 200);
	struct vertex *holder = &m->node[m->root[root]];
	u32 slot = holder->refs ? pick(m, holder->refs) : 0;
	bool nil = !pick(m, 8);

	if (choice < 60) {
		do_new(m, root);
	} else if (choice < 140 && holder->refs) {
		must_set(m->f, root, slot, nil ? NIL : other);
		holder->slot[slot] = nil ? 0 : m->root[other];
	} else if (choice < 170 && holder->refs) {
		must_get(m->f, other, root, slot);
		m->root[other] = holder->slot[slot];
	} else if (choice >= 170 && choice < 185) {
		must_let(m->f, root, nil ? NIL : other);
		m->root[root] = nil ? 0 : m->root[other];
	} else if (choice >= 185 && choice < 196) {
		must(m->f, STEP, .size = pick(m, 12));
	} else if (choice >= 196 && choice < 199 && !m->background) {
		compare_heap(m, false);
	} else if (choice == 199) {
		must(m->f, COLLECT);
		compare_heap(m, true);
	}
}

static void random_programs_agree_with_the_model(struct kunit *test)
{
	static const u64 sizes[SEEDS] = { 1 * KIB, 3 * KIB + 5, 8 * KIB };
	struct model *m = fixture_memory(test, sizeof(*m));

	for (u32 seed = 0; seed < SEEDS; seed++) {
		memset(m, 0, sizeof(*m));
		m->test = test;
		m->f = fixture_open(test, spec_of(test), sizes[seed]);
		m->f->unchecked = true;
		m->random = random_stir(seed, spec_of(test), strlen(spec_of(test)));
		m->background = strstr(spec_of(test), "background") != NULL;
		m->counts_only = !strcmp(spec_of(test), "refcount");
		for (u32 i = 0; i < REQUESTS && m->nodes + 1 < MAX_NODES; i++) {
			do_random_request(m);
			if (i % 4 == 0)
				fixture_check(m->f);
		}
		must(m->f, COLLECT);
		compare_heap(m, true);
		KUNIT_EXPECT_GT(test, fixture_stats(m->f).freed_objects, 10);
		fixture_close(m->f);
	}
}

SPEC_PARAMS(model, ALL_COLLECTORS, "refcount:cycles=on", "marksweep:heap=freelist",
	    "incremental:budget=1", "incremental:budget=7,heap=freelist",
	    "incremental:budget=3,background=on", "generational:nursery=256");

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(random_programs_agree_with_the_model, model_gen_params),
	{},
};

static struct kunit_suite gc_model_suite = { .name = "gc_model", .test_cases = cases };
kunit_test_suite(gc_model_suite);
