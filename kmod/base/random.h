/* SPDX-License-Identifier: GPL-2.0 */
/* Seeded random numbers (SplitMix64), the same in both homes and on every machine. */
#ifndef ALLOCLAB_RANDOM_H
#define ALLOCLAB_RANDOM_H

#include "base/env.h"

/* Any value of *state is a good seed. */
static inline u64 random_next(u64 *state)
{
	u64 bits = *state += 0x9e3779b97f4a7c15ULL;

	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9ULL;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111ebULL;
	return bits ^ bits >> 31;
}

static inline u64 random_below(u64 *state, u64 limit)
{
	return random_next(state) % limit;
}

/* Two lists hold the same numbers, in any order, if these add up alike: but for 1 in 2^64. */
static inline u64 fingerprint(u64 number)
{
	return random_next(&number);
}

/* Stirs bytes into a seed, so that a name or a key can be one. */
static inline u64 random_stir(u64 seed, const void *bytes, size_t length)
{
	for (size_t i = 0; i < length; i++) {
		seed ^= ((const u8 *)bytes)[i];
		seed = random_next(&seed);
	}
	return seed;
}

#endif
