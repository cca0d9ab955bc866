// SPDX-License-Identifier: GPL-2.0
/* liballoclab in brief. With the argument `kernel`, the same calls use an arena in the kernel. */
#include <string.h>

#include "lib/alloclab.h"

int main(int argc, char **argv)
{
	struct alloclab_options options = { .spec = "buddy", .size = 256 };
	char why[ALLOCLAB_MESSAGE_MAX], *block;
	struct alloclab *lab;

	if (argc > 1 && !strcmp(argv[1], "kernel"))
		options.home = ALLOCLAB_KERNEL;
	if (alloclab_open(&options, &lab, why)) {
		fprintf(stderr, "%s\n", why);
		return 1;
	}
	block = alloclab_alloc(lab, 20);
	if (block)
		puts(strcpy(block, "hello, arena"));
	alloclab_dump(lab, ALLOCLAB_WALK_FREELIST, stdout);
	printf("free: %s\n", alloclab_status_name(alloclab_free(lab, block)));
	printf("free again: %s\n", alloclab_status_name(alloclab_free(lab, block)));
	alloclab_close(lab);
	return 0;
}
