// SPDX-License-Identifier: GPL-2.0
/* Maps an arena into a client, a page at a time as it is touched. */
#include <linux/vmalloc.h>

#include "compat.h"
#include "session.h"

static unsigned long arena_pages(const struct arena *arena)
{
	return DIV_ROUND_UP_ULL(arena->size, PAGE_SIZE);
}

static vm_fault_t map_page(struct vm_fault *fault)
{
	const struct arena *arena = fault->vma->vm_private_data;

	if (fault->pgoff >= arena_pages(arena))
		return VM_FAULT_SIGBUS;
	fault->page = vmalloc_to_page(arena->memory + (fault->pgoff << PAGE_SHIFT));
	get_page(fault->page);
	return 0;
}

static const struct vm_operations_struct mapping_operations = { .fault = map_page };

/* A mapping holds its file, and the file its arena, so nothing here needs counting. */
int session_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct kernel_arena *arena = session_arena(file->private_data);
	unsigned long pages;

	if (!arena)
		return -ENXIO;
	pages = arena_pages(&arena->core);
	if (vma->vm_pgoff > pages || vma_pages(vma) > pages - vma->vm_pgoff)
		return -EINVAL;
	/* A private copy would drift away from the bytes that realloc moves. */
	if (!(vma->vm_flags & VM_MAYSHARE))
		return -EINVAL;

	/* A collector trusts its objects' headers. Without VM_MAYWRITE, mprotect() fails too. */
	if (arena_is_collected(&arena->core)) {
		if (vma->vm_flags & VM_WRITE)
			return -EACCES;
		vm_flags_clear(vma, VM_MAYWRITE);
	}
	vm_flags_set(vma, VM_DONTEXPAND | VM_DONTDUMP);
	vma->vm_private_data = &arena->core;
	vma->vm_ops = &mapping_operations;
	return 0;
}
