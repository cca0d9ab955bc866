// SPDX-License-Identifier: GPL-2.0
/*
 * The slab allocator.
 *
 * Small requests are rounded up to one of a few size classes. Each class takes whole slabs from
 * the heap beneath and cuts them into equal slots, so that allocating is finding the first 1 in a
 * bitmap of the free ones:
 *
 *   class 16: partial -> [ 0 0 1 0 0 1 1 1 ] -> [ 1 0 0 0 0 0 0 0 ]      full: [ 0 0 0 0 0 0 0 0 ]
 *   class 32: partial -> [  1   0   0   0  ]
 *
 * A full slab is on no list: a free finds it by its address. Requests over the threshold go
 * straight to the heap beneath.
 *
 * Invariants: a slab is on its class's partial list exactly when it has a free slot; a class has
 * at most `keep` empty slabs; each slab is a live block of the heap beneath, aligned to its size.
 * Costs: constant time, but for taking or returning a slab. Metadata is a bit for each 16 bytes,
 * and 16 bytes for each slab. One live slot holds a whole slab.
 */
#include "core/alloc/buddy.h"
#include "core/alloc/slab.h"

enum { CLASSES_POW2, CLASSES_FINE };
enum { LARGE_BUDDY, LARGE_FREELIST };

/* ---- Size classes: 16, 32, 64...; or, if fine, each 16 up to 128 and then four a doubling ---- */

static u32 class_index(const struct spec *spec, u64 size)
{
	u64 last = size - 1;
	u32 step;

	if (spec->value[SLAB_CLASSES] == CLASSES_POW2)
		return ilog2(last | 15) - 3;
	step = ilog2(last | 127) - 2;
	return 4 * (step - 4) + (last >> step);
}

static u64 class_size(const struct spec *spec, u32 index)
{
	if (spec->value[SLAB_CLASSES] == CLASSES_POW2)
		return 16ULL << index;
	return index < 4 ? 16ULL * (index + 1) : (5ULL + index % 4) << (3 + index / 4);
}

static u32 count_classes(const struct spec *spec)
{
	return class_index(spec, spec->value[SLAB_THRESHOLD]) + 1;
}

/* NULL for a large request. The class of a multiple of `align` is such a multiple too. */
static inline struct slab_class *class_for(struct heap *heap, u64 size, u64 align)
{
	struct slabs *slabs = slabs_of(heap);
	u32 index = class_index(&heap->spec, ALIGN(size, align));

	return size <= heap->spec.value[SLAB_THRESHOLD] && index < slabs->classes ?
		       &slabs->class[index] :
		       NULL;
}

/* ---- The partial lists ---- */

static void join_partial(struct slabs *slabs, struct slab_class *class, u32 page)
{
	slabs->pages[page].next = class->partial;
	if (class->partial)
		slabs->pages[class->partial - 1].prev = page + 1;
	class->partial = page + 1;
}

static void leave_partial(struct slabs *slabs, struct slab_class *class, u32 page)
{
	struct slab_page *slab = &slabs->pages[page];

	if (slab->prev)
		slabs->pages[slab->prev - 1].next = slab->next;
	else
		class->partial = slab->next;
	if (slab->next)
		slabs->pages[slab->next - 1].prev = slab->prev;
	slab->next = 0;
	slab->prev = 0;
}

/* ---- Taking and returning whole slabs ---- */

static noinline enum alloclab_status grow(struct heap *heap, struct slab_class *class)
{
	struct slabs *slabs = slabs_of(heap);
	u64 size = page_offset(slabs, 1), page;
	enum alloclab_status status;
	struct block block;

	if (size > heap->size)
		return ALLOCLAB_NO_MEMORY;
	status = heap_alloc(heap->inner, &(struct alloc_request){ size, size }, &block);
	if (status)
		return status;
	page = block.offset >> slabs->shift;
	slabs->pages[page].class = class - slabs->class + 1;
	bitset_add_range(&slabs->free, first_bit(slabs, page),
			 first_bit(slabs, page) + class->slots);
	join_partial(slabs, class, page);
	class->slabs++;
	class->empty_slabs++;
	count_reach(heap, block.offset + size);
	arena_event(heap->arena, SLAB_GROW, .offset = block.offset, .size = size,
		    .other = class->size);
	return ALLOCLAB_OK;
}

static noinline void shrink(struct heap *heap, struct slab_class *class, u32 page)
{
	struct slabs *slabs = slabs_of(heap);
	u64 offset = page_offset(slabs, page), size = 0;

	arena_event(heap->arena, SLAB_SHRINK, .offset = offset, .size = page_offset(slabs, 1),
		    .other = class->size);
	heap_free(heap->inner, offset, &size);
	if (!size)
		return; /* The heap beneath is damaged. The slab is still good, so it stays. */
	leave_partial(slabs, class, page);
	bitset_remove_range(&slabs->free, first_bit(slabs, page),
			    first_bit(slabs, page) + class->slots);
	slabs->pages[page].class = 0;
	class->slabs--;
	class->empty_slabs--;
}

/* ---- Taking and returning slots: one, or a run of neighbours ---- */

/* Takes the lowest free slot of the first partial slab, and up to `most` in a row from there. */
static __always_inline u32 take_slots(struct heap *heap, struct slab_class *class, u64 most,
				      u64 *offset)
{
	struct slabs *slabs = slabs_of(heap);
	u32 page = class->partial - 1, count = 1;
	struct slab_page *slab = &slabs->pages[page];
	u64 first = first_bit(slabs, page);
	u64 bit = bitset_next(&slabs->free, first);

	if (most == 1) {
		bitset_remove(&slabs->free, bit);
	} else {
		u64 end = min(bit + most, first + class->slots);

		count = find_next_zero_bit(slabs->free.level[0], end, bit) - bit;
		bitset_remove_range(&slabs->free, bit, bit + count);
	}
	class->empty_slabs -= !slab->live;
	class->live += count;
	slab->live += count;
	if (slab->live == class->slots)
		leave_partial(slabs, class, page);
	count_searched(heap, 1);
	*offset = page_offset(slabs, page) + (bit - first) * class->size;
	return count;
}

static __always_inline void return_slots(struct heap *heap, struct slab_class *class, u32 page,
					 u32 slot, u32 count)
{
	struct slabs *slabs = slabs_of(heap);
	struct slab_page *slab = &slabs->pages[page];
	u64 bit = first_bit(slabs, page) + slot;

	if (slab->live == class->slots)
		join_partial(slabs, class, page);
	if (count == 1)
		bitset_add(&slabs->free, bit);
	else
		bitset_add_range(&slabs->free, bit, bit + count);
	class->live -= count;
	slab->live -= count;
	if (!slab->live && ++class->empty_slabs > heap->spec.value[SLAB_KEEP])
		shrink(heap, class, page);
}

/* ---- Requests ---- */

static __always_inline enum alloclab_status
slab_alloc(struct heap *heap, const struct alloc_request *request, struct block *block)
{
	struct slab_class *class = class_for(heap, request->size, request->align);
	enum alloclab_status status;

	if (!class)
		return heap_alloc(heap->inner, request, block);
	status = class->partial ? ALLOCLAB_OK : grow(heap, class);
	if (status)
		return status;
	take_slots(heap, class, 1, &block->offset);
	block->size = class->size;
	return ALLOCLAB_OK;
}

static __always_inline enum alloclab_status slab_free(struct heap *heap, u64 offset, u64 *size)
{
	struct slabs *slabs = slabs_of(heap);
	u32 page = offset >> slabs->shift, within = offset - page_offset(slabs, page), slot;
	struct slab_class *class = class_at(slabs, page);

	if (!class)
		return heap_free(heap->inner, offset, size);
	slot = within / class->size;
	if (within % class->size || slot >= class->slots ||
	    bitset_has(&slabs->free, first_bit(slabs, page) + slot))
		return ALLOCLAB_INVALID_FREE;
	*size = class->size;
	return_slots(heap, class, page, slot, 1);
	return ALLOCLAB_OK;
}

/* A block stays if a new request of that size would get the same class, or is large as well. */
static bool slab_resize(struct heap *heap, struct block *block, u64 size)
{
	struct slabs *slabs = slabs_of(heap);
	struct slab_class *class = class_at(slabs, block->offset >> slabs->shift);
	struct heap *inner = heap->inner;

	if (class != class_for(heap, size, heap->spec.value[SPEC_ALIGN]))
		return false;
	return class || (inner->ops->resize && inner->ops->resize(inner, block, size));
}

/* A small request fails only when it needs a new slab. */
static u64 slab_needs(struct heap *heap, u64 size)
{
	bool small = class_for(heap, size, heap->spec.value[SPEC_ALIGN]);

	return heap_needs(heap->inner, small ? heap->spec.value[SLAB_SIZE] : size);
}

/* ---- Runs. A cache needs few sizes, so for it large blocks are powers of two. ---- */

static u64 slab_granted(const struct spec *spec, u64 size)
{
	u32 index = class_index(spec, size);

	return index < count_classes(spec) ? class_size(spec, index) : roundup_pow_of_two(size);
}

static u64 slab_alloc_run(struct heap *heap, const struct alloc_request *request, u64 most,
			  u64 *offset)
{
	u64 size = request->size;
	struct slabs *slabs = slabs_of(heap);
	u32 index = class_index(&heap->spec, size);
	struct heap *inner = heap->inner;
	struct block block;

	if (index < slabs->classes) {
		if (!slabs->class[index].partial && grow(heap, &slabs->class[index]))
			return 0;
		return take_slots(heap, &slabs->class[index], most, offset);
	}
	if (inner->ops->alloc_run)
		return inner->ops->alloc_run(inner, request, most, offset);
	if (heap_alloc(inner, &(struct alloc_request){ size, size }, &block))
		return 0;
	*offset = block.offset;
	return 1;
}

static void slab_free_run(struct heap *heap, u64 size, u64 count, u64 offset)
{
	struct slabs *slabs = slabs_of(heap);
	struct slab_class *class = class_at(slabs, offset >> slabs->shift);
	struct heap *inner = heap->inner;

	if (!class && inner->ops->free_run) {
		inner->ops->free_run(inner, size, count, offset);
		return;
	}
	for (u64 done = 1, freed; count; count -= done, offset += done * size) {
		u32 page = offset >> slabs->shift, within = offset - page_offset(slabs, page);

		heap_work(heap, 1);
		if (class) {
			done = min_t(u64, count, class->slots - within / class->size);
			return_slots(heap, class, page, within / class->size, done);
		} else {
			heap_free(inner, offset, &freed);
		}
	}
}

/* ---- Setting up ---- */

static int slab_configure(struct spec *spec, char *why)
{
	if (spec->value[SLAB_THRESHOLD] == SETTING_UNSET)
		spec->value[SLAB_THRESHOLD] = spec->value[SLAB_SIZE] / 2;
	if (spec->value[SLAB_THRESHOLD] > spec->value[SLAB_SIZE])
		return explain(why, -EINVAL, "threshold=%llu does not fit in slab=%llu",
			       spec->value[SLAB_THRESHOLD], spec->value[SLAB_SIZE]);
	return 0;
}

/* Nothing smaller than a slab or a large request reaches the buddy, which saves it orders. */
static void slab_inner(const struct spec *spec, struct spec *inner)
{
	u64 smallest = min(spec->value[SLAB_THRESHOLD] + 1, spec->value[SLAB_SIZE]);

	if (spec->value[SLAB_LARGE] == LARGE_FREELIST) {
		spec_preset(inner, &freelist_allocator);
	} else {
		spec_preset(inner, &buddy_allocator);
		inner->value[BUDDY_MIN] = roundup_pow_of_two(max_t(u64, smallest, SMALLEST_CLASS));
	}
	inner->value[SPEC_ALIGN] = spec->value[SPEC_ALIGN];
}

/* A last, short piece has a page too, so that any offset in the arena has one. */
static u64 count_pages(const struct spec *spec, u64 size)
{
	return size / spec->value[SLAB_SIZE] + 1;
}

static u64 slab_state_bytes(const struct spec *spec, u64 size)
{
	return sizeof(struct slabs) + count_classes(spec) * sizeof(struct slab_class) +
	       count_pages(spec, size) * sizeof(struct slab_page) +
	       bitset_bytes(size / SMALLEST_CLASS);
}

static int slab_setup(struct heap *heap)
{
	const struct spec *spec = &heap->spec;
	struct slabs *slabs = slabs_of(heap);

	slabs->shift = ilog2(spec->value[SLAB_SIZE]);
	slabs->classes = count_classes(spec);
	for (u32 index = 0; index < slabs->classes; index++) {
		slabs->class[index].size = class_size(spec, index);
		slabs->class[index].slots = spec->value[SLAB_SIZE] / class_size(spec, index);
	}
	slabs->pages = (struct slab_page *)&slabs->class[slabs->classes];
	bitset_init(&slabs->free, (u64 *)&slabs->pages[count_pages(spec, heap->size)],
		    heap->size / SMALLEST_CLASS);
	return 0;
}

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
	.granted = slab_granted,
	.alloc_run = slab_alloc_run,
	.free_run = slab_free_run,
	.extent = slab_extent,
	.gaps = slab_gaps,
	.needs = slab_needs,
	.walk[ALLOCLAB_WALK_FREELIST] = slab_next_free,
	.walk[ALLOCLAB_WALK_BITMAP] = slab_next_bits,
	.walk[ALLOCLAB_WALK_GROUPS] = slab_next_group,
	.check = slab_check,
};
