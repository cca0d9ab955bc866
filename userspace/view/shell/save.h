/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Saving a shell's script without losing a file that is already there.
 *
 * A shell in a guest that was booted just for it would save into a memory that is about to go. So
 * it also adds each script to an outbox, the one file that comes back, and the host unpacks that.
 */
#ifndef ALLOCLAB_VIEW_SHELL_SAVE_H
#define ALLOCLAB_VIEW_SHELL_SAVE_H

#include "util/memory.h"

/* Starts zeroed, but for `outbox`. */
struct saver {
	const char *outbox; /* or NULL */
	char *path;	    /* the latest saved to, which may be replaced without asking */
};

/* With an empty `path`, saves to the latest again. */
int save_script(struct saver *saver, const char *path, bool replace, const char *script, char *why);

/* Makes an empty outbox. */
int outbox_start(const char *outbox, char *why);
/* Writes an outbox's scripts into the working folder, each under a name that is free. */
void outbox_deliver(const char *outbox);

#endif
