// SPDX-License-Identifier: GPL-2.0
/* Sums the ledger's live blocks by site. */
#include "run/figures.h"
#include "util/numeral.h"
#include "util/strings.h"

#define MOST_PRINTED 20

struct leak {
	u64 site;
	u64 blocks;
	u64 bytes;
	u64 offset; /* of one of them */
};

static int add_block(const union alloclab_record *record, void *sites)
{
	struct leak *leak = xmap_insert(sites, record->extent.origin.site);

	leak->site = record->extent.origin.site;
	leak->blocks++;
	leak->bytes += record->extent.requested;
	leak->offset = record->extent.offset;
	return 0;
}

static int largest_first(const void *left, const void *right)
{
	const struct leak *a = left, *b = right;

	if (a->bytes != b->bytes)
		return a->bytes > b->bytes ? -1 : 1;
	return a->site < b->site ? -1 : 1;
}

static json_t *leak_json(const struct leak *leak, const struct source *source,
			 struct replay *replay)
{
	u32 name = source_info(source)->script ? replay_name_at(replay, leak->offset) : NO_NAME;
	char buffer[ALLOCLAB_MESSAGE_MAX];
	struct text text = text_in(buffer, sizeof(buffer));
	json_t *object;

	source_site(source, leak->site, &text);
	object = must(json_pack("{so sI sI}", "site", json_from_bytes(buffer), "blocks",
				(json_int_t)leak->blocks, "bytes", (json_int_t)leak->bytes));
	if (name != NO_NAME) {
		text = text_in(buffer, sizeof(buffer));
		source_name(source, name, &text);
		json_object_set_new(object, "name", json_from_bytes(buffer));
	}
	return object;
}

json_t *leaks_json(struct alloclab *lab, const struct source *source, struct replay *replay)
{
	struct map sites = MAP_OF(struct leak);
	json_t *array = must(json_array());
	struct leak *leaks __free(free) = NULL;
	u64 cursor = 0, site;

	alloclab_each(lab, ALLOCLAB_WALK_BLOCKS, add_block, &sites);
	leaks = xcalloc(sites.count, sizeof(*leaks));
	for (u64 i = 0; i < sites.count; i++)
		leaks[i] = *(struct leak *)map_next(&sites, &cursor, &site);
	qsort(leaks, sites.count, sizeof(*leaks), largest_first);
	for (u64 i = 0; i < sites.count; i++)
		json_array_append_new(array, leak_json(&leaks[i], source, replay));
	map_destroy(&sites);
	return array;
}

void leaks_print(const json_t *leaks, FILE *out)
{
	size_t count = json_array_size(leaks);

	if (count)
		fputs("leaks: blocks that were never freed\n", out);
	for (size_t i = 0; i < count && i < MOST_PRINTED; i++) {
		const json_t *leak = json_array_get(leaks, i);
		const char *name = json_string_value(json_object_get(leak, "name"));
		u64 blocks = json_integer_value(json_object_get(leak, "blocks"));
		u64 bytes = json_integer_value(json_object_get(leak, "bytes"));

		fprintf(out, "  %s byte%s in ", COUNT(bytes), PLURAL(bytes));
		if (name)
			fprintf(out, "block %s", name);
		else
			fprintf(out, "%s block%s", COUNT(blocks), PLURAL(blocks));
		fprintf(out, ", allocated at %s\n",
			json_string_value(json_object_get(leak, "site")));
	}
	if (count > MOST_PRINTED)
		fprintf(out, "  and %s more sites; --json lists them all\n",
			COUNT(count - MOST_PRINTED));
}
