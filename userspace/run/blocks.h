/* SPDX-License-Identifier: GPL-2.0 */
/* Which block each name stands for. A block outlives its free for as long as a name remains. */
#ifndef ALLOCLAB_RUN_BLOCKS_H
#define ALLOCLAB_RUN_BLOCKS_H

#include "input/step.h"

struct named_block {
	u64 offset;  /* ALLOCLAB_NONE if its allocation failed */
	u32 pending; /* one more than the index of the unsent request that will give the offset */
	u32 names;
	u32 name; /* the latest to be bound to it */
	u32 allocated_at;
	u32 freed_at;
	bool freed;
};

/* Starts zeroed. */
struct blocks {
	VECTOR(u32) bindings; /* by name: an index into `all`, or NO_NAME */
	VECTOR(struct named_block) all;
	struct name_pool indexes;
	/* Few runs look a block up by its offset, so this is kept only from the first time on. */
	struct map by_offset;
	bool indexed;
};

void blocks_destroy(struct blocks *blocks);

/* Pointers to blocks last until the next blocks_bind_new(). */
static inline struct named_block *block_named(const struct blocks *blocks, u32 name)
{
	u32 index = name < blocks->bindings.count ? blocks->bindings.items[name] : NO_NAME;

	return index == NO_NAME ? NULL : &blocks->all.items[index];
}

static inline void blocks_prefetch(const struct blocks *blocks, u32 index)
{
	if (index < blocks->all.count)
		__builtin_prefetch(&blocks->all.items[index]);
}

/* Whether it is live, or may turn out to be. */
static inline bool block_is_live(const struct named_block *block)
{
	return block && !block->freed && (block->pending || block->offset != ALLOCLAB_NONE);
}

/* Makes `name` stand for `block`, or for nothing if that is NULL. */
void blocks_bind(struct blocks *blocks, u32 name, struct named_block *block);
/* Makes it stand for a new block, which has no offset yet. */
struct named_block *blocks_bind_new(struct blocks *blocks, u32 name);
/* Likewise for an allocation at `site`, reusing the name's old record if no other name has it. */
struct named_block *blocks_renew(struct blocks *blocks, u32 name, u32 site);

/* These two need every offset to be known: nothing may be pending. */
struct named_block *block_at(struct blocks *blocks, u64 offset);
u32 block_name(struct blocks *blocks, struct named_block *block);

/* Keeps block_at() right: call it with each block's offset as that is granted or given up. */
void blocks_note_granted(struct blocks *blocks, u64 offset, u32 index);
void blocks_note_returned(struct blocks *blocks, u64 offset);

#endif
