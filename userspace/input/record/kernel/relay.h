/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Brings a kernel's trace out of a guest that `record` booted, as it is made, since a file there
 * would take the very memory that is being watched.
 *
 * The trace travels on standard error, between whatever the command writes there. Each piece is
 * one atomic write to that pipe: a mark that the host chose at random, whole lines, and a NUL.
 * An empty piece says that the trace is complete.
 */
#ifndef ALLOCLAB_RECORD_RELAY_H
#define ALLOCLAB_RECORD_RELAY_H

#include "base/text.h"

#define RELAY_MARK_BYTES 17
#define RELAY_MAX	 (4096 - RELAY_MARK_BYTES - 1) /* of a piece: Linux's PIPE_BUF */

struct relay {
	char mark[RELAY_MARK_BYTES + 1];
	int fd;
	int error;
};

/* In the guest. Returns false if no host is waiting for the trace. */
bool relay_open(struct relay *relay);
void relay_send(struct relay *relay, const char *lines, size_t length);
/* The host keeps the trace if `error` is 0. Returns that error, or else its own. */
int relay_close(struct relay *relay, int error, char *why);

#endif
