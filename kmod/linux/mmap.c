// SPDX-License-Identifier: GPL-2.0
/*
 * Maps an arena into a client, a page at a time as it is touched.
 *
 * The kernel names a futex that processes share by the inode and index of its page, and refuses a
 * page that has none, as vmalloc's do not. So a mapped arena has an inode, in a file system that
 * is mounted nowhere, and each page is labelled with it as it is first mapped.
 */
#include <linux/magic.h>
#include <linux/mount.h>
#include <linux/pagemap.h>
#include <linux/pseudo_fs.h>
#include <linux/vmalloc.h>

#include "compat.h"
#include "session.h"

/* ---- The inodes ---- */

static int init_fs_context(struct fs_context *context)
{
	return init_pseudo(context, ANON_INODE_FS_MAGIC) ? 0 : -ENOMEM;
}

/* It has no owner, or our own mount would keep the module from unloading. */
static struct file_system_type inode_fs = {
	.name = KBUILD_MODNAME,
	.init_fs_context = init_fs_context,
	.kill_sb = kill_anon_super,
};

static struct vfsmount *inode_mount;

int mapping_init(void)
{
	inode_mount = kern_mount(&inode_fs);
	return PTR_ERR_OR_ZERO(inode_mount);
}

void mapping_exit(void)
{
	kern_unmount(inode_mount);
}

/* Clients may race to map an arena first. */
static int ensure_inode(struct kernel_arena *arena)
{
	struct inode *inode;

	if (smp_load_acquire(&arena->inode))
		return 0;
	inode = alloc_anon_inode(inode_mount->mnt_sb);
	if (IS_ERR(inode))
		return PTR_ERR(inode);
	if (cmpxchg(&arena->inode, NULL, inode))
		iput(inode);
	return 0;
}

/* ---- The pages ---- */

static unsigned long arena_pages(const struct arena *arena)
{
	return DIV_ROUND_UP_ULL(arena->size, PAGE_SIZE);
}

/* vmalloc splits its huge pages, so each folio is one page. */
static struct folio *arena_folio(const struct arena *arena, pgoff_t index)
{
	return page_folio(vmalloc_to_page(arena->memory + (index << PAGE_SHIFT)));
}

static vm_fault_t map_page(struct vm_fault *fault)
{
	const struct kernel_arena *arena = fault->vma->vm_private_data;
	struct folio *folio;

	if (fault->pgoff >= arena_pages(&arena->core))
		return VM_FAULT_SIGBUS;
	folio = arena_folio(&arena->core, fault->pgoff);
	folio_get(folio);
	folio_lock(folio);
	folio->index = fault->pgoff;
	WRITE_ONCE(folio->mapping, arena->inode->i_mapping);
	fault->page = &folio->page;
	return VM_FAULT_LOCKED;
}

/* A pipe or direct I/O may hold a page for longer. It reads `mapping` with the page locked. */
void mapping_forget(struct kernel_arena *arena)
{
	if (!arena->inode)
		return;
	for (pgoff_t index = 0; index < arena_pages(&arena->core); index++) {
		struct folio *folio = arena_folio(&arena->core, index);

		if (folio->mapping) {
			folio_lock(folio);
			WRITE_ONCE(folio->mapping, NULL);
			folio_unlock(folio);
		}
		cond_resched();
	}
	iput(arena->inode);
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
	vma->vm_private_data = arena;
	vma->vm_ops = &mapping_operations;
	return ensure_inode(arena);
}
