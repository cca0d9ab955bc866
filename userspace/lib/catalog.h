/* SPDX-License-Identifier: GPL-2.0 */
/* What the tools may ask about allocators without making an arena. It is not installed. */
#ifndef ALLOCLAB_LIB_CATALOG_H
#define ALLOCLAB_LIB_CATALOG_H

#include "base/settings.h"

struct catalog_entry {
	const char *name;
	const char *summary;
	bool collector;
	bool takes_percpu;
	/* Its own settings, those of every manual allocator, and those of the per-CPU layer. */
	struct setting_list own, common, percpu;
};

/* The built-in allocators and collectors in turn, from index 0. Returns false at the end. */
bool catalog_at(u32 index, struct catalog_entry *entry);
int catalog_find(const char *name, struct catalog_entry *entry, char *why);

/*
 * Returns 0 if a SPEC is valid. It then describes its allocator, and gives its metadata for an
 * arena of `size` bytes; either pointer may be NULL.
 */
int catalog_check_spec(const char *string, u64 size, struct catalog_entry *entry, u64 *metadata,
		       char *why);

#endif
