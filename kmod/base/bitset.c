// SPDX-License-Identifier: GPL-2.0
/* Counting a set's members, for the checks. */
#include "base/bitset.h"

/* Recurses once for each level. */
static u64 count_below(const struct bitset *set, u32 level, u64 index)
{
	u64 count = 0;

	for (u64 word = set->level[level][index]; word; word &= word - 1) {
		u64 more = level ? count_below(set, level - 1, index * 64 + __ffs64(word)) : 1;

		if (!more || more == BITSET_NONE)
			return BITSET_NONE;
		count += more;
	}
	if (level)
		cond_resched();
	return count;
}

u64 bitset_count(const struct bitset *set)
{
	u32 top = 0;

	while (set->level[top + 1])
		top++;
	return count_below(set, top, 0);
}
