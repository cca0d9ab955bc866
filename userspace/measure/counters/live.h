/* SPDX-License-Identifier: GPL-2.0 */
/* `stat` with no command: the counters, live. */
#ifndef ALLOCLAB_BPF_LIVE_H
#define ALLOCLAB_BPF_LIVE_H

#include "measure/counters/counters.h"

/*
 * Waits for an interrupt, or for so many seconds if that is not 0. With `live`, it draws the
 * counters on the terminal meanwhile, and leaves the screen as it found it.
 */
void counters_wait(struct counters_bpf *counters, u64 seconds, bool live);

#endif
