// SPDX-License-Identifier: GPL-2.0
/* KUnit tests of the queue. Each case gets an empty queue, on a guarded arena of its own. */
#include <kunit/test.h>

#include "queue.h"

static int make_queue(struct kunit *test)
{
	struct queue *queue = kunit_kzalloc(test, sizeof(*queue), GFP_KERNEL);
	char why[ALLOCLAB_MESSAGE_MAX];

	KUNIT_ASSERT_NOT_NULL(test, queue);
	queue->arena = alloclab_create("slab:guard=on", 1 << 20, ALLOCLAB_LEDGER, why);
	KUNIT_ASSERT_FALSE_MSG(test, IS_ERR(queue->arena), "%s", why);
	test->priv = queue;
	return 0;
}

/* Runs after each case, once it has emptied its queue. */
static void check_arena(struct kunit *test)
{
	struct queue *queue = test->priv;
	// SOLUTION BEGIN
	struct alloclab_stats *stats = kunit_kzalloc(test, sizeof(*stats), GFP_KERNEL);
	char why[ALLOCLAB_MESSAGE_MAX];

	KUNIT_ASSERT_NOT_NULL(test, stats);
	KUNIT_EXPECT_EQ_MSG(test, alloclab_check(queue->arena, why), 0, "%s", why);
	alloclab_stats(queue->arena, stats);
	KUNIT_EXPECT_EQ(test, stats->rejected, 0);
	KUNIT_EXPECT_EQ(test, stats->live_blocks, 0);
	// SKELETON:
	// SKELETON: /* TODO, step 1: expect no fault and no leak. */
	// SOLUTION END
	alloclab_put(queue->arena);
}

static void expect_pop(struct kunit *test, const char *expected)
{
	char text[128];

	KUNIT_ASSERT_EQ(test, queue_pop(test->priv, text, sizeof(text)), 0);
	KUNIT_EXPECT_STREQ(test, text, expected);
}

static void messages_leave_in_order(struct kunit *test)
{
	KUNIT_ASSERT_EQ(test, queue_push(test->priv, "one"), 0);
	KUNIT_ASSERT_EQ(test, queue_push(test->priv, "two"), 0);
	expect_pop(test, "one");
	expect_pop(test, "two");
}

// SOLUTION BEGIN
static void emptied_queue_takes_more(struct kunit *test)
{
	queue_push(test->priv, "one");
	expect_pop(test, "one");
	queue_push(test->priv, "two");
	expect_pop(test, "two");
}

static void append_moves_the_text(struct kunit *test)
{
	queue_push(test->priv, "a");
	KUNIT_EXPECT_EQ(test, queue_append(test->priv, " text too long to stay in its old block"),
			0);
	expect_pop(test, "a text too long to stay in its old block");
}

static void join_ends_each_line(struct kunit *test)
{
	char *joined;

	queue_push(test->priv, "one");
	joined = queue_join(test->priv);
	KUNIT_EXPECT_STREQ(test, joined, "one\n");
	kfree(joined);
	expect_pop(test, "one");
}

static void clear_frees_the_texts(struct kunit *test)
{
	queue_push(test->priv, "one");
	queue_clear(test->priv);
}
// SKELETON: /* TODO, steps 2 and 3: a case for each fault. */
// SOLUTION END

static struct kunit_case cases[] = {
	KUNIT_CASE(messages_leave_in_order),
	// SOLUTION BEGIN
	KUNIT_CASE(emptied_queue_takes_more),
	KUNIT_CASE(append_moves_the_text),
	KUNIT_CASE(join_ends_each_line),
	KUNIT_CASE(clear_frees_the_texts),
	// SOLUTION END
	{},
};

static struct kunit_suite suite = {
	.name = "queue",
	.init = make_queue,
	.exit = check_arena,
	.test_cases = cases,
};
kunit_test_suite(suite);

MODULE_DESCRIPTION("Tests of the bug-hunt lab's queue");
MODULE_LICENSE("GPL");
