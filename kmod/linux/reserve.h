/* SPDX-License-Identifier: GPL-2.0 */
/* Taking memory from the kernel, under one cap. The core's env_alloc() comes through here too. */
#ifndef ALLOCLAB_RESERVE_H
#define ALLOCLAB_RESERVE_H

#include "base/env.h"

/* Zeroed whole pages, contiguous in kernel addresses; or NULL. */
void *reserve_pages(u64 bytes);
void unreserve_pages(void *memory, u64 bytes);

u64 reserved_bytes(void);
u64 reserve_cap(void);

#endif
