// SPDX-License-Identifier: GPL-2.0
/* Reads and runs the built-in patterns. */
#include "run/cache/pattern.h"
#include "base/settings.h"

#define MOST_ACCESSES (1ULL << 32)

/* Both patterns visit a rectangle of a matrix, so they have these settings in common. */
enum { LAYOUT, ROWS, COLUMNS, ELEMENT, PASSES, WALK, PAD, USED };

#define HOW_MANY(preset_) .least = 1, .most = 1 << 24, .preset = (preset_)

static const struct setting element = { "element", .least = 1, .most = ACCESS_MAX_SIZE,
					.preset = 8 };
static const struct setting passes = { "passes", HOW_MANY(1) };

static const struct setting_list matrix_pattern = {
	"matrix",
	{
		[LAYOUT] =
			&(const struct setting){ "layout", .choices = CHOICES("rows", "columns") },
		[ROWS] = &(const struct setting){ "rows", HOW_MANY(256) },
		[COLUMNS] = &(const struct setting){ "columns", HOW_MANY(256) },
		[ELEMENT] = &element,
		[PASSES] = &passes,
		[WALK] = &(const struct setting){ "walk", .choices = CHOICES("rows", "columns") },
		[PAD] = &(const struct setting){ "pad", .most = 1 << 24 },
	},
};

/* An array of records is a matrix stored by rows; a record of arrays is one stored by columns. */
static const struct setting_list records_pattern = {
	"records",
	{
		[LAYOUT] = &(const struct setting){ "layout", .choices = CHOICES("aos", "soa") },
		[ROWS] = &(const struct setting){ "count", HOW_MANY(16384) },
		[COLUMNS] = &(const struct setting){ "fields", HOW_MANY(8) },
		[ELEMENT] = &element,
		[PASSES] = &passes,
		[USED] = &(const struct setting){ "used", HOW_MANY(1) },
	},
};

static const struct setting_list *find_pattern(const char *input)
{
	size_t length = strcspn(input, ":");

	if (word_is(input, length, matrix_pattern.owner))
		return &matrix_pattern;
	return word_is(input, length, records_pattern.owner) ? &records_pattern : NULL;
}

bool is_pattern(const char *input)
{
	return find_pattern(input);
}

int pattern_parse(struct pattern *pattern, const char *input, char *why)
{
	const struct setting_list *list = find_pattern(input);
	u64 value[SETTING_LIST_MAX];
	int error;

	for (int i = 0; i < SETTING_LIST_MAX; i++)
		value[i] = list->settings[i] ? list->settings[i]->preset : 0;
	error = settings_parse(list, input + strlen(list->owner), value, why);
	if (error)
		return error;
	*pattern = (struct pattern){
		.matrix = { .rows = value[ROWS],
			    .columns = value[COLUMNS],
			    .element = value[ELEMENT],
			    .pad = value[PAD],
			    .column_major = value[LAYOUT] },
		.columns = value[USED] ?: value[COLUMNS],
		.by_columns = value[WALK],
		.passes = value[PASSES],
	};
	if (value[USED] > value[COLUMNS])
		return explain(why, -EINVAL, "used=%llu is more than a record's %llu fields",
			       value[USED], value[COLUMNS]);
	if (value[ROWS] * pattern->columns > MOST_ACCESSES / value[PASSES])
		return explain(why, -E2BIG, "a pattern may make at most %llu accesses",
			       MOST_ACCESSES);
	return 0;
}

void pattern_run(const struct pattern *pattern, struct hierarchy *hierarchy)
{
	const struct matrix *matrix = &pattern->matrix;
	u64 outer = pattern->by_columns ? pattern->columns : matrix->rows;
	u64 inner = pattern->by_columns ? matrix->rows : pattern->columns;
	u32 size = hierarchy->rules == RULES_CACHELAB ? 1 : matrix->element;

	for (u64 n = 0; n < pattern->passes * outer && !hierarchy->too_long; n++) {
		for (u64 i = n % outer, j = 0; j < inner; j++) {
			u64 address = pattern->by_columns ? matrix_address(matrix, j, i) :
							    matrix_address(matrix, i, j);

			hierarchy_access(hierarchy, address, size);
		}
	}
}
