// SPDX-License-Identifier: GPL-2.0
/* For each allocator, a workload aimed at its weak spot. */
#include "input/gen/generator.h"

#define SLAB_CLASSES 6
#define SLAB_BYTES   4096

/* Only one block is ever live, but nothing is reused. */
static void against_bump(struct workload *work)
{
	emit_free(work, emit_alloc(work, 512 + random_below(&work->random, 512)));
}

/* A pool must be sized for the rare large object, and then wastes that on each small one. */
static void against_pool(struct workload *work)
{
	hold(work, work->made % 256 ? 16 : 1024);
}

/* Half the run punches small holes. The other half asks for more than any of them holds. */
static void against_freelist(struct workload *work)
{
	hold(work, work->round ? 64 : 16);
	if (!work->round && work->made >= work->count / 2)
		thin_out(work, 2);
}

/* Each tiny block takes a whole chunk. */
static void against_bitmap(struct workload *work)
{
	hold(work, 1 + random_below(&work->random, 16));
}

/* One byte over a power of two wastes nearly half of each block. */
static void against_buddy(struct workload *work)
{
	hold(work, (128ULL << random_below(&work->random, 4)) + 1);
}

/* Fills one class after another. One survivor in each slab keeps it from all the others. */
static void against_slab(struct workload *work)
{
	u64 size = 16ULL << work->round;

	hold(work, size);
	if (work->made * SLAB_CLASSES >= (work->round + 1) * work->count)
		thin_out(work, SLAB_BYTES / size);
}

/* Sizes share one heap, so small survivors pin the holes apart, and larger blocks fit none. */
static void against_segfit(struct workload *work)
{
	hold(work, work->round ? 1024 : work->made % 2 ? 512 : 32);
	if (!work->round && work->made >= work->count * 4 / 5)
		thin_out(work, 2);
}

static void (*const attacks[])(struct workload *work) = {
	against_bump,  against_pool, against_freelist, against_bitmap,
	against_buddy, against_slab, against_segfit,
};

static void worst_turn(struct workload *work)
{
	attacks[work->value[0]](work);
}

const struct generator worst_generator = {
	.name = "worst",
	.help = "the weak spot of one allocator",
	.settings = (const struct setting[]){ { "for", "the allocator",
						CHOICES("bump", "pool", "freelist", "bitmap",
							"buddy", "slab", "segfit") },
					      { NULL } },
	.count = 8000,
	.turn = worst_turn,
};
