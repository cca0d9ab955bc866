// SPDX-License-Identifier: GPL-2.0
/* `peek OFFSET [TEXT]` prints the text at an offset of the arena called mine, or writes it. */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "alloclab.h"

int main(int argc, char **argv)
{
	struct alloclab_ioc_arena arena = { .struct_size = sizeof(arena), .name = "mine" };
	int device = open(ALLOCLAB_DEVICE, O_RDWR);
	char *memory;

	if (argc < 2 || ioctl(device, ALLOCLAB_IOC_OPEN, &arena) < 0)
		err(2, "cannot open the arena");
	memory = mmap(NULL, arena.size, PROT_READ | PROT_WRITE, MAP_SHARED, device, 0);
	if (memory == MAP_FAILED)
		err(2, "cannot map the arena");
	if (argc > 2)
		memcpy(memory + atol(argv[1]), argv[2], strlen(argv[2]) + 1);
	else
		puts(memory + atol(argv[1]));
	return 0;
}
