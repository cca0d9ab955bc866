/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Each allocator's placement rule, done slowly with plain arrays. The models share no code with
 * the allocators, and are told their options apart from the SPEC.
 */
#ifndef ALLOCLAB_TEST_MODEL_H
#define ALLOCLAB_TEST_MODEL_H

#include "base/env.h"

#define MODEL_PIECES 1024
#define MODEL_SLOTS  64

struct piece {
	u64 start;
	u64 size;
};

struct model_options {
	u64 align;
	u64 unit; /* a pool's slot, a bitmap's chunk, a buddy's smallest block or a slab */
	u64 header;
	u64 keep;
	char fit;   /* the first letter of the option's value, as is the next */
	char order; /* 'f' is fifo */
	bool apart; /* coalesce=off */
	bool high;
	bool pow2; /* a bitmap's rounding */
	bool fine;
};

struct model_slab {
	u64 start;
	u64 class;  /* 0 if this entry is vacant */
	u64 joined; /* when it last went to the front of the partial list */
	u64 live;
	bool used[MODEL_SLOTS];
};

struct model {
	struct model_options options;
	u64 size;
	u64 searched;			 /* by the last request */
	struct piece free[MODEL_PIECES]; /* in list order */
	u64 count;
	u64 rover; /* the start of a piece, or ALLOCLAB_NONE */
	u64 next;
	bool used[MODEL_PIECES];
	struct model_slab slabs[MODEL_PIECES];
	u64 clock;
};

struct model_rules {
	void (*start)(struct model *model); /* may be NULL */
	/* The payload and its granted size; or a size of 0. */
	struct piece (*alloc)(struct model *model, u64 size, u64 align);
	void (*free)(struct model *model, struct piece block);
};

extern const struct model_rules bump_rules, pool_rules, freelist_rules, bitmap_rules, buddy_rules,
	slab_rules;

#endif
