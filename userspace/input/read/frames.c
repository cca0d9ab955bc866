// SPDX-License-Identifier: GPL-2.0
/*
 * An allocator cannot free part of a block. So such a free is replayed as a free of the whole, and
 * then an allocation of each buddy that stays. In that order, live bytes never exceed the kernel's.
 *
 *   [ 0 1 2 3 4 5 6 7 ]    free page 2    [ 0 1 ] . [ 3 ] [ 4 5 6 7 ]
 *
 * Each such allocation comes of halving a block, so one of n pages makes fewer than n in all.
 */
#include <search.h>

#include "input/read/frames.h"

struct frame_block {
	u64 start;
	u64 end;
	u32 site;
};

/* Blocks that overlap are equal, so a search for a range finds any block in it. */
static int by_place(const void *left, const void *right)
{
	const struct frame_block *a = left, *b = right;

	return a->end <= b->start ? -1 : a->start >= b->end;
}

static void add_block(struct frames *frames, struct source *source, struct frame_block block)
{
	struct frame_block *kept = must(malloc(sizeof(*kept)));

	*kept = block;
	must(tsearch(kept, &frames->blocks, by_place));
	recording_add(&source->recording,
		      (struct record){ .from = NO_ADDRESS,
				       .to = block.start,
				       .size = (block.end - block.start) * FRAME_BYTES,
				       .line = source->line,
				       .site = block.site });
}

/* Covers the range with the fewest aligned blocks whose sizes are powers of two. */
static void add_buddies(struct frames *frames, struct source *source, u64 start, u64 end, u32 site)
{
	for (u64 count; start < end; start += count) {
		count = 1ULL << min_t(u64, __ffs64(start), ilog2(end - start));
		add_block(frames, source, (struct frame_block){ start, start + count, site });
	}
}

/* Returns whether any of the range was live. */
static bool vacate(struct frames *frames, struct source *source, struct frame_block range)
{
	struct frame_block **found;
	bool any = false;

	while ((found = tfind(&range, &frames->blocks, by_place))) {
		struct frame_block *kept = *found, block = *kept;

		tdelete(kept, &frames->blocks, by_place);
		free(kept);
		source_record(source, block.start, NO_ADDRESS, 0);
		add_buddies(frames, source, block.start, range.start, block.site);
		add_buddies(frames, source, range.end, block.end, block.site);
		any = true;
		if (block.start <= range.start && block.end >= range.end)
			break;
	}
	return any;
}

void frames_alloc(struct frames *frames, struct source *source, u64 pfn, u64 count)
{
	struct frame_block block = { pfn, pfn + count, source->site };

	/* Whatever is there had a free that was missed. */
	vacate(frames, source, block);
	add_block(frames, source, block);
}

void frames_free(struct frames *frames, struct source *source, u64 pfn, u64 count)
{
	if (!vacate(frames, source, (struct frame_block){ pfn, pfn + count }))
		source->recording.skipped++;
}

void frames_destroy(struct frames *frames)
{
	tdestroy(frames->blocks, free);
}
