// SPDX-License-Identifier: GPL-2.0
/*
 * A collector's roots and objects, with their references:
 *
 *   roots: p -> @0
 *         @0    16 bytes  count 1  slots: nil
 *        @16    16 bytes  count 1  unreachable  slots: @16
 */
#include "util/graph.h"
#include "view/text/picture.h"

struct objects {
	struct picture *picture;
	VECTOR(struct alloclab_edge) edges; /* the roots', then each object's together */
	size_t roots;
	struct graph graph; /* numbered as the extents are */
	u32 *targets;	    /* for each edge, the number that it leads to */
};

static int keep_edge(const union alloclab_record *record, void *arg)
{
	struct objects *objects = arg;

	objects->roots += record->edge.from == ALLOCLAB_NONE;
	*vector_push(&objects->edges) = record->edge;
	return 0;
}

/*
 * Garbage looks like any other object until a collection finds it, so the picture traces. The
 * graph's slots all lie in `targets`, which is much quicker than a graph_make() for each object.
 */
static void mark_reachable(struct objects *objects)
{
	const struct picture *picture = objects->picture;
	const struct alloclab_edge *edges = objects->edges.items;
	struct graph *graph = &objects->graph;
	struct graph_object *from = NULL;

	graph->objects.items = xcalloc(picture->extents.count, sizeof(struct graph_object));
	objects->targets = xcalloc(objects->edges.count, sizeof(u32));
	for (size_t i = 0; i < objects->edges.count; i++)
		objects->targets[i] = picture_find(picture, edges[i].to);
	for (size_t i = objects->roots; i < objects->edges.count; i++) {
		if (!from || edges[i].from != edges[i - 1].from) {
			from = graph_object(graph, picture_find(picture, edges[i].from));
			*from = (struct graph_object){ .slots = &objects->targets[i] };
		}
		from->refs++;
	}
	graph_mark(graph, objects->targets, objects->roots);
}

static void draw_roots(const struct objects *objects)
{
	const struct view_names *names = &objects->picture->names;
	struct terminal *terminal = &objects->picture->terminal;

	put(terminal, objects->roots ? "roots:" : "roots: none");
	for (size_t i = 0; i < objects->roots; i++) {
		const struct alloclab_edge *edge = &objects->edges.items[i];
		const char *name = names->root ? names->root(names->arg, edge->slot) : NULL;
		struct short_text item =
			short_printf("%s %.16s -> @%llu", i ? "," : "",
				     name ?: short_printf("r%llu", edge->slot).text, edge->to);

		if (!put_item(terminal, item.text, objects->roots - i))
			break;
	}
	end_line(terminal);
}

static void draw_slots(const struct objects *objects, const struct alloclab_extent *object)
{
	struct terminal *terminal = &objects->picture->terminal;
	const struct alloclab_edge *edge = objects->edges.items, *end = edge + objects->edges.count;

	while (edge < end && edge->from != object->offset)
		edge++;
	put(terminal, "  slots:");
	for (u32 slot = 0; slot < object->refs; slot++) {
		struct short_text item = short_printf(" nil");

		if (edge < end && edge->from == object->offset && edge->slot == slot)
			item = short_printf(" @%llu", edge++->to);
		if (!put_item(terminal, item.text, object->refs - slot))
			break;
	}
}

static void draw_object(const struct objects *objects, size_t index)
{
	const struct alloclab_extent *object = &objects->picture->extents.items[index];
	struct terminal *terminal = &objects->picture->terminal;

	put(terminal, "%8s %5s bytes", short_printf("@%llu", object->offset).text,
	    SIZE(object->size));
	if (object->count)
		put(terminal, "  count %u", object->count);
	if (object->colour)
		put(terminal, "  %s", object->colour == ALLOCLAB_GREY ? "grey " : "black");
	if (!graph_object(&objects->graph, index)->marked)
		put(terminal, "  unreachable");
	if (object->refs)
		draw_slots(objects, object);
	end_line(terminal);
}

int draw_objects(struct picture *picture)
{
	struct objects objects = { picture };
	int error = alloclab_each(picture->lab, ALLOCLAB_WALK_EDGES, keep_edge, &objects);
	u64 live = 0, unreachable = 0;

	picture->edges = objects.edges.count;
	mark_reachable(&objects);
	draw_roots(&objects);
	for (size_t i = 0; i < picture->extents.count; i++) {
		if (picture->extents.items[i].kind != ALLOCLAB_EXTENT_LIVE)
			continue;
		unreachable += !graph_object(&objects.graph, i)->marked;
		if (++live <= PICTURE_ROWS)
			draw_object(&objects, i);
	}
	if (live > PICTURE_ROWS)
		put(&picture->terminal, "(%llu more objects; %llu of all are unreachable)\n",
		    live - PICTURE_ROWS, unreachable);
	free(objects.graph.objects.items);
	free(objects.graph.marked.items);
	free(objects.targets);
	free(objects.edges.items);
	return error;
}
