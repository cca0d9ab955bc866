// SPDX-License-Identifier: GPL-2.0
/* The library's calls on objects: their errors, and that the inline path does what requests do. */
#include "../common/test.h"
#include "lib/alloclab_gc.h"

#define SIZE  4096
#define ROOTS 10
#define NIL   ALLOCLAB_NONE

static const char *const specs[] = {
	"refcount",
	"marksweep",
	"copying",
	"compact",
	"incremental",
	"generational",
	"generational:nursery=256",
};

static void try_mistakes(struct gc_mutator *gc)
{
	__u64 value = 7;

	assert_ok(alloclab_let(gc, 5, NIL));
	assert_ok(alloclab_new(gc, 0, 2, 8));
	assert_int_equal(alloclab_new(gc, 0, 0, SIZE), -ENOMEM);
	assert_int_equal(alloclab_new(gc, 0, 1ULL << 62, 0), -ENOMEM);
	assert_int_equal(alloclab_new(gc, ALLOCLAB_MAX_ROOTS, 0, 0), -EINVAL);
	assert_int_equal(alloclab_set(gc, 0, 2, 0), -ERANGE);
	assert_int_equal(alloclab_set(gc, 0, 0, ALLOCLAB_MAX_ROOTS), -EINVAL);
	assert_int_equal(alloclab_get(gc, 0, 1, 0), -EFAULT);
	assert_int_equal(alloclab_store(gc, 0, -4, 1), -ERANGE);
	assert_int_equal(alloclab_load(gc, 0, 1, &value), -ERANGE);
	assert_int_equal(alloclab_pack(gc, ALLOCLAB_MAX_ROOTS - 2, 2, 0), -EINVAL);
	assert_int_equal(alloclab_unpack(gc, 1, 1), -EFAULT);
	assert_int_equal(alloclab_unpack(gc, 0, 3), -ERANGE);
	assert_int_equal(alloclab_is_nil(gc, ALLOCLAB_MAX_ROOTS), -EINVAL);
	assert_int_equal(alloclab_is_nil(gc, 0), 0);
	assert_int_equal(alloclab_is_nil(gc, 1), 1);
	assert_int_equal(value, 7);
}

TEST(each_mistake_has_its_errno)
{
	struct alloclab *lab = open_arena(.spec = "slab", .size = SIZE);

	assert_int_equal(alloclab_new(alloclab_mutator(lab), 0, 0, 0), -EOPNOTSUPP);
	alloclab_close(lab);
	for (size_t i = 0; i < 2 * ARRAY_SIZE(specs); i++) {
		lab = open_arena(.spec = specs[i / 2], .size = SIZE, .shared = i % 2);
		try_mistakes(alloclab_mutator(lab));
		alloclab_close(lab);
	}
}

static s64 random_call(struct gc_mutator *gc, u64 random)
{
	u64 root = random_below(&random, ROOTS), other = random_below(&random, ROOTS);
	u64 slot = random_below(&random, 3), bytes = 4 * random_below(&random, 8), value = 0;

	switch (random_below(&random, 10)) {
	case 0:
		return alloclab_let(gc, root, slot ? other : NIL);
	case 1:
		return alloclab_get(gc, root, other, slot);
	case 2:
		return alloclab_set(gc, root, slot, bytes ? other : NIL);
	case 3:
		return alloclab_store(gc, root, slot, random);
	case 4:
		return alloclab_load(gc, root, slot, &value) ?: (s64)value;
	case 5:
		return alloclab_same(gc, root, other);
	case 6:
		return alloclab_pack(gc, root, slot, bytes);
	case 7:
		return alloclab_unpack(gc, root, slot);
	default:
		return alloclab_new(gc, root, slot, bytes);
	}
}

static void assert_same_heap(struct alloclab *labs[2])
{
	struct alloclab_stats stats[2];

	for (int i = 0; i < 2; i++) {
		assert_ok(alloclab_stats(labs[i], &stats[i]));
		assert_ok(alloclab_check(labs[i], why));
		stats[i].max_pause_ns = stats[i].total_pause_ns = 0;
	}
	assert_memory_equal(&stats[0], &stats[1], sizeof(stats[0]));
	assert_memory_equal(alloclab_memory(labs[0]), alloclab_memory(labs[1]), SIZE);
	assert_true(stats[0].freed_objects > 0);
}

/* A shared arena never runs inline. */
TEST(inline_calls_do_what_requests_do)
{
	for (size_t i = 0; i < ARRAY_SIZE(specs); i++) {
		struct alloclab *labs[2] = {
			open_arena(.spec = specs[i], .size = SIZE),
			open_arena(.spec = specs[i], .size = SIZE, .shared = true),
		};

		for (u64 call = 1; call <= 20000; call++) {
			assert_int_equal(random_call(alloclab_mutator(labs[0]), call),
					 random_call(alloclab_mutator(labs[1]), call));
			if (call % 2000 == 0)
				assert_same_heap(labs);
		}
		alloclab_close(labs[0]);
		alloclab_close(labs[1]);
	}
}
