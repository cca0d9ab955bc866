// SPDX-License-Identifier: GPL-2.0
/* The core's registry, as the tools see it. */
#include "lib/catalog.h"

#include "core/registry.h"

static void describe(const struct allocator *allocator, struct catalog_entry *entry)
{
	*entry = (struct catalog_entry){ allocator->name, allocator->summary, allocator->request,
					 allocator->alloc_run };
	for (u32 i = 0; i < SPEC_VALUES; i++) {
		struct setting_list *list = i < SPEC_ALIGN ? &entry->own : &entry->common;

		if (i >= SPEC_PERCPU)
			list = &entry->percpu;
		list->settings[i] = spec_setting(allocator, i);
	}
}

bool catalog_at(u32 index, struct catalog_entry *entry)
{
	const struct allocator *allocator = allocator_builtin(index);

	if (allocator)
		describe(allocator, entry);
	return allocator;
}

int catalog_find(const char *name, struct catalog_entry *entry, char *why)
{
	const struct allocator *allocator = allocator_get(name, strlen(name), why);

	if (!allocator)
		return -EINVAL;
	describe(allocator, entry);
	allocator_put(allocator);
	return 0;
}

int catalog_check_spec(const char *string, u64 size, struct catalog_entry *entry, u64 *metadata,
		       char *why)
{
	struct spec spec;
	int error = spec_parse(&spec, string, why);

	if (error)
		return error;
	if (entry)
		describe(spec.allocator, entry);
	if (metadata)
		*metadata = heap_metadata_bytes(&spec, size);
	allocator_put(spec.allocator);
	return 0;
}
