/* SPDX-License-Identifier: GPL-2.0 */
/* The adapter that makes a student's functions one more allocator in the registry. */
#ifndef ALLOCLAB_PLUGIN_ADAPTER_H
#define ALLOCLAB_PLUGIN_ADAPTER_H

#include "core/plugin/memory.h"

#define PLUGIN_ALIGN 16ULL

/* How the student's code is reached: by a plain call in the kernel, in its own process outside. */
struct plugin {
	struct allocator allocator; /* the caller sets only its name and owner */
	bool has_metadata;
	bool has_realloc;

	/* Makes an instance of the code, with fresh static data, to work on `memory`. May sleep. */
	int (*open)(const struct plugin *plugin, struct plugin_memory *memory, void **instance);
	void (*close)(void *instance);
	/* Makes memory->call, and returns its result. May sleep. */
	u64 (*call)(void *instance);
};

int plugin_register(struct plugin *plugin);
void plugin_unregister(struct plugin *plugin);

#endif
