// SPDX-License-Identifier: GPL-2.0
/* Binds names to blocks, and finds a block from its offset. */
#include "run/blocks.h"

void blocks_destroy(struct blocks *blocks)
{
	free(blocks->bindings.items);
	free(blocks->all.items);
	free(blocks->indexes.unused.items);
	map_destroy(&blocks->by_offset);
}

void blocks_bind(struct blocks *blocks, u32 name, struct named_block *block)
{
	struct named_block *old = block_named(blocks, name);

	while (blocks->bindings.count <= name)
		*vector_push(&blocks->bindings) = NO_NAME;
	if (block) {
		block->names++;
		block->name = name;
	}
	if (old && !--old->names)
		name_give(&blocks->indexes, old - blocks->all.items);
	blocks->bindings.items[name] = block ? (u32)(block - blocks->all.items) : NO_NAME;
}

struct named_block *blocks_bind_new(struct blocks *blocks, u32 name)
{
	u32 index = name_take(&blocks->indexes);
	struct named_block *block =
		index < blocks->all.count ? &blocks->all.items[index] : vector_push(&blocks->all);

	*block = (struct named_block){ .offset = ALLOCLAB_NONE };
	blocks_bind(blocks, name, block);
	return block;
}

struct named_block *blocks_renew(struct blocks *blocks, u32 name, u32 site)
{
	struct named_block *block = block_named(blocks, name);

	if (!block || block->names > 1)
		block = blocks_bind_new(blocks, name);
	block->freed = false;
	block->allocated_at = site;
	return block;
}

void blocks_note_granted(struct blocks *blocks, u64 offset, u32 index)
{
	if (blocks->indexed && offset != ALLOCLAB_NONE)
		*(u32 *)xmap_insert(&blocks->by_offset, offset) = index;
}

void blocks_note_returned(struct blocks *blocks, u64 offset)
{
	u32 *index = offset == ALLOCLAB_NONE ? NULL : map_find(&blocks->by_offset, offset);

	if (index)
		map_remove(&blocks->by_offset, index);
}

struct named_block *block_at(struct blocks *blocks, u64 offset)
{
	struct named_block *block;
	const u32 *index;

	if (!blocks->indexed) {
		blocks->indexed = true;
		blocks->by_offset = MAP_OF(u32);
		for (u32 i = 0; i < blocks->all.count; i++)
			if (blocks->all.items[i].names && block_is_live(&blocks->all.items[i]))
				blocks_note_granted(blocks, blocks->all.items[i].offset, i);
	}
	index = offset == ALLOCLAB_NONE ? NULL : map_find(&blocks->by_offset, offset);
	block = index ? &blocks->all.items[*index] : NULL;
	/* A leaked block's entry stays, while its record goes on to serve another. */
	return block_is_live(block) && block->names && block->offset == offset ? block : NULL;
}

u32 block_name(struct blocks *blocks, struct named_block *block)
{
	for (u32 name = 0; block_named(blocks, block->name) != block; name++)
		block->name = name;
	return block->name;
}
