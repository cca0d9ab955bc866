/* SPDX-License-Identifier: GPL-2.0 */
/* Every allocator by name: the built-in ones, the collectors, and plug-ins that join later. */
#ifndef ALLOCLAB_REGISTRY_H
#define ALLOCLAB_REGISTRY_H

#include "core/heap.h"

/* Both end with NULL. */
extern const struct allocator *const manual_allocators[];
extern const struct allocator *const collectors[];

/* The built-in ones in turn, from index 0; NULL at the end. */
const struct allocator *allocator_builtin(u32 index);

/* Finds an allocator and keeps its code loaded; or lists the valid names in `why`. */
const struct allocator *allocator_get(const char *name, size_t length, char *why);
void allocator_put(const struct allocator *allocator);

/* Returns 0 or -EEXIST. Only an allocator that was registered may be unregistered. */
int allocator_register(struct allocator *allocator);
void allocator_unregister(struct allocator *allocator);

#endif
