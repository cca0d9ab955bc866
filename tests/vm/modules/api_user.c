// SPDX-License-Identifier: GPL-2.0
/* Uses the exported API as it loads. If anything is amiss, it logs the line and fails to load. */
#include <linux/module.h>

#include "linux/api.h"

static char why[ALLOCLAB_MESSAGE_MAX];
static int failures;

#define expect(condition) \
	((condition) ? (void)0 : (void)(failures++, pr_err("line %d: %s\n", __LINE__, #condition)))

static void use_blocks(struct arena *arena)
{
	char *block = alloclab_alloc(arena, 20), *neighbour = alloclab_alloc(arena, 20);
	struct alloclab_stats stats;

	strscpy(block, "carried", 20);
	block = alloclab_realloc(arena, block, 1000);
	expect(!strcmp(block, "carried"));
	expect(!alloclab_alloc(arena, SIZE_MAX));
	expect(alloclab_free(arena, block + 16) == ALLOCLAB_INVALID_FREE);
	expect(alloclab_free(arena, &stats) == ALLOCLAB_INVALID_FREE);
	expect(alloclab_free(arena, NULL) == ALLOCLAB_OK);
	expect(alloclab_free(arena, block) == ALLOCLAB_OK);
	expect(alloclab_free(arena, block) == ALLOCLAB_DOUBLE_FREE);
	expect(alloclab_free(arena, neighbour) == ALLOCLAB_OK);
	alloclab_stats(arena, &stats);
	expect(stats.live_blocks == 0 && stats.allocs >= 2);
}

static void use_batch(struct arena *arena)
{
	struct alloclab_request request = { .op = ALLOCLAB_ALLOC, .size = 8, .align = 256 };
	struct alloclab_result result;

	expect(alloclab_run(arena, &request, &result, 1) == 1 && result.offset % 256 == 0);
	expect(alloclab_free(arena, alloclab_memory(arena) + result.offset) == ALLOCLAB_OK);
	request.op = 0;
	expect(alloclab_run(arena, &request, &result, 1) == -EINVAL);
}

static void use(struct arena *arena)
{
	expect(!IS_ERR(arena));
	if (IS_ERR(arena))
		return;
	use_blocks(arena);
	use_batch(arena);
	expect(alloclab_check(arena, why) == 0);
	alloclab_put(arena);
}

static int __init start(void)
{
	use(alloclab_create("buddy", 1 << 20, ALLOCLAB_LEDGER, why));
	use(alloclab_create("slab:percpu=on", 1 << 20, 0, why));
	use(alloclab_open("slab", why));
	expect(alloclab_open("nowhere", why) == ERR_PTR(-ENOENT) && strstr(why, "nowhere"));
	expect(alloclab_create("buddy", 1, 0, why) == ERR_PTR(-EINVAL));
	return failures ? -EINVAL : 0;
}

static void __exit stop(void)
{
}

module_init(start);
module_exit(stop);
MODULE_DESCRIPTION("A test of alloclab's exported API");
MODULE_LICENSE("GPL");
