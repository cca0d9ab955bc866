/* SPDX-License-Identifier: GPL-2.0 */
/* The ratios by which allocators are judged, as fractions: the kernel has no floating point. */
#ifndef ALLOCLAB_RATIOS_H
#define ALLOCLAB_RATIOS_H

#include "core/env.h"

struct fraction {
	u64 part;
	u64 whole; /* if 0, the ratio is 0 */
};

/* Of all the memory that the allocator needed, the share that was ever asked for at once. */
static inline struct fraction utilisation(const struct alloclab_stats *stats)
{
	return (struct fraction){ stats->peak_live_bytes, stats->footprint_bytes };
}

/* Waste inside blocks: granted, but not asked for. */
static inline struct fraction internal_fragmentation(const struct alloclab_usage *usage)
{
	return (struct fraction){ usage->granted_bytes - usage->requested_bytes,
				  usage->granted_bytes };
}

/* Waste between blocks: free, but out of reach of one large request. */
static inline struct fraction external_fragmentation(const struct alloclab_usage *usage)
{
	return (struct fraction){ usage->free_bytes - usage->largest_free, usage->free_bytes };
}

/* The most of a collector's heap that any collection found live. */
static inline struct fraction residency(const struct alloclab_stats *stats)
{
	return (struct fraction){ stats->resident_bytes, stats->size };
}

/* Bytes reclaimed for each unit of a collector's work. */
static inline struct fraction efficiency(const struct alloclab_stats *stats)
{
	return (struct fraction){ stats->bytes_reclaimed, stats->total_work };
}

#endif
