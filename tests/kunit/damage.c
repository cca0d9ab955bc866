// SPDX-License-Identifier: GPL-2.0
/* Each of the check's detectors fires: these cases break one invariant at a time, on purpose. */
#include "core/alloc/buddy.h"
#include "core/alloc/freelist.h"
#include "core/alloc/segfit_bins.h"
#include "core/alloc/slab.h"
#include "core/layer/fast.h"
#include "core/layer/guard.h"
#include "core/plugin/adapter.h"
#include "core/plugin/live.h"
#include "gc_fixture.h"

/* ---- Copies of a sound arena's state, from which it is mended after each finding ---- */

struct saved {
	struct saved *next;
	void *place;
	u64 size;
	u8 bytes[];
};

static void save(struct fixture *f, void *place, u64 size)
{
	struct saved *saved = fixture_memory(f->test, sizeof(*saved) + size);

	saved->next = f->test->priv;
	saved->place = place;
	saved->size = size;
	memcpy(saved->bytes, place, size);
	f->test->priv = saved;
}

static void save_arena(struct fixture *f)
{
	f->test->priv = NULL;
	save(f, f->arena.memory, f->arena.size);
	save(f, &f->arena.stats, sizeof(f->arena.stats));
	save(f, f->arena.top_in_part, sizeof(f->arena.top_in_part));
	for (struct heap *heap = f->arena.heap; heap; heap = heap->inner)
		save(f, heap->state, heap->ops->state_bytes(&heap->spec, heap->size));
}

static void expect_finding(struct fixture *f, const char *words)
{
	char why[ALLOCLAB_MESSAGE_MAX];

	KUNIT_EXPECT_TRUE_MSG(f->test, !arena_check(&f->arena, why) && strstr(why, words),
			      "wanted '%s', got '%s'", words, why);
	for (struct saved *saved = f->test->priv; saved; saved = saved->next)
		memcpy(saved->place, saved->bytes, saved->size);
	fixture_check(f);
}

/* A summary's bit for a word that is 0. */
static void add_to_summary(struct bitset *set, u64 word)
{
	__set_bit(word, set->level[1]);
}

/* ---- What all manual allocators share ---- */

static void damage_to_the_counts_is_found(struct kunit *test)
{
	struct fixture *f = fixture_open(test, "buddy", KIB);
	struct arena *arena = &f->arena;
	struct ledger_entry *entry;
	u64 size;

	must_alloc(f, 10);
	entry = map_find(&arena->ledger, must_alloc(f, 10));
	save_arena(f);
	save(f, entry, sizeof(*entry));
	save(f, &f->arena.spec, sizeof(f->arena.spec));
	save(f, &f->arena.size, sizeof(f->arena.size));

	f->arena.size--;
	expect_finding(f, "leave a gap or overlap");
	f->arena.spec.value[SPEC_ALIGN] = 32;
	expect_finding(f, "misaligned");
	arena->stats.highest_byte--;
	expect_finding(f, "above the highest byte");
	arena->top_in_part[ilog2(KIB)]--;
	expect_finding(f, "above the highest byte");
	arena->stats.live_blocks++;
	expect_finding(f, "live blocks do not add up");
	arena->stats.now.granted_bytes++;
	expect_finding(f, "live blocks do not add up");

	set_live(buddy_of(f->arena.heap), 32, 1);
	buddy_of(f->arena.heap)->area[1].first = ALLOCLAB_NONE;
	count_reach(f->arena.heap, 64);
	expect_finding(f, "missing from the ledger");
	f->arena.heap->ops->free(f->arena.heap, 16, &size);
	arena->stats.live_blocks--;
	arena->stats.now.granted_bytes -= size;
	expect_finding(f, "ledger holds a block that is not live");
	entry->requested = 17;
	expect_finding(f, "smaller than what was asked for");
	entry->requested--;
	expect_finding(f, "ledger's sizes do not add up");
	arena->stats.peak_live_bytes--;
	expect_finding(f, "than at the peak");
}

/* ---- The allocators ---- */

static void damage_to_bump_is_found(struct kunit *test)
{
	struct fixture *f = fixture_open(test, "bump", 4 * KIB);
	struct block_map *map = (struct block_map *)f->arena.heap->state;

	must_alloc(f, 32);
	save_arena(f);

	bitset_add(&map->starts, 5);
	expect_finding(f, "not one free block");
	mark_live(map, block_at(map, 2));
	expect_finding(f, "not one free block");
	bitset_remove(&map->starts, 0);
	expect_finding(f, "do not cover");
	bitset_add(&map->live, 1);
	expect_finding(f, "not at the start of a block");
	bitset_remove(&map->live, 0);
	expect_finding(f, "count of used bytes");
	add_to_summary(&map->starts, 2);
	expect_finding(f, "summary");
}

static void damage_to_pool_is_found(struct kunit *test)
{
	struct fixture *f = fixture_open(test, "pool:size=16", 4 * KIB);
	struct bitset *live = (struct bitset *)f->arena.heap->state;
	u32 *top_link = (u32 *)(f->arena.memory + 32);

	for (u32 slot = 0; slot < 4; slot++)
		must_alloc(f, 16);
	for (u32 slot = 0; slot < 3; slot++)
		must_free(f, 16 * slot);
	save_arena(f);

	bitset_remove(live, 3);
	expect_finding(f, "neither live, freed nor fresh");
	bitset_remove(live, 3);
	bitset_add(live, 4);
	expect_finding(f, "neither live, freed nor fresh");
	add_to_summary(live, 2);
	expect_finding(f, "neither live, freed nor fresh");
	for (u32 slot = 2; slot <= 4; slot++) { /* itself, a live slot and a fresh one */
		*top_link = slot;
		expect_finding(f, "overwritten");
	}
}

/* Six blocks of 16 bytes, of which the first, third and fifth are then freed. */
static struct fixture *open_with_holes(struct kunit *test, const char *spec)
{
	struct fixture *f = fixture_open(test, spec, 16 * KIB);

	for (u32 i = 0; i < 6; i++)
		must_alloc(f, 16);
	for (u32 i = 0; i < 6; i += 2)
		must_free(f, 16 * i);
	save_arena(f);
	return f;
}

static void damage_to_freelist_is_found(struct kunit *test)
{
	struct fixture *f = open_with_holes(test, "freelist:order=lifo");
	struct freelist *list = (struct freelist *)f->arena.heap->state;

	bitset_add(&list->map.starts, 7);
	expect_finding(f, "two holes touch");
	list->map.used++;
	expect_finding(f, "count of used bytes");
	list->rover = 2;
	expect_finding(f, "next fit");
	list->index.level[0]->max_size = 1;
	expect_finding(f, "index by address");
	list->index.level[0][0].holes--;
	list->index.level[0][1].holes++;
	expect_finding(f, "index by address");
	f->arena.memory[32] = 0;
	expect_finding(f, "was overwritten");
}

static void a_false_hint_is_found(struct kunit *test)
{
	struct fixture *f = open_with_holes(test, "freelist:order=lifo");
	struct freelist *list = (struct freelist *)f->arena.heap->state;
	u32 none_usable = make_hint(0, 2);

	save(f, list->index.hints, sizeof(struct hints));
	list->index.hinted = true;
	list->index.hints->by_align[1] = none_usable;
	expect_finding(f, "index by address");
	list->misfits = (struct misfits){ list->head, list->head, 1, none_usable };
	expect_finding(f, "was overwritten");

	f = open_with_holes(test, "freelist:order=size");
	((u32 *)f->arena.memory)[3] = none_usable;
	expect_finding(f, "was overwritten");
}

static void damage_to_bitmap_is_found(struct kunit *test)
{
	struct fixture *f = open_with_holes(test, "bitmap:chunk=16");
	struct bitset *used = (struct bitset *)f->arena.heap->state, *starts = used + 1;

	bitset_add(starts, 2);
	expect_finding(f, "starts in a free chunk");
	bitset_remove(starts, 3);
	expect_finding(f, "belong to no block");
	bitset_add(used, 6);
	expect_finding(f, "its count");
	add_to_summary(starts, 2);
	expect_finding(f, "summary");
}

static void damage_to_segfit_is_found(struct kunit *test)
{
	struct fixture *f = open_with_holes(test, "segfit");
	struct segfit *fit = segfit_of(f->arena.heap);

	add_to_summary(&fit->map.live, 2);
	expect_finding(f, "summary");
	mark_free(&fit->map, block_at(&fit->map, 1));
	expect_finding(f, "two holes touch");
	fit->top++;
	expect_finding(f, "wilderness");
	fit->map.used++;
	expect_finding(f, "count of used bytes");
	for (u32 head = 1; head <= 2; head++) { /* a hole of another size, and a live block */
		__set_bit(9, fit->nonempty);
		fit->head[9] = head;
		expect_finding(f, "was overwritten");
	}
	links_in(f->arena.heap, fit->head[1])->next = NO_LINK;
	expect_finding(f, "was overwritten");
	links_in(f->arena.heap, link_to((struct span){ 2, 1 }))->prev = NO_LINK;
	expect_finding(f, "was overwritten");
}

/* Were that head believed, the walk would go back to an earlier bin for ever. */
static void segfit_follows_no_head_into_another_bin(struct kunit *test)
{
	struct fixture *f = open_with_holes(test, "segfit");
	struct segfit *fit = segfit_of(f->arena.heap);
	union alloclab_record holes[6];
	u64 cursor = 0;

	__set_bit(9, fit->nonempty);
	fit->head[9] = fit->head[1];
	KUNIT_EXPECT_EQ(test, arena_walk(&f->arena, ALLOCLAB_WALK_FREELIST, &cursor, holes, 6), 4);
	expect_finding(f, "was overwritten");
}

/* The stray write lands in a link that no request needs, so only the dump and the check meet it. */
static void looking_at_a_damaged_segfit_changes_no_result(struct kunit *test)
{
	struct fixture *f = open_with_holes(test, "segfit");
	union alloclab_record holes[6];
	char why[ALLOCLAB_MESSAGE_MAX];
	u64 cursor = 0;

	f->unchecked = true;
	links_in(f->arena.heap, segfit_of(f->arena.heap)->head[1])->next = U32_MAX;
	KUNIT_EXPECT_GT(test, arena_walk(&f->arena, ALLOCLAB_WALK_FREELIST, &cursor, holes, 6), 0);
	KUNIT_EXPECT_FALSE(test, arena_check(&f->arena, why));
	expect_status(f, OK, ALLOC, .size = 200);
}

/* The live block at granule 5 holds just what the hole at 2 would expect of its neighbour. */
static void segfit_follows_no_link_into_a_live_block(struct kunit *test)
{
	for (u32 forge_next = 0; forge_next < 2; forge_next++) {
		struct fixture *f = open_with_holes(test, "segfit");
		struct hole_links *hole = (void *)f->arena.memory + 32, *live = (void *)hole + 48;
		u32 to_hole = link_to((struct span){ 2, 1 });

		*live = (struct hole_links){ to_hole, to_hole };
		*(forge_next ? &hole->next : &hole->prev) = link_to((struct span){ 5, 1 });
		f->unchecked = true;
		must_free(f, 48);
		KUNIT_EXPECT_EQ(test, live->next, to_hole);
		KUNIT_EXPECT_EQ(test, live->prev, to_hole);
		expect_status(f, CORRUPT, ALLOC, .size = 16);
	}
}

/* | free 16 | live 16 | free 16 | live 16 | live 64 | free 128 | free 256 | free 512 | */
static void damage_to_buddy_is_found(struct kunit *test)
{
	struct fixture *f = fixture_open(test, "buddy", KIB);
	struct buddy *buddy = buddy_of(f->arena.heap);
	struct buddy_area *area = buddy->area;

	for (u32 i = 0; i < 5; i++)
		must_alloc(f, i < 4 ? 16 : 64);
	must_free(f, 0);
	must_free(f, 32);
	save_arena(f);

	clear_live(buddy, 16, 0);
	expect_finding(f, "in no block");
	set_live(buddy, 32, 1);
	expect_finding(f, "inside another");
	set_live(buddy, 80, 0);
	expect_finding(f, "inside another");
	set_live(buddy, 128, 3);
	expect_finding(f, "both free and live");
	clear_live(buddy, 48, 0);
	bitset_add(&buddy->others, node_at(buddy, 48, 0));
	area->nr_others++;
	expect_finding(f, "have not merged");
	bitset_remove(&buddy->others, node_at(buddy, 32, 0));
	bitset_add(&buddy->others, node_at(buddy, 0, 0));
	area->first = 32;
	expect_finding(f, "not below its others");
	area->nr_others++;
	expect_finding(f, "count of free blocks");
	bitset_add(&buddy->others, node_at(buddy, 528, 0));
	expect_finding(f, "free sets differ");
	buddy->others.level[1][0] = 0;
	expect_finding(f, "free sets differ");
}

/* Pages of four slots: 0 is full, 1 is partial and 2 is empty. 4 to 7 are one large block. */
static void damage_to_slab_is_found(struct kunit *test)
{
	struct fixture *f = fixture_open(test, "slab:slab=128,keep=1", 2 * KIB);
	struct slab_cache *cache = slab_cache_of(f->arena.heap);
	struct slab_class *class = &cache->classes[1];

	for (u32 i = 0; i < 9; i++)
		must_alloc(f, 32);
	must_free(f, 128);
	must_free(f, 256);
	KUNIT_ASSERT_EQ(test, must_alloc(f, 512), 512ULL);
	save_arena(f);
	save(f, &f->arena.heap->spec, sizeof(struct spec));

	cache->slabs[0].class = cache->nr_classes;
	expect_finding(f, "of no class");
	for (u32 page = 3; page <= 5; page += 2) {
		cache->slabs[page].is_slab = true;
		expect_finding(f, "not a live block of the heap beneath");
	}
	bitset_add(&cache->free_slots, 0);
	expect_finding(f, "differs from its bitmap");

	for (u32 link = 0; link <= 99; link += 99) { /* a full slab, and none at all */
		class->partial = link;
		expect_finding(f, "holds what it should not");
	}
	cache->slabs[2].next = class->partial;
	expect_finding(f, "holds what it should not");
	class->partial = cache->slabs[1].next;
	cache->slabs[2].prev = NO_SLAB;
	expect_finding(f, "on no partial list");

	class->nr_empty++;
	expect_finding(f, "count of empty slabs");
	f->arena.heap->spec.value[SLAB_KEEP] = 0;
	expect_finding(f, "than it may keep");
	class->nr_slabs++;
	class->inuse += class->slots;
	expect_finding(f, "class's counts differ");
	class->inuse--;
	cache->classes[0].inuse++;
	expect_finding(f, "class's counts differ");
	bitset_add(&cache->free_slots, class->slots);
	expect_finding(f, "set of free slots");
}

/* ---- The layers ---- */

/* The arena has a fast path. One block of 64 bytes is live at 0, and the next three are cached. */
static void damage_to_percpu_is_found(struct kunit *test)
{
	struct fixture *f =
		fixture_plan(test, &(struct arena_plan){ "buddy:percpu=on,cache=4K", 4 * KIB });
	struct percpu *layer = f->arena.fast;
	struct percpu_cache *cache;
	void *storage;
	u64 tag = 0;

	KUNIT_ASSERT_PTR_EQ(test, fast_alloc(&f->arena, 64), (void *)f->arena.memory);
	KUNIT_ASSERT_TRUE(test, percpu_tag(layer, 64, &tag));
	env_local_enter(&layer->local, &storage);
	env_local_leave();
	cache = storage;
	KUNIT_ASSERT_EQ(test, percpu_depth(cache, tag), 3ULL);
	save_arena(f);
	save(f, cache, sizeof(*cache));

	cache->vacant[tag] = cache->capacity[tag] + 1;
	expect_finding(f, "more vacancies");
	cache->vacant[PERCPU_TAGS] = 1;
	expect_finding(f, "more vacancies");
	cache->capacity_bytes++;
	expect_finding(f, "not the sum");
	layer->limit = cache->capacity_bytes - 1;
	expect_finding(f, "than its limit");

	for (u32 wrong = tag + 1; wrong < PERCPU_LINK; wrong += PERCPU_TAGS) {
		*percpu_word(layer, 0) = wrong;
		expect_finding(f, "a tag marks");
	}
	*percpu_word(layer, 1) = tag;
	expect_finding(f, "a tag marks");

	/* A live block, the inside of one, free space, and beyond the arena. */
	for (u32 granule = 0; granule < 1000; granule = 20 * granule + 1) {
		cache->first[tag] = PERCPU_LINK + granule;
		expect_finding(f, "not a free block of its size");
	}
	*percpu_word(layer, 8) = 0;
	expect_finding(f, "length differs");
	*percpu_word(layer, 12) = cache->first[tag];
	expect_finding(f, "length differs");
	*percpu_word(layer, 0) = 0;
	expect_finding(f, "a block is lost");
	*percpu_word(layer, 8) = 0;
	cache->vacant[tag]++;
	expect_finding(f, "a block is lost");
	cache->refilled[tag]++;
	expect_finding(f, "live blocks do not add up");
}

/* Damage to the patterns has cases of its own, in guard.c. */
static void damage_to_guard_is_found(struct kunit *test)
{
	struct fixture *f = fixture_open(test, "buddy:guard=on", KIB);
	struct heap *inner = f->arena.heap->inner;
	struct guard *guard = guard_of(f->arena.heap);
	u64 live = must_alloc(f, 32);
	struct ledger_entry *entry;
	struct block block;

	must_free(f, must_alloc(f, 32));
	must_free(f, must_alloc(f, 32));
	entry = map_find(&f->arena.ledger, live);
	save_arena(f);
	save(f, entry, sizeof(*entry));

	entry->requested++;
	expect_finding(f, "between red zones");
	heap_free(inner, guard->freed[0].outer.offset, &block.size);
	expect_finding(f, "in other use");
	guard->held_bytes++;
	expect_finding(f, "count of bytes");
	guard->held_bytes = KIB / 4 + 1;
	expect_finding(f, "more than its limit");
	guard->frees += guard->capacity;
	expect_finding(f, "more than its limit");
	heap_alloc(inner, &(struct alloc_request){ 64, 16 }, &block);
	expect_finding(f, "a block is lost");
	guard->freed[1] = guard->freed[0];
	expect_finding(f, "a block is lost");
}

/* ---- The adapter, over a plug-in that puts a block at every 64th byte ---- */

static struct plugin_memory *plugin_memory;

static int open_plugin(const struct plugin *plugin, struct plugin_memory *memory, void **copy)
{
	plugin_memory = memory;
	return 0;
}

static u64 call_plugin(void *copy)
{
	return ALIGN(plugin_memory->heap.reach, 64);
}

static void damage_to_the_adapter_is_found(struct kunit *test)
{
	static struct plugin plugin = { .allocator.name = "spaced",
					.open = open_plugin,
					.call = call_plugin };
	struct fixture *f;
	struct live *live;

	fixture_register(test, &plugin);
	f = fixture_open(test, "spaced", KIB);
	live = (struct live *)plugin_memory->live;
	must_alloc(f, 16);
	must_alloc(f, 16);
	save_arena(f);

	bitset_add(&live->map.live, 1);
	expect_finding(f, "not at the start of a block");
	bitset_add(&live->map.starts, 4);
	expect_finding(f, "two holes touch");
	live->map.used++;
	expect_finding(f, "count of used bytes");
	live->largest_gap++;
	expect_finding(f, "largest gap");
	plugin_store(plugin_memory, 0, 0, 1);
	expect_finding(f, "payload-touched");
}

/* ---- The collectors ---- */

/* Root 0 holds `a`, whose first slot holds `b`. Each is 32 bytes, and has two slots. */
struct pair {
	struct fixture *f;
	struct gc *gc;
	gc_ref a, b;
};

static struct pair open_pair(struct kunit *test, const char *spec)
{
	struct pair pair = { fixture_open(test, spec, 4 * KIB) };

	pair.gc = gc_of(pair.f->arena.heap);
	must_new(pair.f, 0, 2, 12);
	must_new(pair.f, 1, 2, 12);
	must_set(pair.f, 0, 0, 1);
	must_let(pair.f, 1, NIL);
	return pair;
}

static void save_pair(struct pair *pair)
{
	pair->a = pair->gc->mutator.roots[0];
	pair->b = object_at(pair->gc, pair->a)->slot[0];
	save_arena(pair->f);
	save(pair->f, pair->gc->mutator.roots, pair->gc->root_capacity * sizeof(gc_ref));
}

SPEC_PARAMS(collector, ALL_COLLECTORS);

static void damage_to_any_collector_is_found(struct kunit *test)
{
	struct pair p = open_pair(test, spec_of(test));
	struct gc_mutator *mutator = &p.gc->mutator;

	save_pair(&p);
	mutator->top = mutator->limit + GC_GRANULE;
	expect_finding(p.f, "bump region");
	mutator->limit = 8 * KIB;
	expect_finding(p.f, "bump region");
	mutator->young++;
	expect_finding(p.f, "where the nursery does");
	mutator->root_count = p.gc->root_capacity + 1;
	expect_finding(p.f, "no storage");
	mutator->roots[mutator->root_count] = p.a;
	expect_finding(p.f, "beyond the last");
	add_to_summary(&p.gc->starts, 3);
	expect_finding(p.f, "summary");

	bitset_add(&p.gc->starts, p.a + 1);
	expect_finding(p.f, "overlap");
	object_at(p.gc, p.b)->bytes = 4 * KIB;
	expect_finding(p.f, "past the end");
	object_at(p.gc, p.b)->bytes += 64;
	expect_finding(p.f, p.gc->heap->inner ? "a block of its own" : "in free space");
	mutator->used.requested++;
	expect_finding(p.f, "do not add up");
	mutator->roots[1] = p.b + 1;
	expect_finding(p.f, "leads to no object");
	object_at(p.gc, p.b)->slot[1] = U32_MAX;
	expect_finding(p.f, "leads to no object");
}

static void damage_to_marksweep_is_found(struct kunit *test)
{
	struct pair p = open_pair(test, "marksweep");

	save_pair(&p);
	p.gc->phase = ALLOCLAB_PHASE_MARK;
	expect_finding(p.f, "unfinished");
	bitset_add(&p.gc->marks, p.a);
	expect_finding(p.f, "outlasted");
	bitset_add(&p.gc->marks, p.a + 1);
	expect_finding(p.f, "belongs to no object");
	object_at(p.gc, p.a)->word = 1;
	expect_finding(p.f, "a cursor");
	gc_alloc_block(p.gc, &(u64){ 32 });
	expect_finding(p.f, "a block is lost");
}

static void damage_to_refcount_is_found(struct kunit *test)
{
	struct pair p = open_pair(test, "refcount");

	save_pair(&p);
	object_at(p.gc, p.b)->word++;
	expect_finding(p.f, "differs from the number of references");
	object_at(p.gc, p.a)->slot[0] = GC_NIL;
	object_at(p.gc, p.b)->word = 0;
	expect_finding(p.f, "count of zero");
	bitset_add(&p.gc->greys, p.a);
	expect_finding(p.f, "grey after marking");
}

/* Leaves a gap below `b`, which is the last object in its space. */
static void move_up(struct pair *p)
{
	memmove(object_at(p->gc, p->b + 1), object_at(p->gc, p->b), size_at(p->gc, p->b));
	bitset_remove(&p->gc->starts, p->b);
	bitset_add(&p->gc->starts, ++object_at(p->gc, p->a)->slot[0]);
	gc_set_bump_region(p->gc, p->gc->mutator.top + GC_GRANULE, p->gc->mutator.limit);
}

static void damage_to_compact_is_found(struct kunit *test)
{
	struct pair p = open_pair(test, "compact");

	save_pair(&p);
	move_up(&p);
	expect_finding(p.f, "a gap");
	p.gc->mutator.limit -= GC_GRANULE;
	expect_finding(p.f, "does not reach the end");
}

static void damage_to_copying_is_found(struct kunit *test)
{
	struct pair p = open_pair(test, "copying");

	save_pair(&p);
	move_up(&p);
	expect_finding(p.f, "do not fill");
	p.gc->mutator.limit += GC_GRANULE;
	expect_finding(p.f, "not the other half");
	p.gc->mutator.limit = p.gc->boundary += GC_GRANULE;
	expect_finding(p.f, "not the other half");
	gc_set_bump_region(p.gc, p.gc->boundary + p.gc->mutator.top, gc_end(p.gc));
	expect_finding(p.f, "where the current semispace does");
}

static void damage_to_generational_is_found(struct kunit *test)
{
	struct pair p = open_pair(test, "generational");
	struct gc_mutator *mutator = &p.gc->mutator;

	save_pair(&p);
	move_up(&p);
	expect_finding(p.f, "gap between young");
	p.gc->boundary -= GC_GRANULE;
	mutator->young--;
	expect_finding(p.f, "reserve is smaller");

	must(p.f, COLLECT);
	must_new(p.f, 1, 0, 0);
	save_pair(&p);
	move_up(&p);
	expect_finding(p.f, "gap between old");
	object_at(p.gc, p.b)->bytes--;
	mutator->used.requested--;
	expect_finding(p.f, "old objects do not add up");
	object_at(p.gc, p.a)->slot[1] = mutator->roots[1];
	expect_finding(p.f, "not remembered");
	bitset_add(&p.gc->remembered, gc_slot_number(p.gc, object_at(p.gc, p.a)->slot + 2));
	expect_finding(p.f, "not a slot of an old object");
}

/* Steps until the collector has done `work` more, and saves that state. */
static void step_pair(struct pair *p, u64 work, enum alloclab_phase phase)
{
	must(p->f, STEP, .size = work);
	KUNIT_ASSERT_EQ(p->f->test, p->gc->phase, phase);
	save_pair(p);
}

static void damage_to_incremental_is_found(struct kunit *test)
{
	struct pair p = open_pair(test, "incremental");
	gc_ref white = gc_ref_at(must_new(p.f, 1, 0, 0));

	must_let(p.f, 1, NIL);
	step_pair(&p, 1, ALLOCLAB_PHASE_MARK); /* root 0 is scanned */
	p.gc->mutator.roots[0] = white;
	expect_finding(p.f, "leads to a white object");
	bitset_add(&p.gc->greys, white);
	expect_finding(p.f, "grey object is not marked");
	p.gc->scanning = white;
	expect_finding(p.f, "is being scanned");

	step_pair(&p, 3, ALLOCLAB_PHASE_MARK); /* all the roots are, and half of `a` */
	p.gc->mutator.roots[1] = white;
	expect_finding(p.f, "leads to a white object");
	object_at(p.gc, p.a)->slot[0] = white;
	expect_finding(p.f, "leads to a white object");

	step_pair(&p, 2, ALLOCLAB_PHASE_MARK); /* `a` is black */
	object_at(p.gc, p.a)->slot[1] = white;
	expect_finding(p.f, "leads to a white object");

	step_pair(&p, 3, ALLOCLAB_PHASE_SWEEP); /* `a` is swept */
	p.gc->mutator.roots[1] = white;
	expect_finding(p.f, "about to be swept");
	bitset_add(&p.gc->marks, p.a);
	expect_finding(p.f, "outlasted");
}

static struct kunit_case damage_cases[] = {
	KUNIT_CASE(damage_to_the_counts_is_found),
	KUNIT_CASE(damage_to_bump_is_found),
	KUNIT_CASE(damage_to_pool_is_found),
	KUNIT_CASE(damage_to_freelist_is_found),
	KUNIT_CASE(a_false_hint_is_found),
	KUNIT_CASE(damage_to_bitmap_is_found),
	KUNIT_CASE(damage_to_segfit_is_found),
	KUNIT_CASE(segfit_follows_no_head_into_another_bin),
	KUNIT_CASE(looking_at_a_damaged_segfit_changes_no_result),
	KUNIT_CASE(segfit_follows_no_link_into_a_live_block),
	KUNIT_CASE(damage_to_buddy_is_found),
	KUNIT_CASE(damage_to_slab_is_found),
	KUNIT_CASE(damage_to_percpu_is_found),
	KUNIT_CASE(damage_to_guard_is_found),
	KUNIT_CASE(damage_to_the_adapter_is_found),
	KUNIT_CASE_PARAM(damage_to_any_collector_is_found, collector_gen_params),
	KUNIT_CASE(damage_to_marksweep_is_found),
	KUNIT_CASE(damage_to_refcount_is_found),
	KUNIT_CASE(damage_to_compact_is_found),
	KUNIT_CASE(damage_to_copying_is_found),
	KUNIT_CASE(damage_to_generational_is_found),
	KUNIT_CASE(damage_to_incremental_is_found),
	{},
};

static struct kunit_suite damage_suite = { .name = "damage", .test_cases = damage_cases };
kunit_test_suite(damage_suite);
