// SPDX-License-Identifier: GPL-2.0
/* The eBPF counters as JSON. */
#include "measure/counters/counters.h"
#include "util/strings.h"

static json_t *with_counts(json_t *object, const struct counts *counts, u32 kinds)
{
	for (u32 i = 0; i < kinds; i++)
		json_object_set_new(object, counter_names[i], json_integer(counts->of[i]));
	return object;
}

static json_t *rows_json(const rows_t *rows, const char *key, u32 kinds)
{
	json_t *array = json_array();

	for (size_t i = 0; i < rows->count; i++) {
		const struct row *row = &rows->items[i];
		json_t *object = json_pack("{sI}", key, (json_int_t)row->key);

		if (*row->label.name)
			json_object_set_new(object, "name", json_from_bytes(row->label.name));
		if (*row->label.spec)
			json_object_set_new(object, "allocator", json_from_bytes(row->label.spec));
		json_array_append_new(array, with_counts(object, &row->counts, kinds));
	}
	return array;
}

static json_t *histogram_json(const u64 *buckets)
{
	json_t *array = json_array();

	for (u32 i = 0; i < BUCKETS; i++)
		if (buckets[i])
			json_array_append_new(array,
					      json_pack("{sIsIsI}", "low", bucket_low(i), "high",
							bucket_high(i), "count", buckets[i]));
	return array;
}

json_t *reading_json(const struct reading *reading)
{
	const struct totals *totals = &reading->totals;
	json_t *object = with_counts(json_object(), &totals->counts, COUNTERS);

	json_object_set_new(object, "dropped", json_integer(totals->dropped));
	json_object_set_new(object, "arenas", rows_json(&reading->arenas, "id", COUNTERS));
	json_object_set_new(object, "processes", rows_json(&reading->processes, "pid", COUNTERS));
	json_object_set_new(object, "sizes", rows_json(&reading->sizes, "size", COUNT_FREES + 1));
	json_object_set_new(object, "size_histogram", histogram_json(totals->sizes));
	json_object_set_new(object, "pause_histogram", histogram_json(totals->pause_ns));
	return object;
}
