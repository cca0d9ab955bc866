// SPDX-License-Identifier: GPL-2.0
/* The memory behind a set of used blocks. */
#include "run/cache/used.h"

unsigned long *used_make_word(struct used_blocks *used, u64 block)
{
	struct used_region *region = &used->regions[block / REGION_BLOCKS % REGION_SLOTS];

	if (region->bits)
		return xmap_insert(&used->words, block / 64);
	*region = (struct used_region){ block / REGION_BLOCKS, must(env_alloc(REGION_BLOCKS / 8)) };
	return used_flat_word(used, block);
}

void used_destroy(struct used_blocks *used)
{
	for (int i = 0; i < REGION_SLOTS; i++)
		env_free(used->regions[i].bits, REGION_BLOCKS / 8);
	map_destroy(&used->words);
}
