// SPDX-License-Identifier: GPL-2.0
/* All that touches the summaries, which most operations need not. */
#include "base/bitset.h"

void bitset_add_summary(struct bitset *set, u64 index)
{
	for (unsigned long *const *level = set->level + 1; *level; level++, index /= 64) {
		bool was_empty = !(*level)[index / 64];

		__set_bit(index, *level);
		if (!was_empty)
			return;
	}
}

void bitset_remove_summary(struct bitset *set, u64 index)
{
	for (unsigned long *const *level = set->level + 1; *level; level++, index /= 64) {
		__clear_bit(index, *level);
		if ((*level)[index / 64])
			return;
	}
}

u64 bitset_next_far(const struct bitset *set, u64 n)
{
	unsigned long *const *level = set->level;
	u64 word;

	do {
		if (!*++level)
			return BITSET_NONE;
		n = n / 64 + 1;
	} while (!(word = (*level)[n / 64] >> (n % 64)));
	n += __ffs64(word);
	while (level != set->level)
		n = n * 64 + __ffs64((*--level)[n]);
	return n;
}

u64 bitset_prev_far(const struct bitset *set, u64 n)
{
	unsigned long *const *level = set->level;
	u64 word;

	do {
		if (n < 64)
			return BITSET_NONE;
		n = n / 64 - 1;
	} while (!(word = (*++level)[n / 64] & GENMASK_ULL(n % 64, 0)));
	n = ALIGN_DOWN(n, 64) + __fls(word);
	while (level != set->level)
		n = n * 64 + __fls((*--level)[n]);
	return n;
}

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
