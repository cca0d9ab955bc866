// SPDX-License-Identifier: GPL-2.0
/* Finds every next use in one pass, from the last access to the first. */
#include "run/cache/level.h"

/* Times are kept inverted, so that a new entry's zero means never. */
struct upcoming {
	struct map blocks;
	u32 top; /* for block U64_MAX, the one key that a map cannot hold */
};

static u32 *upcoming_use(struct upcoming *upcoming, u64 block)
{
	return block == U64_MAX ? &upcoming->top : xmap_insert(&upcoming->blocks, block);
}

u32 *future_uses(const struct access *accesses, size_t count, const struct cache_config *config)
{
	struct upcoming upcoming = { .blocks = MAP_OF(u32) };
	u32 shift = __ffs64(config->line);
	u32 stride = 1 + config->prefetch;
	u32 *uses;
	u64 now = 0;

	for (size_t i = 0; i < count; i++)
		now += access_blocks(&accesses[i], shift);
	uses = xcalloc(now * stride + 1, sizeof(*uses));

	while (count--) {
		u64 first = access_first_block(&accesses[count], shift);

		if (count >= LOOKAHEAD)
			look_ahead(&upcoming.blocks,
				   access_first_block(&accesses[count - LOOKAHEAD], shift));
		for (u64 n = access_blocks(&accesses[count], shift); n--;) {
			u32 *use = upcoming_use(&upcoming, first + n);

			uses[--now * stride] = ~*use;
			*use = ~now;
			if (config->prefetch)
				uses[now * stride + 1] = ~*upcoming_use(&upcoming, first + n + 1);
		}
	}
	map_destroy(&upcoming.blocks);
	return uses;
}
