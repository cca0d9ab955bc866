// SPDX-License-Identifier: GPL-2.0
/*
 * What makes a student's file a kernel module that registers itself. The build defines
 * PLUGIN_NAME, and HAS_METADATA and HAS_REALLOC as 0 or 1.
 *
 * A module has one set of the student's static variables, and each arena needs its own. So arenas
 * take turns, and the variables are swapped whenever the turn passes, as in a context switch.
 */
#include <linux/slab.h>

#include "core/plugin/adapter.h"
#include "plugin/kit/alloclab_plugin.h"

static_assert(META == PLUGIN_META && NONE == ALLOCLAB_NONE);

/* The student's static variables are linked between module_start.c and module_end.c. */
extern u8 data_start[], data_end[], bss_start[], bss_end[];

struct context {
	struct plugin_memory *memory;
	u8 statics[]; /* .data and then .bss, while it is another's turn */
};

static struct context *initial; /* as the module was loaded */
static struct context *running;
static DEFINE_MUTEX(lock); /* guards `running` and the student's variables */

/* KASAN would take a walk from one variable to the next for an overflow. */
static __no_sanitize_address void copy_bytes(volatile u8 *to, const volatile u8 *from, size_t size)
{
	for (size_t i = 0; i < size; i++)
		to[i] = from[i];
}

static size_t context_bytes(void)
{
	return sizeof(struct context) + (data_end - data_start) + (bss_end - bss_start);
}

static void save(struct context *context)
{
	copy_bytes(context->statics, data_start, data_end - data_start);
	copy_bytes(context->statics + (data_end - data_start), bss_start, bss_end - bss_start);
}

static void restore(const struct context *context)
{
	copy_bytes(data_start, context->statics, data_end - data_start);
	copy_bytes(bss_start, context->statics + (data_end - data_start), bss_end - bss_start);
}

/* Code that runs on long after its fault will never return, and only a panic can stop it. */
static struct plugin_memory *memory_unless_stuck(void)
{
	struct plugin_memory *memory = running->memory;

	if (memory->accesses > memory->budget + 100000)
		panic("%s", memory->fault.message);
	if (memory->accesses % LOCK_STEPS == 0)
		cond_resched();
	return memory;
}

u64 alloclab_load(u64 offset, u32 line)
{
	return plugin_load(memory_unless_stuck(), offset, line);
}

void alloclab_store(u64 offset, u64 value, u32 line)
{
	plugin_store(memory_unless_stuck(), offset, value, line);
}

void alloclab_print(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vprintk(format, arguments);
	va_end(arguments);
}

static int glue_open(const struct plugin *plugin, struct plugin_memory *memory, void **instance)
{
	struct context *context = kmemdup(initial, context_bytes(), GFP_KERNEL);

	if (!context)
		return -ENOMEM;
	context->memory = memory;
	*instance = context;
	return 0;
}

static void glue_close(void *instance)
{
	mutex_lock(&lock);
	if (running == instance)
		running = NULL;
	mutex_unlock(&lock);
	kfree(instance);
}

static u64 call_student(const struct plugin_call *call)
{
	const u64 *argument = call->argument;

	switch (call->function) {
	case MY_METADATA:
		return HAS_METADATA ? my_metadata(argument[0]) : 0;
	case MY_INIT:
		my_init(argument[0], argument[1]);
		return 0;
	case MY_ALLOC:
		return my_alloc(argument[0]);
	case MY_FREE:
		my_free(argument[0]);
		return 0;
	case MY_REALLOC:
		return HAS_REALLOC ? my_realloc(argument[0], argument[1]) : NONE;
	default: /* collectors run only on the host */
		return NONE;
	}
}

static u64 glue_call(void *instance)
{
	u64 result;

	mutex_lock(&lock);
	if (running != instance) {
		if (running)
			save(running);
		running = instance;
		restore(running);
	}
	result = call_student(&running->memory->call);
	mutex_unlock(&lock);
	return result;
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

	initial = kzalloc(context_bytes(), GFP_KERNEL);
	if (!initial)
		return -ENOMEM;
	save(initial);
	error = plugin_register(&plugin);
	if (error)
		kfree(initial);
	return error;
}

static void __exit glue_exit(void)
{
	plugin_unregister(&plugin);
	kfree(initial);
}

module_init(glue_init);
module_exit(glue_exit);
MODULE_DESCRIPTION("A plug-in allocator for alloclab");
MODULE_LICENSE("GPL");
