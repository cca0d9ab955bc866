// SPDX-License-Identifier: GPL-2.0
/* Sees that each call is logged once, however an allocator's functions call one another. */
#include "input/record/preload/calls.h"
#include "input/record/preload/chunk.h"
#include "input/record/preload/start.h"

static THREAD_LOCAL bool inside;
/* The caller of a `new` that is under way, until the first call within it. */
static THREAD_LOCAL const void *new_caller;
/* The block that this thread logged last. Inverted, or a leak checker would take it for in use. */
static THREAD_LOCAL uintptr_t latest;

bool call_enter(const void *caller)
{
	if (!started)
		start();
	/* What an allocator takes to set itself up is not the program's. */
	if (!spool || inside || (!loaded && is_allocator(caller)))
		return false;
	inside = true;
	return true;
}

void call_leave(void)
{
	inside = false;
}

void call_allocated(const void *caller, const void *block, size_t size, size_t align)
{
	log_lock();
	log_call(&(struct call){ new_caller ?: caller, NULL, block, size, align });
	log_unlock();
	new_caller = NULL;
	latest = ~(uintptr_t)block;
	call_leave();
}

void call_freeing(const void *caller, const void *block)
{
	if (!block)
		return;
	log_lock();
	log_free(caller, block);
	log_unlock();
	latest = 0;
}

void new_begin(const void *caller)
{
	new_caller = new_caller ?: caller;
	latest = 0;
}

void new_end(const void *caller, const void *block, size_t size, size_t align)
{
	if (latest != ~(uintptr_t)block && call_enter(caller))
		call_allocated(caller, block, size, align);
	new_caller = NULL;
}
