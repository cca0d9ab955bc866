/* SPDX-License-Identifier: GPL-2.0 */
/* Calling a student's functions in a runner, with every load and store checked on this side. */
#ifndef ALLOCLAB_PLUGIN_REMOTE_H
#define ALLOCLAB_PLUGIN_REMOTE_H

#include "core/plugin/adapter.h"
#include "plugin/build.h"

/* In a confined build's sandbox, what the latest runner printed. */
#define REMOTE_LOG "runner.log"

struct remote;

/* `audit` seeds the choice of calls to audit; 0 audits none. */
int remote_open(const struct build *build, struct plugin_memory *memory, u64 audit,
		struct remote **opened, char *why);
void remote_close(struct remote *remote);

/* Tells the runner of whole words that someone else has written. */
void remote_write(struct remote *remote, u64 offset, u64 size);
/* Makes memory->call. Whatever goes wrong becomes memory->fault. */
u64 remote_call(struct remote *remote);

/* A build as an allocator, for plugin_register(). */
struct remote_plugin {
	struct plugin plugin;
	const struct build *build;
	u64 audit;
	const struct plugin_fault *fault; /* of the arena that was opened last, until it closes */
};

void remote_plugin_init(struct remote_plugin *remote, const struct build *build);

#endif
