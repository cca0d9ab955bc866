/* SPDX-License-Identifier: GPL-2.0 */
/* Threads that keep the ring of kmem events from overflowing. */
#ifndef ALLOCLAB_RECORD_KERNEL_DRAIN_H
#define ALLOCLAB_RECORD_KERNEL_DRAIN_H

#include "input/record/kernel/kmem.h"

struct drain;

/* Until drain_stop(), the probes' handler runs on another thread. */
int drain_start(struct kmem_probes *probes, struct drain **started, char *why);
/* The ring is empty afterwards. */
void drain_stop(struct drain *drain);

#endif
