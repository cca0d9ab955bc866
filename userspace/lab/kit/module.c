// SPDX-License-Identifier: GPL-2.0
/*
 * What makes a student's file a kernel module that registers itself. The build defines
 * PLUGIN_NAME, and HAS_METADATA and HAS_REALLOC as 0 or 1.
 *
 * A module has one copy of the student's static variables, so it serves one arena at a time.
 */
#include <linux/slab.h>

#include "core/plugin/adapter.h"
#include "lab/kit/alloclab_plugin.h"

static_assert(META == PLUGIN_META && NONE == ALLOCLAB_NONE);

/* The student's static variables are linked between module_start.c and module_end.c. */
extern u8 data_start[], data_end[], bss_start[], bss_end[];

static struct plugin_memory *serving;
static u8 *first_data;

/* KASAN would take a walk from one variable to the next for an overflow. */
static __no_sanitize_address void copy_bytes(volatile u8 *to, const volatile u8 *from, size_t size)
{
	for (size_t i = 0; i < size; i++)
		to[i] = from ? from[i] : 0;
}

static void panic_if_stuck(void)
{
	if (serving->accesses > serving->budget + 100000)
		panic("%s", serving->fault);
}

u64 alloclab_load(u64 offset, u32 line)
{
	panic_if_stuck();
	return plugin_load(serving, offset, line);
}

void alloclab_store(u64 offset, u64 value, u32 line)
{
	panic_if_stuck();
	plugin_store(serving, offset, value, line);
}

void alloclab_print(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vprintk(format, arguments);
	va_end(arguments);
}

static int glue_open(const struct plugin *plugin, struct plugin_memory *memory, void **copy)
{
	if (cmpxchg(&serving, NULL, memory))
		return -EBUSY;
	copy_bytes(data_start, first_data, data_end - data_start);
	copy_bytes(bss_start, NULL, bss_end - bss_start);
	*copy = memory;
	return 0;
}

static void glue_close(void *copy)
{
	smp_store_release(&serving, NULL);
}

static u64 glue_call(void *copy)
{
	const struct plugin_call *call = &serving->call;

	if (!strcmp(call->function, "my_alloc"))
		return my_alloc(call->argument[0]);
	if (HAS_REALLOC && !strcmp(call->function, "my_realloc"))
		return my_realloc(call->argument[0], call->argument[1]);
	if (HAS_METADATA && !strcmp(call->function, "my_metadata"))
		return my_metadata(call->argument[0]);
	if (!strcmp(call->function, "my_free"))
		my_free(call->argument[0]);
	else
		my_init(call->argument[0], call->argument[1]);
	return 0;
}

static struct plugin plugin = {
	.allocator = { .name = PLUGIN_NAME, .owner = THIS_MODULE },
	.has_metadata = HAS_METADATA,
	.has_realloc = HAS_REALLOC,
	.open = glue_open,
	.close = glue_close,
	.call = glue_call,
};

static int __init glue_init(void)
{
	int error;

	first_data = kmalloc(data_end - data_start, GFP_KERNEL);
	if (!first_data)
		return -ENOMEM;
	copy_bytes(first_data, data_start, data_end - data_start);
	error = plugin_register(&plugin);
	if (error)
		kfree(first_data);
	return error;
}

static void __exit glue_exit(void)
{
	plugin_unregister(&plugin);
	kfree(first_data);
}

module_init(glue_init);
module_exit(glue_exit);
MODULE_DESCRIPTION("A plug-in allocator for alloclab");
MODULE_LICENSE("GPL");
