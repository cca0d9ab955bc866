// SPDX-License-Identifier: GPL-2.0
/*
 * Takes memory from the kernel: arenas, their metadata and batch buffers, all under one cap.
 *
 * Users choose these sizes, so asking for too much must be an error and never the OOM killer's
 * business. Three things see to that: the cap, a look at what the kernel has to spare, and
 * allocations that may fail.
 */
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "base/text.h"
#include "reserve.h"

#define GFP_MAY_FAIL (GFP_NO_OOM | __GFP_ZERO)

static u64 max_memory; /* 0 stands for the default */
static atomic64_t reserved;
static atomic64_t on_order; /* admitted, but perhaps still among the kernel's free pages */

static u64 ram_bytes(void)
{
	return (u64)totalram_pages() << PAGE_SHIFT;
}

u64 reserve_cap(void)
{
	return READ_ONCE(max_memory) ?: ram_bytes() / 4 * 3;
}

u64 reserved_bytes(void)
{
	return atomic64_read(&reserved);
}

static int set_max_memory(const char *value, const struct kernel_param *parameter)
{
	u64 bytes;
	int error = parse_size(value, strcspn(value, "\n"), &bytes);

	if (!error)
		WRITE_ONCE(max_memory, bytes);
	return error;
}

static int get_max_memory(char *buffer, const struct kernel_param *parameter)
{
	return scnprintf(buffer, PAGE_SIZE, "%llu\n", reserve_cap());
}

static const struct kernel_param_ops max_memory_ops = {
	.set = set_max_memory,
	.get = get_max_memory,
};
module_param_cb(max_memory, &max_memory_ops, NULL, 0644);
MODULE_PARM_DESC(max_memory, "Cap on all reserved memory, such as 256M (default: 3/4 of RAM)");

/* A refused charge never shows in the total, so it cannot make a smaller one fail. */
static bool charge(u64 bytes)
{
	u64 cap = reserve_cap();
	s64 total = atomic64_read(&reserved);

	do {
		if (bytes > cap || total > cap - bytes)
			return false;
	} while (!atomic64_try_cmpxchg(&reserved, &total, total + bytes));
	return true;
}

/* Leaves a sixteenth of RAM, for page tables and for everyone else. */
static bool kernel_can_spare(u64 bytes)
{
	return bytes + ram_bytes() / 16 <= (u64)si_mem_available() << PAGE_SHIFT;
}

static void *take_pages(u64 bytes)
{
	void *memory = NULL;

	/* Huge mappings spare the TLB, but would round any other size up. */
	if (kernel_can_spare(atomic64_add_return(bytes, &on_order)))
		memory = IS_ALIGNED(bytes, PMD_SIZE) ? vmalloc_huge(bytes, GFP_MAY_FAIL) :
						       __vmalloc(bytes, GFP_MAY_FAIL);
	atomic64_sub(bytes, &on_order);
	return memory;
}

/* Less than a page comes from the slab allocator. */
static void *reserve(u64 bytes)
{
	void *memory;

	if (!charge(bytes))
		return NULL;
	memory = bytes < PAGE_SIZE ? kmalloc(bytes, GFP_MAY_FAIL) : take_pages(bytes);
	if (!memory)
		atomic64_sub(bytes, &reserved);
	return memory;
}

static void release(void *memory, u64 bytes)
{
	if (!memory)
		return;
	kvfree(memory);
	atomic64_sub(bytes, &reserved);
}

static u64 whole_pages(u64 bytes)
{
	return ALIGN(min_t(u64, bytes, S64_MAX), PAGE_SIZE);
}

void *reserve_pages(u64 bytes)
{
	return reserve(whole_pages(bytes));
}

void unreserve_pages(void *memory, u64 bytes)
{
	release(memory, whole_pages(bytes));
}

void *env_alloc(u64 bytes)
{
	return reserve(bytes < PAGE_SIZE ? bytes : whole_pages(bytes));
}

void env_free(void *memory, u64 bytes)
{
	release(memory, bytes < PAGE_SIZE ? bytes : whole_pages(bytes));
}
