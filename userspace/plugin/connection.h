/* SPDX-License-Identifier: GPL-2.0 */
/* One runner process, and the buffered socket to it. */
#ifndef ALLOCLAB_PLUGIN_CONNECTION_H
#define ALLOCLAB_PLUGIN_CONNECTION_H

#include "plugin/build.h"
#include "plugin/kit/wire.h"

struct connection {
	pid_t pid; /* 0 if there is none */
	int socket;
	bool timed_out;
	VECTOR(char) out; /* sent when a reply is next awaited */
	size_t in_at, in_end;
	char in[1 << 16];
};

/* `log` and `memory` are as for sandbox_start(). */
int connection_open(struct connection *connection, const struct build *build, const char *log,
		    u64 memory, char *why);
void connection_close(struct connection *connection);
/* Checks that a runner can start at all, so that a fault of this machine is not called a crash. */
int connection_probe(const struct build *build, char *why);

void connection_send(struct connection *connection, const void *bytes, size_t size);
#define connection_command(connection, ...)                                \
	connection_send(connection, &(struct wire_command){ __VA_ARGS__ }, \
			sizeof(struct wire_command))
/* False if the runner has gone, or is too slow. */
bool connection_receive(struct connection *connection, void *bytes, size_t size);
/* After such a failure, ends the runner and records why as the fault. */
void connection_fail(struct connection *connection, struct plugin_memory *memory);

#endif
