// SPDX-License-Identifier: GPL-2.0
/*
 * A student's allocator as a heap. Nothing that it says is trusted: the adapter keeps its own
 * record of live payloads, and holds each answer against that. So a bad free never reaches the
 * plug-in, and pictures need nothing from it. After the first fault every request is
 * ALLOCLAB_CORRUPT, and check() tells what went wrong.
 *
 * A plug-in's loads and stores are its cost, and are reported as `searched`.
 */
#include "core/plugin/adapter.h"

#include "base/random.h"
#include "core/plugin/live.h"
#include "core/registry.h"

enum { OPTION };

struct adapter {
	struct plugin_memory memory;
	struct live live;
	void *instance;
	u64 sets[];
};

static struct adapter *adapter_of(struct heap *heap)
{
	return (struct adapter *)heap->state;
}

static const struct plugin *plugin_of(struct heap *heap)
{
	return container_of(heap->ops, struct plugin, allocator);
}

/* The budget lets a call visit, a few times, each word in use and `size` bytes more. */
static u64 call(struct heap *heap, u64 size, struct plugin_call what)
{
	struct adapter *adapter = adapter_of(heap);
	struct plugin_memory *memory = &adapter->memory;
	u64 in_use = memory->heap.reach + memory->meta.size + size;
	u64 result;

	if (plugin_failed(memory))
		return ALLOCLAB_NONE;
	/* Nothing bounds a plug-in's steps, so it never runs under the spinlock. */
	heap_work(heap, LOCK_STEPS);
	memory->call = what;
	memory->accesses = 0;
	memory->budget = 20000 + 4 * in_use / PLUGIN_WORD;
	result = plugin_of(heap)->call(adapter->instance);
	count_searched(heap, memory->accesses);
	count_reach(heap, memory->heap.reach);
	return result;
}

/* Records the payload that a call returned, if it is one that may be handed out. */
static bool accept(struct heap *heap, struct block block)
{
	struct adapter *adapter = adapter_of(heap);
	struct plugin_memory *memory = &adapter->memory;
	struct block other;

	if (block.offset > heap->size || block.size > heap->size - block.offset) {
		plugin_fail(memory, SYMPTOM_OUT_OF_BOUNDS,
			    "returned %lld, but the heap ends at %llu: the block does not fit",
			    (s64)block.offset, heap->size);
		return false;
	}
	other = live_from(&adapter->live, block.offset);
	if (block.offset % PLUGIN_ALIGN)
		plugin_fail(memory, SYMPTOM_MISALIGNED,
			    "returned %llu, which is not a multiple of %llu", block.offset,
			    PLUGIN_ALIGN);
	else if (other.offset < block.offset + block.size)
		plugin_fail(memory, SYMPTOM_OVERLAP,
			    "returned %llu, but bytes %llu to %llu are live", block.offset,
			    other.offset, other.offset + other.size - 1);
	if (plugin_failed(memory))
		return false;
	live_add(&adapter->live, block);
	memory->heap.reach = max(memory->heap.reach, block.offset + block.size);
	return true;
}

static enum alloclab_status adapter_alloc(struct heap *heap, const struct alloc_request *request,
					  struct block *block)
{
	struct block got = { .size = ALIGN(request->size, PLUGIN_WORD) };

	if (request->align > PLUGIN_ALIGN)
		return ALLOCLAB_INVALID_ARGUMENT;
	got.offset = call(heap, request->size, (struct plugin_call){ MY_ALLOC, { request->size } });
	if (got.offset != ALLOCLAB_NONE && accept(heap, got)) {
		*block = got;
		return ALLOCLAB_OK;
	}
	return plugin_failed(&adapter_of(heap)->memory) ? ALLOCLAB_CORRUPT : ALLOCLAB_NO_MEMORY;
}

static enum alloclab_status adapter_free(struct heap *heap, u64 offset, u64 *size)
{
	struct adapter *adapter = adapter_of(heap);
	struct block block = live_from(&adapter->live, offset);

	if (block.offset != offset)
		return ALLOCLAB_INVALID_FREE;
	live_remove(&adapter->live, block);
	call(heap, 0, (struct plugin_call){ MY_FREE, { offset }, block });
	if (plugin_failed(&adapter->memory)) {
		live_add(&adapter->live, block);
		return ALLOCLAB_CORRUPT;
	}
	*size = block.size;
	return ALLOCLAB_OK;
}

/* Checksums of a payload. Its end has one of its own, since that is what a short copy loses. */
struct contents {
	u64 body;
	u64 tail;
};

static struct contents contents_of(struct heap *heap, u64 offset, u64 size)
{
	u64 body = size > 16 ? ALIGN(size - 16, PLUGIN_WORD) : 0;
	const u8 *tail = heap->memory + offset + body;
	struct contents sums = { .tail = random_stir(0, tail, size - body) };

	for (u64 at = offset; at < offset + body; at += PLUGIN_WORD) {
		heap_work(heap, 1);
		sums.body ^= READ_ONCE(*(u64 *)(heap->memory + at));
		sums.body = random_next(&sums.body);
	}
	return sums;
}

static void check_contents(struct heap *heap, struct contents before, u64 offset, u64 size)
{
	struct contents after = contents_of(heap, offset, size);
	struct plugin_memory *memory = &adapter_of(heap)->memory;

	if (after.body != before.body)
		plugin_fail(memory, SYMPTOM_LOST_CONTENTS,
			    "left the block at %llu without the %llu bytes that it held", offset,
			    size);
	else if (after.tail != before.tail)
		plugin_fail(memory, SYMPTOM_LOST_TAIL,
			    "left the block at %llu without the end of the %llu bytes that it held",
			    offset, size);
}

/* Unlike a built-in allocator's, this may move the block. */
static bool adapter_resize(struct heap *heap, struct block *block, u64 size)
{
	struct adapter *adapter = adapter_of(heap);
	struct block old = *block, got = { .size = ALIGN(size, PLUGIN_WORD) };
	u64 kept = min(old.size, size);
	struct contents before;

	if (!plugin_of(heap)->has_realloc)
		return false;
	before = contents_of(heap, old.offset, kept);
	live_remove(&adapter->live, old);
	got.offset =
		call(heap, size, (struct plugin_call){ MY_REALLOC, { old.offset, size }, old });
	if (got.offset == ALLOCLAB_NONE) {
		check_contents(heap, before, old.offset, kept);
	} else if (accept(heap, got)) {
		check_contents(heap, before, got.offset, kept);
		if (!plugin_failed(&adapter->memory)) {
			*block = got;
			return true;
		}
		live_remove(&adapter->live, got);
	}
	live_add(&adapter->live, old);
	return false;
}

/* The adapter cannot know what a plug-in keeps between payloads, so all that shows as free. */
static void adapter_extent(struct heap *heap, u64 offset, struct alloclab_extent *extent)
{
	block_map_extent(heap, &adapter_of(heap)->live.map, offset, extent);
	extent->size = min(extent->size, heap->size - extent->offset);
}

static void adapter_gaps(struct heap *heap, struct gaps *gaps)
{
	live_gaps(heap, &adapter_of(heap)->live, gaps);
}

/* The adapter's sets only observe. The plug-in pays for the metadata that it really used. */
static void adapter_stats(struct heap *heap, struct alloclab_stats *stats)
{
	stats->metadata_bytes = adapter_of(heap)->memory.meta.reach;
}

static const char *adapter_check(struct heap *heap)
{
	struct plugin_memory *memory = &adapter_of(heap)->memory;

	return plugin_failed(memory) ? memory->fault.message : live_check(heap, memory->live);
}

static u64 adapter_state_bytes(const struct spec *spec, u64 size)
{
	return sizeof(struct adapter) + live_bytes(size);
}

static int give_metadata(struct heap *heap)
{
	struct plugin_memory *memory = &adapter_of(heap)->memory;
	u64 bytes = call(heap, 0, (struct plugin_call){ MY_METADATA, { heap->size } });

	if (bytes > plugin_meta_limit(heap->size))
		plugin_fail(memory, SYMPTOM_METADATA, "asked for %llu bytes, and the limit is %llu",
			    bytes, plugin_meta_limit(heap->size));
	if (plugin_failed(memory) || !bytes)
		return 0;
	memory->meta.size = ALIGN(bytes, PLUGIN_WORD);
	memory->meta.bytes = env_alloc(memory->meta.size);
	return memory->meta.bytes ? 0 : -ENOMEM;
}

/* A fault in setting up still makes an arena, so that check() can tell of it. */
static int adapter_setup(struct heap *heap)
{
	const struct plugin *plugin = plugin_of(heap);
	struct adapter *adapter = adapter_of(heap);
	u64 option = heap->spec.value[OPTION];
	int error;

	live_init(&adapter->live, adapter->sets, heap->size);
	adapter->memory.file = heap->ops->name;
	adapter->memory.heap = (struct plugin_area){ heap->memory, heap->size };
	adapter->memory.live = &adapter->live;
	error = plugin->open(plugin, &adapter->memory, &adapter->instance);
	lock_at_length(&heap->arena->lock);
	if (!error && plugin->has_metadata)
		error = give_metadata(heap);
	if (!error)
		call(heap, heap->size, (struct plugin_call){ MY_INIT, { heap->size, option } });
	unlock_at_length(&heap->arena->lock);
	return error;
}

static void adapter_teardown(struct heap *heap)
{
	struct adapter *adapter = adapter_of(heap);

	if (adapter->instance)
		plugin_of(heap)->close(adapter->instance);
	if (adapter->memory.meta.bytes)
		env_free(adapter->memory.meta.bytes, adapter->memory.meta.size);
}

static int adapter_configure(struct spec *spec, char *why)
{
	if (spec->value[SPEC_ALIGN] > PLUGIN_ALIGN)
		return explain(why, -EINVAL, "a plug-in aligns to %llu bytes at most",
			       PLUGIN_ALIGN);
	return 0;
}

static const struct setting settings[] = {
	[OPTION] = { "option", "passed to my_init()", .most = U32_MAX },
	{ NULL },
};

int plugin_register(struct plugin *plugin)
{
	plugin->allocator = (struct allocator){
		.name = plugin->allocator.name,
		.owner = plugin->allocator.owner,
		.is_plugin = true,
		.summary = "a plug-in",
		.settings = settings,
		.configure = adapter_configure,
		.state_bytes = adapter_state_bytes,
		.setup = adapter_setup,
		.teardown = adapter_teardown,
		.alloc = adapter_alloc,
		.free = adapter_free,
		.resize = adapter_resize,
		.extent = adapter_extent,
		.gaps = adapter_gaps,
		.stats = adapter_stats,
		.check = adapter_check,
	};
	return allocator_register(&plugin->allocator);
}

void plugin_unregister(struct plugin *plugin)
{
	allocator_unregister(&plugin->allocator);
}
