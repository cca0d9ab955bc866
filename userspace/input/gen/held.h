/* SPDX-License-Identifier: GPL-2.0 */
/* The state that the generators of blocks share: the blocks that they hold. */
#ifndef ALLOCLAB_GEN_HELD_H
#define ALLOCLAB_GEN_HELD_H

#include "input/gen/generator.h"

struct held_block {
	u32 name;
	u64 size;
};

struct held {
	VECTOR(struct held_block) blocks;
	u64 round;
	size_t kept; /* the first so many blocks survive from earlier rounds */
};

/* What a `struct generator` needs in order to have that state. */
#define HOLDS_BLOCKS .state_size = sizeof(struct held), .destroy = held_destroy

void held_destroy(struct workload *work);
void hold(struct workload *work, u64 size);
/* Ends a round: of the blocks that it made, frees all but one in `every`. */
void thin_out(struct workload *work, u64 every);
/* Frees the latest block, and returns false if there was none. */
bool drop_latest(struct workload *work);

extern const struct generator worst_generator;

#endif
