/* SPDX-License-Identifier: GPL-2.0 */
/* Reading a row of figures, which is a JSON object such as trial_row() makes. */
#ifndef ALLOCLAB_COMPARE_ROW_H
#define ALLOCLAB_COMPARE_ROW_H

#include <jansson.h>

#include "base/text.h"

struct row_label {
	char text[ALLOCLAB_SPEC_MAX + 8];
};

static inline bool row_has(const json_t *row, const char *key)
{
	return json_is_number(json_object_get(row, key));
}

/* 0 if the row has no such figure. */
static inline double row_number(const json_t *row, const char *key)
{
	return json_number_value(json_object_get(row, key));
}

static inline const char *row_text(const json_t *row, const char *key)
{
	return json_string_value(json_object_get(row, key));
}

static inline bool rows_agree(const json_t *row, const json_t *other, const char *key)
{
	return json_equal(json_object_get(row, key), json_object_get(other, key));
}

static inline bool row_failed(const json_t *row)
{
	return row_number(row, "failures") > 0;
}

static inline bool row_frees_explicitly(const json_t *row)
{
	return json_is_true(json_object_get(row, "explicit_free"));
}

static inline bool row_is_of_objects(const json_t *row)
{
	return row_has(row, "freed_objects");
}

static inline struct row_label row_label(const json_t *row)
{
	struct row_label label;

	snprintf(label.text, sizeof(label.text), "%s%s", row_text(row, "allocator"),
		 row_frees_explicitly(row) ? " + free" : "");
	return label;
}

#endif
