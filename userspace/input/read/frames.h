/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The page frames that a kernel trace holds. They are not freed as they were allocated: a block
 * may be split and come back in parts, and one free may cover several blocks.
 */
#ifndef ALLOCLAB_READ_FRAMES_H
#define ALLOCLAB_READ_FRAMES_H

#include "input/read/reader.h"

#define FRAME_BYTES 4096ULL

/* Starts zeroed. */
struct frames {
	void *blocks; /* a tsearch() tree of live blocks, which never overlap */
};

/* These record their requests in `source`. pfn + count must not wrap. */
void frames_alloc(struct frames *frames, struct source *source, u64 pfn, u64 count);
void frames_free(struct frames *frames, struct source *source, u64 pfn, u64 count);
void frames_destroy(struct frames *frames);

#endif
