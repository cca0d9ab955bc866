// SPDX-License-Identifier: GPL-2.0
/* The free lists in their own order, a line for each: "free list: 96 at 32 -> 512 at 256". */
#include "view/text/picture.h"

#define SHOWN_MAX 64U /* no line is wide enough for more */

struct list {
	struct terminal *terminal;
	struct alloclab_extent blocks[SHOWN_MAX];
	u64 count;
	u64 lists; /* so far, drawn or not */
};

static struct short_text title_of(const struct alloclab_extent *block)
{
	if (block->group_kind == ALLOCLAB_GROUP_BIN)
		return short_printf("bin %s:", SIZE(block->group));
	return short_printf(block->group_kind == ALLOCLAB_GROUP_CACHE ? "cached:" : "free list:");
}

static void draw_list(struct list *list)
{
	struct terminal *terminal = list->terminal;

	if (list->count && ++list->lists <= PICTURE_ROWS) {
		put(terminal, "%-10s", title_of(list->blocks).text);
		for (u64 i = 0; i < min(list->count, SHOWN_MAX); i++) {
			struct short_text item =
				short_printf("%s %s at %llu", i ? " ->" : "",
					     SIZE(list->blocks[i].size), list->blocks[i].offset);

			if (!put_item(terminal, item.text, list->count - i))
				break;
		}
		end_line(terminal);
	}
	list->count = 0;
}

static int visit(const union alloclab_record *record, void *arg)
{
	const struct alloclab_extent *block = &record->extent;
	struct list *list = arg;

	/* These have better pictures of their own. */
	if (block->group_kind == ALLOCLAB_GROUP_ORDER ||
	    block->group_kind == ALLOCLAB_GROUP_CLASS || block->group_kind == ALLOCLAB_GROUP_CHUNK)
		return 0;
	if (block->group_kind != list->blocks[0].group_kind ||
	    (block->group_kind == ALLOCLAB_GROUP_BIN && block->group != list->blocks[0].group))
		draw_list(list);
	if (list->count < SHOWN_MAX)
		list->blocks[list->count] = *block;
	list->count++;
	return 0;
}

int draw_lists(struct picture *picture)
{
	struct list list = { &picture->terminal };
	int error = alloclab_each(picture->lab, ALLOCLAB_WALK_FREELIST, visit, &list);

	draw_list(&list);
	if (list.lists > PICTURE_ROWS)
		put(list.terminal, "(%llu more lists)\n", list.lists - PICTURE_ROWS);
	return error;
}
