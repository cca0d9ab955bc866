// SPDX-License-Identifier: GPL-2.0
/*
 * The slab allocator.
 *
 * A small request is rounded up to one of a few size classes. Each class takes whole slabs from the
 * heap beneath, a buddy as a rule, and cuts them into equal slots. A slab has a bit for each slot,
 * which is 1 while the slot is free, and a class has a list of its partial slabs: those with a free
 * slot. So allocating is finding the first 1 in the first slab of a list:
 *
 *   class 16: partial -> [ 0 0 1 0 0 1 1 1 ] -> [ 1 0 0 0 0 0 0 0 ]      full: [ 0 0 0 0 0 0 0 0 ]
 *   class 32: partial -> [  1   0   0   0  ]
 *
 * (The dumps turn the bits round, and show a slot in use as 1.) A full slab is on no list. A free
 * finds it all the same, since slabs are aligned to their size: the offset, divided by that size,
 * is an index into an array of struct slab. A request over the threshold goes straight to the heap
 * beneath, which is heap->inner. spec->value[] holds the user's settings, listed near the end.
 *
 * Invariants: a slab is on its class's partial list exactly when it has a free slot; a class has
 * at most `keep` empty slabs; each slab is a live block of the heap beneath.
 * Costs: constant time, but for taking or returning a slab. Metadata is a bit for each 16 bytes,
 * and 16 bytes for each slab. One live slot keeps a whole slab in use.
 *
 * A struct slab counts its slots in use, `inuse`. A struct slab_class knows the `size` of its slots
 * and how many `slots` each slab has, and counts its slabs. The struct slab_cache holds them all.
 * The caller holds the lock, and has checked the arguments. The count_*() and arena_event() calls
 * only keep the statistics, and tell whoever is watching.
 */
#include "core/alloc/slab.h"

#include "core/alloc/buddy.h"

enum { CLASSES_POW2, CLASSES_FINE };
enum { LARGE_BUDDY, LARGE_FREELIST };

/* ---- Size classes ---- */

/*
 * The classes are 16, 32, 64 and so on. With classes=fine they go up by 16 as far as 128, and then
 * each doubling has four: 160, 192, 224, 256; 320, 384, 448, 512...
 */
u64 slab_class_size(const struct spec *spec, u32 index)
{
	if (spec->value[SLAB_CLASSES] == CLASSES_POW2)
		return 16ULL << index;
	if (index < 8)
		return 16ULL * (index + 1);
	return (160ULL + 32 * (index % 4)) << ((index - 8) / 4);
}

/* The first class that holds `size` bytes. */
u32 slab_class_index(const struct spec *spec, u64 size)
{
	u32 doublings;

	if (spec->value[SLAB_CLASSES] == CLASSES_POW2)
		return order_base_2(max(size, 16ULL)) - 4;
	if (size <= 128)
		return (size - 1) / 16;
	doublings = ilog2((size - 1) / 128);
	return 8 + 4 * doublings + (((size - 1) >> doublings) - 128) / 32;
}

/* NULL for a large request. The class of a multiple of `align` is such a multiple too. */
static struct slab_class *class_for(struct heap *heap, u64 size, u64 align)
{
	struct slab_cache *cache = slab_cache_of(heap);
	u32 index = slab_class_index(&heap->spec, ALIGN(size, align));

	if (size > heap->spec.value[SLAB_THRESHOLD] || index >= cache->nr_classes)
		return NULL;
	return &cache->classes[index];
}

/* ---- Taking and returning whole slabs ---- */

/* Gives a class a new slab, with all its slots free. */
enum alloclab_status slab_grow(struct heap *heap, struct slab_class *class,
			       const struct alloc_request *request)
{
	struct slab_cache *cache = slab_cache_of(heap);
	struct alloc_request whole = *request;
	enum alloclab_status status;
	struct block block;
	struct slab *slab;

	whole.size = slab_size(cache);
	whole.align = slab_size(cache);
	if (whole.size > heap->size)
		return ALLOCLAB_NO_MEMORY;
	status = heap_alloc(heap->inner, &whole, &block);
	if (status)
		return status;

	slab = slab_at(cache, block.offset);
	slab->is_slab = true;
	slab->class = class - cache->classes;
	set_slots_free(cache, slab, 0, class->slots);
	add_partial(cache, class, slab);
	class->nr_slabs++;
	class->nr_empty++;

	count_reach(heap, block.offset + whole.size);
	arena_event(heap->arena, SLAB_GROW, .offset = block.offset, .size = whole.size,
		    .other = class->size);
	return ALLOCLAB_OK;
}

/* Gives an empty slab back to the heap beneath. */
static void discard_slab(struct heap *heap, struct slab_class *class, struct slab *slab)
{
	struct slab_cache *cache = slab_cache_of(heap);
	u64 offset = slab_offset(cache, slab), freed = 0;

	arena_event(heap->arena, SLAB_SHRINK, .offset = offset, .size = slab_size(cache),
		    .other = class->size);
	heap_free(heap->inner, offset, &freed);
	if (!freed)
		return; /* The heap beneath is damaged. The slab is still good, so it stays. */

	remove_partial(cache, class, slab);
	clear_slots_free(cache, slab, 0, class->slots);
	slab->is_slab = false;
	class->nr_slabs--;
	class->nr_empty--;
}

/* ---- A slab goes from empty to partial to full, and back ---- */

/* `count` of its slots have just been taken: one here, and several for the per-CPU caches. */
void slab_note_taken(struct heap *heap, struct slab_class *class, struct slab *slab, u32 count)
{
	if (slab->inuse == 0)
		class->nr_empty--;
	slab->inuse += count;
	class->inuse += count;
	if (slab->inuse == class->slots)
		remove_partial(slab_cache_of(heap), class, slab);
	count_searched(heap, 1);
}

void slab_note_freed(struct heap *heap, struct slab_class *class, struct slab *slab, u32 count)
{
	if (slab->inuse == class->slots)
		add_partial(slab_cache_of(heap), class, slab);
	slab->inuse -= count;
	class->inuse -= count;
	if (slab->inuse == 0 && ++class->nr_empty > heap->spec.value[SLAB_KEEP])
		discard_slab(heap, class, slab);
}

/* ---- Requests ---- */

static enum alloclab_status slab_alloc(struct heap *heap, const struct alloc_request *request,
				       struct block *block)
{
	struct slab_class *class = class_for(heap, request->size, request->align);
	struct slab_cache *cache = slab_cache_of(heap);
	struct slab *slab;
	u64 slot;

	if (!class)
		return heap_alloc(heap->inner, request, block);
	if (!has_partial(class)) {
		enum alloclab_status status = slab_grow(heap, class, request);

		if (status)
			return status;
	}
	slab = first_partial(cache, class);
	slot = first_free_slot(cache, slab);
	clear_slot_free(cache, slab, slot);
	block->offset = slab_offset(cache, slab) + slot * class->size;
	block->size = class->size;
	slab_note_taken(heap, class, slab, 1);
	return ALLOCLAB_OK;
}

static enum alloclab_status slab_free(struct heap *heap, u64 offset, u64 *size)
{
	struct slab_cache *cache = slab_cache_of(heap);
	struct slab *slab = slab_at(cache, offset);
	struct slab_class *class = class_of(cache, slab);
	u32 within = offset - slab_offset(cache, slab), slot;

	if (!class) /* not a slab, so a large block if anything */
		return heap_free(heap->inner, offset, size);
	slot = within / class->size;
	if (within % class->size || slot >= class->slots || is_slot_free(cache, slab, slot))
		return ALLOCLAB_INVALID_FREE;
	*size = class->size;
	set_slot_free(cache, slab, slot);
	slab_note_freed(heap, class, slab, 1);
	return ALLOCLAB_OK;
}

/* For realloc: a slot stays if the new size is of its class, and a large block may be resized. */
static bool slab_resize(struct heap *heap, struct block *block, u64 size)
{
	struct slab_cache *cache = slab_cache_of(heap);
	struct slab_class *class = class_of(cache, slab_at(cache, block->offset));

	if (class != class_for(heap, size, heap->spec.value[SPEC_ALIGN]))
		return false;
	return class || heap_resize(heap->inner, block, size);
}

/* What a request that failed would have needed. A small one fails only for want of a new slab. */
static u64 slab_needs(struct heap *heap, u64 size)
{
	bool small = class_for(heap, size, heap->spec.value[SPEC_ALIGN]);

	return heap_needs(heap->inner, small ? heap->spec.value[SLAB_SIZE] : size);
}

/* ---- Setting up ---- */

static const struct setting slab_settings[] = {
	[SLAB_CLASSES] = { "classes", "powers of two, or four classes to each doubling",
			   CHOICES("pow2", "fine") },
	[SLAB_SIZE] = { "slab", "the size of a slab", .least = 32, .most = 16 << 20, .pow2 = true,
			.preset = 4096 },
	[SLAB_THRESHOLD] = { "threshold", "larger requests are passed on", .least = 1,
			     .most = 16 << 20, .preset = SETTING_UNSET,
			     .preset_help = "half of slab" },
	[SLAB_KEEP] = { "keep", "empty slabs that each class keeps", .most = 1 << 30 },
	[SLAB_LARGE] = { "large", "what serves slabs and large requests",
			 CHOICES("buddy", "freelist") },
	{ NULL },
};

static int slab_configure(struct spec *spec, char *why)
{
	if (spec->value[SLAB_THRESHOLD] == SETTING_UNSET)
		spec->value[SLAB_THRESHOLD] = spec->value[SLAB_SIZE] / 2;
	if (spec->value[SLAB_THRESHOLD] > spec->value[SLAB_SIZE])
		return explain(why, -EINVAL, "threshold=%llu does not fit in slab=%llu",
			       spec->value[SLAB_THRESHOLD], spec->value[SLAB_SIZE]);
	return 0;
}

/* Chooses the heap beneath. A buddy needs no block smaller than a slab or a large request. */
static void slab_inner(const struct spec *spec, struct spec *inner)
{
	u64 smallest = min(spec->value[SLAB_THRESHOLD] + 1, spec->value[SLAB_SIZE]);

	if (spec->value[SLAB_LARGE] == LARGE_FREELIST) {
		spec_preset(inner, &freelist_allocator);
	} else {
		spec_preset(inner, &buddy_allocator);
		inner->value[BUDDY_MIN] = roundup_pow_of_two(max(smallest, SMALLEST_CLASS));
	}
	inner->value[SPEC_ALIGN] = spec->value[SPEC_ALIGN];
}

static u32 count_classes(const struct spec *spec)
{
	return slab_class_index(spec, spec->value[SLAB_THRESHOLD]) + 1;
}

/* A last, short piece of the heap has a struct slab too, so that every offset has one. */
static u64 count_slabs(const struct spec *spec, u64 size)
{
	return size / spec->value[SLAB_SIZE] + 1;
}

/* The metadata lies outside the heap: the cache, its classes, the slabs, and the slots' bits. */
static u64 slab_state_bytes(const struct spec *spec, u64 size)
{
	return sizeof(struct slab_cache) + count_classes(spec) * sizeof(struct slab_class) +
	       count_slabs(spec, size) * sizeof(struct slab) + bitset_bytes(size / SMALLEST_CLASS);
}

static int slab_setup(struct heap *heap)
{
	struct slab_cache *cache = slab_cache_of(heap);
	const struct spec *spec = &heap->spec;

	cache->shift = ilog2(spec->value[SLAB_SIZE]);
	cache->nr_classes = count_classes(spec);
	for (u32 index = 0; index < cache->nr_classes; index++) {
		struct slab_class *class = &cache->classes[index];

		class->size = slab_class_size(spec, index);
		class->slots = slab_size(cache) / class->size;
		class->partial = NO_SLAB;
	}
	cache->slabs = (struct slab *)&cache->classes[cache->nr_classes];
	bitset_init(&cache->free_slots, &cache->slabs[count_slabs(spec, heap->size)],
		    heap->size / SMALLEST_CLASS);
	return 0;
}

const struct allocator slab_allocator = {
	.name = "slab",
	.summary = "size classes, each cutting slabs into equal slots",
	.settings = slab_settings,
	.configure = slab_configure,
	.inner = slab_inner,
	.state_bytes = slab_state_bytes,
	.setup = slab_setup,
	.alloc = slab_alloc,
	.free = slab_free,
	.resize = slab_resize,
	.needs = slab_needs,

	/* slab_run.c: many blocks at once, for the per-CPU caches */
	.granted = slab_granted,
	.alloc_run = slab_alloc_run,
	.free_run = slab_free_run,

	/* slab_inspect.c: the dumps, the statistics and the check */
	.extent = slab_extent,
	.gaps = slab_gaps,
	.walk[ALLOCLAB_WALK_FREELIST] = slab_next_free,
	.walk[ALLOCLAB_WALK_BITMAP] = slab_next_bits,
	.walk[ALLOCLAB_WALK_GROUPS] = slab_next_group,
	.check = slab_check,
};
