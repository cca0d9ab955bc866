/* SPDX-License-Identifier: GPL-2.0 */
/* What Belady's optimal policy must know: when each block that is touched will next be used. */
#ifndef ALLOCLAB_CACHE_FUTURE_H
#define ALLOCLAB_CACHE_FUTURE_H

#include "run/cache/access.h"
#include "run/cache/config.h"

/*
 * A time for each block of each access, in order, and U32_MAX for never. With prefetch, each is
 * followed by the time for the block after it. The caller frees the array.
 */
u32 *future_uses(const struct access *accesses, size_t count, const struct cache_config *config);

#endif
