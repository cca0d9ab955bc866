/* SPDX-License-Identifier: GPL-2.0 */
/* /dev/alloclab. A session is one open file, which any number of threads may share. */
#ifndef ALLOCLAB_SESSION_H
#define ALLOCLAB_SESSION_H

#include <linux/fs.h>
#include <linux/miscdevice.h>

#include "arenas.h"

struct session {
	struct mutex binding;	    /* held while choosing the arena */
	struct kernel_arena *arena; /* set once, and last: read it with session_arena() */
	struct owner *owner; /* of the blocks to free on closing; NULL if there will be none */
	struct root_claims *claims;  /* NULL until it claims a root */
	bool reads_log;		     /* of a named arena */
	struct batch_buffer *buffer; /* from the last batch; whoever swaps it out has it */
};

static inline struct kernel_arena *session_arena(struct session *session)
{
	return smp_load_acquire(&session->arena);
}

extern struct miscdevice alloclab_device;

long session_ioctl(struct file *file, unsigned int command, unsigned long address);
int session_mmap(struct file *file, struct vm_area_struct *vma);

/* The session must have an arena. Returns how many requests ran, or an error. */
long session_batch(struct session *session, const struct alloclab_ioc_batch *batch);
void batch_buffer_free(struct batch_buffer *buffer);

/* ALLOCLAB_IOC_CLAIM, for a session with a collector; and the end of all that it claimed. */
long session_claim_roots(struct session *session, struct alloclab_ioc_claim *claim);
void session_release_roots(struct session *session);

#endif
