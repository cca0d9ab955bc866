/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The ratios by which allocators are judged, as fractions: the kernel has no floating point.
 * `flags` are the arena's, and the knows_ functions decide from them which figures can be known.
 */
#ifndef ALLOCLAB_RATIOS_H
#define ALLOCLAB_RATIOS_H

#include "base/env.h"

struct fraction {
	u64 part;
	u64 whole; /* if 0, the ratio is not known */
};

#define NOT_KNOWN ((struct fraction){ 0, 0 })

/* Only a ledger or an object's header remembers how many bytes were asked for. */
static inline bool knows_live_bytes(u32 flags)
{
	return flags & (ALLOCLAB_LEDGER | ALLOCLAB_COLLECTED);
}

/* Between collections nobody knows which objects are live, so a collector's peak holds garbage. */
static inline bool knows_peak(u32 flags)
{
	return knows_live_bytes(flags) && !(flags & ALLOCLAB_COLLECTED);
}

/* A plug-in tells only where its payloads are: not what it grants, keeps free, splits or merges. */
static inline bool knows_internals(u32 flags)
{
	return !(flags & ALLOCLAB_PLUGIN);
}

/* Of all the memory that the allocator needed, the share that was ever asked for at once. */
static inline struct fraction utilisation(const struct alloclab_stats *stats, u32 flags)
{
	if (!knows_peak(flags))
		return NOT_KNOWN;
	return (struct fraction){ stats->peak_live_bytes, stats->footprint_bytes };
}

/* Waste inside blocks: granted, but not asked for. A guard makes all of that a red zone. */
static inline struct fraction internal_fragmentation(const struct alloclab_usage *usage, u32 flags)
{
	if (!knows_live_bytes(flags) || !knows_internals(flags) || flags & ALLOCLAB_GUARDED)
		return NOT_KNOWN;
	return (struct fraction){ usage->granted_bytes - usage->requested_bytes,
				  usage->granted_bytes ?: 1 };
}

/* Waste between blocks: not in use, but out of reach of one large request. */
static inline struct fraction external_fragmentation(const struct alloclab_usage *usage, u32 flags)
{
	if (!knows_internals(flags))
		return NOT_KNOWN;
	return (struct fraction){ usage->free_bytes - usage->largest_free, usage->free_bytes ?: 1 };
}

/* The most of a collector's heap that any collection found live. */
static inline struct fraction residency(const struct alloclab_stats *stats)
{
	if (!stats->collections && !stats->resident_bytes)
		return NOT_KNOWN;
	return (struct fraction){ stats->resident_bytes, stats->size };
}

/* Bytes reclaimed for each unit of a collector's work. */
static inline struct fraction efficiency(const struct alloclab_stats *stats)
{
	return (struct fraction){ stats->bytes_reclaimed, stats->total_work };
}

#endif
