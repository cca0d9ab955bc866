// SPDX-License-Identifier: GPL-2.0
/* Finding an allocator by name. */
#include "core/registry.h"

static DEFINE_MUTEX(plugins_lock); /* guards the list */
static LIST_HEAD(plugins);

const struct allocator *allocator_builtin(u32 index)
{
	static const struct allocator *const *const tables[] = { manual_allocators, collectors };

	for (u32 table = 0; table < ARRAY_SIZE(tables); table++)
		for (u32 row = 0; tables[table][row]; row++)
			if (!index--)
				return tables[table][row];
	return NULL;
}

/* The built-in ones, and then the plug-ins. */
static const struct allocator *nth(u32 index)
{
	const struct allocator *plugin;
	u32 seen = 0;

	lockdep_assert_held(&plugins_lock);
	while (allocator_builtin(seen))
		if (seen++ == index)
			return allocator_builtin(index);
	list_for_each_entry(plugin, &plugins, link)
		if (seen++ == index)
			return plugin;
	return NULL;
}

static const struct allocator *find(const char *name, size_t length)
{
	const struct allocator *allocator;

	for (u32 i = 0; (allocator = nth(i)); i++)
		if (word_is(name, length, allocator->name))
			break;
	return allocator;
}

static void list_names(const char *name, size_t length, char *why)
{
	struct text text = text_in(why, ALLOCLAB_MESSAGE_MAX);
	const struct allocator *allocator;

	text_add(&text, "there is no allocator '%.*s'; choose from", (int)length, name);
	for (u32 i = 0; (allocator = nth(i)); i++)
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

int allocator_register(struct allocator *allocator)
{
	int error = 0;

	mutex_lock(&plugins_lock);
	if (find(allocator->name, strlen(allocator->name)))
		error = -EEXIST;
	else
		list_add_tail(&allocator->link, &plugins);
	mutex_unlock(&plugins_lock);
	return error;
}

void allocator_unregister(struct allocator *allocator)
{
	mutex_lock(&plugins_lock);
	list_del(&allocator->link);
	mutex_unlock(&plugins_lock);
}
