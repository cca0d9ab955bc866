// SPDX-License-Identifier: GPL-2.0
#include "alloclab_plugin.h"

static u64 top, end;

void my_init(u64 heap_size, u64 option)
{
	end = heap_size;
}

u64 my_alloc(u64 size)
{
	/* SOLUTION BEGIN */
	u64 block = top;

	top += (size + 15) / 16 * 16;
	return top <= end ? block : NONE;
	/* SKELETON: return NONE; */
	/* SOLUTION END */
}

void my_free(u64 offset)
{
}
