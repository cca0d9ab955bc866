/* SPDX-License-Identifier: GPL-2.0 */
/* What the two targets for the batch executor share. */
#ifndef ALLOCLAB_FUZZ_ARENA_H
#define ALLOCLAB_FUZZ_ARENA_H

#include "core/registry.h"
#include "fuzz.h"
#include "lib/alloclab.h"

#define MAX_REQUESTS 512

/* One of the allocators, with any settings and any size up to 128K. NULL if they are refused. */
struct alloclab *take_arena(struct input *input, const struct allocator *const *allocators);
/* Mostly small, but now and then next to a large power of two. */
u64 take_amount(struct input *input);
/* Takes every walk, which must end, and then closes the arena. */
void finish_arena(struct alloclab *lab);

#endif
