/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that the core needs from its surroundings. It is written as kernel code, with the kernel's
 * types, helpers and locks, which a process supplies under the same names. What has no one name in
 * the kernel starts with env_:
 *
 *   env_alloc, env_free                 zeroed memory for metadata; may sleep, may fail
 *   env_shared                          whether an arena needs its lock at all
 *   env_wait, env_wait_*                sleeping until a lock's holder lets go
 *   env_interrupted, env_pid            the calling task
 *   env_watched, env_watch, env_trace   whether anyone wants events, and where they go
 *   env_local_*                         storage for each CPU, or for each thread
 *   env_worker_*                        a background thread
 */
#ifndef ALLOCLAB_ENV_H
#define ALLOCLAB_ENV_H

#include "uapi/alloclab.h"

#ifdef __KERNEL__
#include "base/env/kernel.h"
#else
#include "base/env/host.h"
#endif

/* Linux has this from 6.4 on. */
#ifndef __flatten
#define __flatten __attribute__((flatten))
#endif

#endif
