/* SPDX-License-Identifier: GPL-2.0 */
/* The part of KUnit's API that the core's suites use, for running them in a process. */
#ifndef ALLOCLAB_HOST_KUNIT_TEST_H
#define ALLOCLAB_HOST_KUNIT_TEST_H

#include "base/env.h"

#define KUNIT_PARAM_DESC_SIZE 128
#define GFP_KERNEL	      0

/* A process's caches belong to its threads, so there is nothing to pin. */
#define set_cpus_allowed_ptr(task, cpus) ((void)0)

/* An emulated kernel under KASAN is far slower than a process, so random runs are longer here. */
#define EFFORT 8

struct kunit {
	const char *name;
	void *priv;
	const void *param_value;
};

struct kunit_case {
	void (*run_case)(struct kunit *test);
	const char *name;
	const void *(*generate_params)(const void *previous, char *description);
};

struct kunit_suite {
	const char *name;
	struct kunit_case *test_cases;
};

/* ---- Declaring tests ---- */

#define KUNIT_CASE_PARAM(function, generator)                                         \
	{                                                                             \
		.run_case = function, .name = #function, .generate_params = generator \
	}
#define KUNIT_CASE(function) KUNIT_CASE_PARAM(function, NULL)

#define KUNIT_ARRAY_PARAM(name, array, describe)                                      \
	static const void *name##_gen_params(const void *previous, char *description) \
	{                                                                             \
		__typeof__((array)[0]) *next = (array);                               \
		if (previous)                                                         \
			next = (__typeof__(next))previous + 1;                        \
		if (next == (array) + ARRAY_SIZE(array))                              \
			return NULL;                                                  \
		describe(next, description);                                          \
		return next;                                                          \
	}

void kunit_register(struct kunit_suite *suite);

#define kunit_test_suite(suite)                                         \
	__attribute__((constructor)) static void register_##suite(void) \
	{                                                               \
		kunit_register(&suite);                                 \
	}                                                               \
	struct kunit_suite

/* ---- What a test holds until it ends ---- */

typedef void(kunit_action_t)(void *context);

int kunit_add_action_or_reset(struct kunit *test, kunit_action_t *action, void *context);
void kunit_release_action(struct kunit *test, kunit_action_t *action, void *context);
void *kunit_kzalloc(struct kunit *test, size_t size, int flags);

/* ---- Expectations go on after a failure; assertions end the test ---- */

__printf(5, 6) void kunit_failure(struct kunit *test, const char *file, int line, const char *what,
				  const char *format, ...);
__attribute__((noreturn)) void kunit_abort(void);

#define KUNIT_CHECK(test, fatal, holds, what, ...)                              \
	do {                                                                    \
		if (holds)                                                      \
			break;                                                  \
		kunit_failure(test, __FILE__, __LINE__, what, " " __VA_ARGS__); \
		if (fatal)                                                      \
			kunit_abort();                                          \
	} while (0)

#define KUNIT_COMPARE(test, fatal, left, op, right, format, ...)                              \
	do {                                                                                  \
		const __typeof__((left) + 0) left_ = (left);                                  \
		const __typeof__((right) + 0) right_ = (right);                               \
		KUNIT_CHECK(test, fatal, left_ op right_, #left " " #op " " #right,           \
			    "%lld against %lld " format, (long long)left_, (long long)right_, \
			    ##__VA_ARGS__);                                                   \
	} while (0)

#define KUNIT_STRINGS(test, fatal, left, right, format, ...)                            \
	do {                                                                            \
		const char *left_ = (left), *right_ = (right);                          \
		KUNIT_CHECK(test, fatal, left_ &&right_ && !strcmp(left_, right_),      \
			    #left " equal to " #right, "\"%s\" against \"%s\" " format, \
			    left_ ?: "", right_ ?: "", ##__VA_ARGS__);                  \
	} while (0)

#define KUNIT_EXPECT_EQ_MSG(t, a, b, ...) KUNIT_COMPARE(t, false, a, ==, b, __VA_ARGS__)
#define KUNIT_EXPECT_TRUE_MSG(t, a, ...)  KUNIT_CHECK(t, false, a, #a, __VA_ARGS__)

#define KUNIT_EXPECT_EQ(t, a, b)	  KUNIT_COMPARE(t, false, a, ==, b, "")
#define KUNIT_EXPECT_NE(t, a, b)	  KUNIT_COMPARE(t, false, a, !=, b, "")
#define KUNIT_EXPECT_LE(t, a, b)	  KUNIT_COMPARE(t, false, a, <=, b, "")
#define KUNIT_EXPECT_GT(t, a, b)	  KUNIT_COMPARE(t, false, a, >, b, "")
#define KUNIT_EXPECT_GE(t, a, b)	  KUNIT_COMPARE(t, false, a, >=, b, "")
#define KUNIT_EXPECT_STREQ(t, a, b)	  KUNIT_STRINGS(t, false, a, b, "")
#define KUNIT_EXPECT_TRUE(t, a)		  KUNIT_CHECK(t, false, a, #a, "")
#define KUNIT_EXPECT_FALSE(t, a)	  KUNIT_EXPECT_TRUE(t, !(a))
#define KUNIT_EXPECT_NULL(t, a)		  KUNIT_EXPECT_TRUE(t, (a) == NULL)
#define KUNIT_EXPECT_NOT_NULL(t, a)	  KUNIT_EXPECT_TRUE(t, (a) != NULL)
#define KUNIT_EXPECT_MEMEQ(t, a, b, size) KUNIT_EXPECT_TRUE(t, !memcmp(a, b, size))

#define KUNIT_ASSERT_EQ_MSG(t, a, b, ...) KUNIT_COMPARE(t, true, a, ==, b, __VA_ARGS__)
#define KUNIT_ASSERT_TRUE_MSG(t, a, ...)  KUNIT_CHECK(t, true, a, #a, __VA_ARGS__)

#define KUNIT_ASSERT_EQ(t, a, b)     KUNIT_COMPARE(t, true, a, ==, b, "")
#define KUNIT_ASSERT_NE(t, a, b)     KUNIT_COMPARE(t, true, a, !=, b, "")
#define KUNIT_ASSERT_LT(t, a, b)     KUNIT_COMPARE(t, true, a, <, b, "")
#define KUNIT_ASSERT_LE(t, a, b)     KUNIT_COMPARE(t, true, a, <=, b, "")
#define KUNIT_ASSERT_GT(t, a, b)     KUNIT_COMPARE(t, true, a, >, b, "")
#define KUNIT_ASSERT_GE(t, a, b)     KUNIT_COMPARE(t, true, a, >=, b, "")
#define KUNIT_ASSERT_TRUE(t, a)	     KUNIT_CHECK(t, true, a, #a, "")
#define KUNIT_ASSERT_FALSE(t, a)     KUNIT_ASSERT_TRUE(t, !(a))
#define KUNIT_ASSERT_NOT_NULL(t, a)  KUNIT_ASSERT_TRUE(t, (a) != NULL)
#define KUNIT_ASSERT_PTR_EQ(t, a, b) KUNIT_ASSERT_TRUE(t, (a) == (b))

#endif
