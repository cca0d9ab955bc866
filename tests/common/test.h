/* SPDX-License-Identifier: GPL-2.0 */
/* What every cmocka program shares, on the host and in a guest. main.c runs its tests. */
#ifndef ALLOCLAB_TESTS_TEST_H
#define ALLOCLAB_TESTS_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/random.h"
#include "lib/alloclab.h"
#include "util/files.h"
#include "util/memory.h"

/* Defines a test. Tests run in the order in which they are defined. */
#define TEST(name)                                                \
	static void name(void **state);                           \
	__attribute__((constructor)) static void add_##name(void) \
	{                                                         \
		add_test(#name, name);                            \
	}                                                         \
	static void name(void **state)

void add_test(const char *name, CMUnitTestFunction function);

/* If a program defines these, they run before and after each of its tests. */
__attribute__((weak)) int set_up(void **state);
__attribute__((weak)) int tear_down(void **state);

/* The message of the latest call that failed. Only a test's own thread may use it. */
extern char why[ALLOCLAB_MESSAGE_MAX];

#define assert_ok(call) assert_int_equal(call, 0)

/* open_arena(.spec = "slab", .size = 4096), which must succeed. */
#define open_arena(...) must_open(&(struct alloclab_options){ __VA_ARGS__ })

static inline struct alloclab *must_open(const struct alloclab_options *options)
{
	struct alloclab *lab = NULL;

	assert_ok(alloclab_open(options, &lab, why));
	return lab;
}

#endif
