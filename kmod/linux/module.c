// SPDX-License-Identifier: GPL-2.0
/* Loading and unloading alloclab.ko. */
#include <linux/module.h>

#include "debugfs.h"
#include "session.h"

static int __init alloclab_init(void)
{
	int error = mapping_init();

	if (error)
		return error;
	error = arenas_init();
	if (error)
		goto exit_mmap;
	root_folder_create();
	error = named_arenas_create() ?: misc_register(&alloclab_device);
	if (error)
		goto exit_arenas;

	/* An open file cannot stop a failed load from freeing our code, so files come last. */
	named_arenas_add_folders();
	summary_files_create();
	return 0;

exit_arenas:
	arenas_exit();
	root_folder_remove();
exit_mmap:
	mapping_exit();
	return error;
}

/* Every open file, mapping, eBPF program and dependent module holds a reference that stops this. */
static void __exit alloclab_exit(void)
{
	misc_deregister(&alloclab_device);
	arenas_exit();
	root_folder_remove();
	mapping_exit();
}

module_init(alloclab_init);
module_exit(alloclab_exit);

MODULE_DESCRIPTION("A playground of memory allocators and garbage collectors");
MODULE_LICENSE("GPL");
