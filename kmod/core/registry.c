// SPDX-License-Identifier: GPL-2.0
/* Finding an allocator by name. */
#include "core/registry.h"

#define MAX_PLUGINS 64

static DEFINE_MUTEX(plugins_lock);
static const struct allocator *plugins[MAX_PLUGINS + 1]; /* ends with NULL */

static const struct allocator *const *const tables[] = { manual_allocators, collectors, plugins };

/* Counts on through the first `count` tables. */
static const struct allocator *nth(u32 index, u32 count)
{
	for (u32 table = 0; table < count; table++)
		for (u32 row = 0; tables[table][row]; row++)
			if (!index--)
				return tables[table][row];
	return NULL;
}

const struct allocator *allocator_builtin(u32 index)
{
	return nth(index, ARRAY_SIZE(tables) - 1);
}

static const struct allocator *find(const char *name, size_t length)
{
	const struct allocator *allocator;

	for (u32 i = 0; (allocator = nth(i, ARRAY_SIZE(tables))); i++)
		if (word_is(name, length, allocator->name))
			break;
	return allocator;
}

static void list_names(const char *name, size_t length, char *why)
{
	struct text text = text_in(why, ALLOCLAB_MESSAGE_MAX);
	const struct allocator *allocator;

	text_add(&text, "there is no allocator '%.*s'; choose from", (int)length, name);
	for (u32 i = 0; (allocator = nth(i, ARRAY_SIZE(tables))); i++)
		text_add(&text, "%s %s", i ? "," : "", allocator->name);
}

const struct allocator *allocator_get(const char *name, size_t length, char *why)
{
	const struct allocator *allocator;

	mutex_lock(&plugins_lock);
	allocator = find(name, length);
	if (!allocator || !try_module_get(allocator->owner)) {
		list_names(name, length, why);
		allocator = NULL;
	}
	mutex_unlock(&plugins_lock);
	return allocator;
}

void allocator_put(const struct allocator *allocator)
{
	module_put(allocator->owner);
}

/* The row that holds `allocator`, or else the NULL at the end. */
static u32 plugin_row(const struct allocator *allocator)
{
	u32 row = 0;

	while (plugins[row] && plugins[row] != allocator)
		row++;
	return row;
}

int allocator_register(const struct allocator *allocator)
{
	int error = 0;

	mutex_lock(&plugins_lock);
	if (find(allocator->name, strlen(allocator->name)))
		error = -EEXIST;
	else if (plugin_row(NULL) == MAX_PLUGINS)
		error = -ENOSPC;
	else
		plugins[plugin_row(NULL)] = allocator;
	mutex_unlock(&plugins_lock);
	return error;
}

void allocator_unregister(const struct allocator *allocator)
{
	mutex_lock(&plugins_lock);
	for (u32 row = plugin_row(allocator); plugins[row]; row++)
		plugins[row] = plugins[row + 1];
	mutex_unlock(&plugins_lock);
}
