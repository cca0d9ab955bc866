/* SPDX-License-Identifier: GPL-2.0 */
/* One ordered stream of the running kernel's allocations and frees, through eBPF. */
#ifndef ALLOCLAB_RECORD_KERNEL_KMEM_H
#define ALLOCLAB_RECORD_KERNEL_KMEM_H

#include "input/record/kernel/kmem_event.h"
#include "base/text.h"

#define KMEM_LINE_MAX (KMEM_SYMBOL_MAX + 256)

struct kmem_probes;
struct drain;

typedef void kmem_handler(const struct kmem_event *event, void *arg);

struct kmem_losses {
	u64 dropped; /* events after the ring was full, and so after the end of the stream */
	u64 missed;  /* calls within the stream that a kprobe could not report */
};

/* `layer` is "slab" or "pages". Events come only between kmem_start() and kmem_stop(). */
int kmem_attach(const char *layer, kmem_handler *handler, void *arg, struct kmem_probes **attached,
		char *why);
void kmem_start(struct kmem_probes *probes);
struct kmem_losses kmem_stop(struct kmem_probes *probes);
void kmem_detach(struct kmem_probes *probes);

/* The ring is filling from when it is a quarter full, which wakes its pollers, to its draining. */
int kmem_ring_fd(const struct kmem_probes *probes);
bool kmem_is_filling(const struct kmem_probes *probes);
/* Passes events to the handler until the ring is empty. */
void kmem_drain(struct kmem_probes *probes);

/* drain.c: threads that keep the ring from overflowing. The handler runs on one of them. */
int drain_start(struct kmem_probes *probes, struct drain **started, char *why);
/* The ring is empty afterwards. */
void drain_stop(struct drain *drain);

/* A code address as the kernel prints it: "f+0x1/0x2". The name lasts as long as the probes. */
const char *kmem_symbol(struct kmem_probes *probes, u64 address);
/* Appends the event's line, much as tracefs would print it. */
void kmem_format_event(struct kmem_probes *probes, const struct kmem_event *event,
		       struct text *text);

#endif
