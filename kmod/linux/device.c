// SPDX-License-Identifier: GPL-2.0
/* Opening and closing /dev/alloclab. */
#include <linux/slab.h>

#include "session.h"

static int session_open(struct inode *inode, struct file *file)
{
	struct session *session = kzalloc(sizeof(*session), GFP_KERNEL);

	if (!session)
		return -ENOMEM;
	mutex_init(&session->binding);
	file->private_data = session;
	return nonseekable_open(inode, file);
}

/* Runs however the client ended, and only after its last mapping has gone: each holds the file. */
static int session_release(struct inode *inode, struct file *file)
{
	struct session *session = file->private_data;

	if (session->owner)
		arena_reclaim(&session->arena->core, session->owner);
	if (session->claims)
		session_release_roots(session);
	if (session->reads_log)
		event_log_leave(session->arena);
	if (session->arena)
		kernel_arena_leave(session->arena);
	batch_buffer_free(session->buffer);
	kfree(session);
	return 0;
}

static const struct file_operations session_operations = {
	.owner = THIS_MODULE,
	.open = session_open,
	.release = session_release,
	.unlocked_ioctl = session_ioctl,
	/* The arguments have one layout, so a 32-bit client needs only its pointer widened. */
	.compat_ioctl = compat_ptr_ioctl,
	.mmap = session_mmap,
};

struct miscdevice alloclab_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "alloclab",
	.fops = &session_operations,
	.mode = 0600,
};
