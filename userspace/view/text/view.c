// SPDX-License-Identifier: GPL-2.0
/* Putting a picture together. The structure follows from how blocks are filed, not from a name. */
#include "view/text/view.h"

#include "run/replay.h"
#include "view/text/explain.h"
#include "view/text/picture.h"

struct view {
	struct alloclab *lab;
	FILE *out;
	struct view_names names;
	struct events events;
	struct space space;
	u64 focus;
	size_t cost;
	char line[ALLOCLAB_MESSAGE_MAX];

	/* Only for view_open_replay(). */
	struct source *source;
	struct replay *replay;
	char name[STEP_TEXT_MAX];
};

struct view *view_open(struct alloclab *lab, FILE *out, const struct view_names *names)
{
	struct view *view = xcalloc(1, sizeof(*view));

	view->lab = lab;
	view->out = out;
	view->names = *names;
	view_skip(view);
	return view;
}

static const char *spell_name(struct view *view, u32 name)
{
	struct text text = text_in(view->name, sizeof(view->name));

	if (name == NO_NAME)
		return NULL;
	source_name(view->source, name, &text);
	return view->name;
}

static const char *block_name(void *arg, const struct alloclab_extent *live)
{
	struct view *view = arg;

	return spell_name(view, replay_name_at(view->replay, live->offset));
}

static const char *root_name(void *arg, __u64 root)
{
	struct view *view = arg;

	return spell_name(view, replay_name_of_root(view->replay, root));
}

struct view *view_open_replay(struct alloclab *lab, FILE *out, struct source *source,
			      struct replay *replay)
{
	struct view *view = view_open(lab, out, &(struct view_names){ block_name, root_name });

	view->names.arg = view;
	view->source = source;
	view->replay = replay;
	return view;
}

void view_close(struct view *view)
{
	if (view)
		free(view->events.latest.items);
	free(view);
}

void view_skip(struct view *view)
{
	events_read(&view->events, view->lab);
	view->focus = ALLOCLAB_NONE;
}

const char *view_explain(struct view *view, const struct alloclab_request *request,
			 const struct alloclab_result *result)
{
	struct text text = text_in(view->line, sizeof(view->line));

	events_read(&view->events, view->lab);
	explain_request(view->lab, request, result, &view->events, &view->space, &text);
	view->focus = request->op == ALLOCLAB_FREE ? request->block : result->offset;
	return view->line;
}

static int draw_structure(struct picture *picture)
{
	int error = 0;

	if (alloclab_info(picture->lab)->collected)
		return draw_objects(picture);
	if (picture_has(picture, ALLOCLAB_GROUP_CLASS))
		draw_slabs(picture);
	else if (picture_has(picture, ALLOCLAB_GROUP_ORDER))
		draw_tree(picture);
	else if (picture_has(picture, ALLOCLAB_GROUP_CHUNK))
		error = draw_bitmap(picture);
	return error ?: draw_lists(picture);
}

/* Doubles as the legend: each glyph stands beside its meaning and its bytes. */
static void draw_totals(struct picture *picture)
{
	u64 total[FILL_END] = { 0 }, bytes[FILL_END];

	for (size_t i = 0; i < picture->extents.count; i++) {
		extent_fills(&picture->extents.items[i], bytes);
		for (enum fill fill = 0; fill < FILL_END; fill++)
			total[fill] += bytes[fill];
	}
	put_legend(&picture->terminal, total);
}

int draw_parts(struct picture *picture, unsigned int parts)
{
	int error = picture_load(picture);

	if (!error && parts & VIEW_MAP)
		draw_map(picture);
	if (!error && parts & VIEW_STRUCTURE)
		error = draw_structure(picture);
	if (!error && parts & VIEW_TOTALS)
		draw_totals(picture);
	return error;
}

int view_draw(struct view *view, unsigned int parts)
{
	struct picture picture = picture_of(view->lab, view->out, view->focus);
	int error;

	picture.names = view->names;
	error = draw_parts(&picture, parts);
	view->cost = picture.extents.count + picture.edges;
	picture_destroy(&picture);
	return error;
}

size_t view_cost(const struct view *view)
{
	return view->cost;
}

void view_draw_extents(FILE *out, const struct view_names *names, __u64 size,
		       const struct alloclab_extent *extents, size_t count, __u64 focus)
{
	struct picture picture = { terminal_of(out), *names, .size = size, .focus = focus };

	for (size_t i = 0; i < count; i++)
		picture_add(&picture, &extents[i]);
	picture_finish(&picture);
	draw_map(&picture);
	draw_totals(&picture);
	picture_destroy(&picture);
}
