/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that the core needs from its surroundings. Each home supplies the same names:
 *
 *   env_alloc, env_free       zeroed memory for metadata; may sleep, may fail
 *   env_spin_*, env_mutex_*   locks
 *   env_wait, env_wait_*      sleeping until a lock's holder lets go
 *   env_yield, env_interrupted, env_pid, env_now_ns
 *   env_watched, env_watch, env_trace   whether anyone wants events, and where they go
 *   env_pin, env_unpin        keep a plug-in's code loaded
 *   env_local_*               storage for each CPU, or for each thread
 *   env_worker_*              a background thread
 */
#ifndef ALLOCLAB_ENV_H
#define ALLOCLAB_ENV_H

#include "uapi/alloclab.h"

#ifdef __KERNEL__
#include "base/env/kernel.h"
#else
#include "base/env/host.h"
#endif

#endif
