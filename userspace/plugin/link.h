/* SPDX-License-Identifier: GPL-2.0 */
/* One runner process, and the buffered socket to it. */
#ifndef ALLOCLAB_LAB_LINK_H
#define ALLOCLAB_LAB_LINK_H

#include "core/plugin/memory.h"
#include "plugin/build.h"
#include "plugin/kit/wire.h"

struct link {
	pid_t pid; /* 0 if there is none */
	int socket;
	bool timed_out;
	VECTOR(char) out; /* sent when a reply is next awaited */
	size_t in_at, in_end;
	char in[1 << 16];
};

/* `log` and `memory` are as for sandbox_start(). */
int link_open(struct link *link, const struct build *build, const char *log, u64 memory, char *why);
void link_close(struct link *link);
/* Sees that a runner can start here at all, lest a fault of this machine be taken for a crash. */
int link_probe(const struct build *build, char *why);

void link_send(struct link *link, const void *bytes, size_t size);
#define link_order(link, ...) link_send(link, &(struct order){ __VA_ARGS__ }, sizeof(struct order))
/* False if the runner has gone, or is too slow. */
bool link_receive(struct link *link, void *bytes, size_t size);
/* After such a failure, ends the runner and records why as the fault. */
void link_blame(struct link *link, struct plugin_memory *memory);

#endif
