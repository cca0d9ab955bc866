// SPDX-License-Identifier: GPL-2.0
/*
 * Puts the student's queue through a series of moves as it loads, beside a plain model, and logs
 * "probe: SYMPTOM: ..." or "probe: clean". The moves are letters: push, pop (o), append, join,
 * clear.
 */
#include <linux/module.h>

#include "queue.h"

static char *moves = "";
module_param(moves, charp, 0);

static char model[1024]; /* what queue_join() should give */
static char why[ALLOCLAB_MESSAGE_MAX];
static struct alloclab_stats stats;

static bool pop_agrees(struct queue *queue)
{
	char *end = strchr(model, '\n'), text[256] = "";
	bool same = queue_pop(queue, text, sizeof(text)) == (end ? 0 : -ENOENT);

	if (end) {
		*end++ = '\0';
		same &= !strcmp(text, model);
		memmove(model, end, strlen(end) + 1);
	}
	return same;
}

static bool move_agrees(struct queue *queue, char move)
{
	static const char more[] = ", and so on, until it has outgrown its block\n";
	char text[sizeof(more)], *joined;
	bool same;

	switch (move) {
	case 'p':
		snprintf(text, sizeof(text), "note %zu", strlen(model));
		snprintf(model + strlen(model), sizeof(model) - strlen(model), "%s\n", text);
		return !queue_push(queue, text);
	case 'a':
		if (*model)
			strscpy(model + strlen(model) - 1, more, sizeof(model) - strlen(model));
		strscpy(text, more, sizeof(more) - 1);
		return queue_append(queue, text) == (*model ? 0 : -ENOENT);
	case 'j':
		joined = queue_join(queue);
		same = joined && !strcmp(joined, model);
		kfree(joined);
		return same;
	case 'c':
		queue_clear(queue);
		*model = '\0';
		return true;
	}
	return pop_agrees(queue);
}

static int __init probe_init(void)
{
	struct queue queue = { alloclab_create("slab:guard=on", 1 << 20, ALLOCLAB_LEDGER, why) };
	bool agrees = true;
	int broken;

	if (IS_ERR(queue.arena))
		return PTR_ERR(queue.arena);
	for (const char *move = moves; *move && agrees; move++)
		agrees = move_agrees(&queue, *move);
	broken = alloclab_check(queue.arena, why);
	alloclab_stats(queue.arena, &stats);
	if (!agrees)
		pr_info("probe: wrong-answer: the queue does not do what queue.h says\n");
	else if (broken || stats.rejected)
		pr_info("probe: guard: the arena found a misuse of a block\n");
	else if (stats.live_blocks || !stats.allocs)
		pr_info("probe: leak: %llu of %llu texts are still in the arena\n",
			stats.live_blocks, stats.allocs);
	else
		pr_info("probe: clean\n");
	alloclab_put(queue.arena);
	return 0;
}

static void __exit probe_exit(void)
{
}

module_init(probe_init);
module_exit(probe_exit);
