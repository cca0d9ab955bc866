// SPDX-License-Identifier: GPL-2.0
/* Counts, sizes and times as people read them. */
#include "util/numeral.h"

#include "base/text.h"

struct numeral numeral_count(u64 count)
{
	struct numeral numeral;
	struct text text = text_in(numeral.text, sizeof(numeral.text));
	u64 group = 1;

	while (count / group >= 1000)
		group *= 1000;
	text_add(&text, "%llu", count / group);
	while (group /= 1000)
		text_add(&text, ",%03llu", count / group % 1000);
	return numeral;
}

static struct numeral scaled(u64 amount, double step, const char *const *units)
{
	const char *const *unit = units;
	double value = amount;
	struct numeral numeral;

	for (; value >= step && unit[1]; unit++)
		value /= step;
	snprintf(numeral.text, sizeof(numeral.text), "%.*f %s", unit > units, value, *unit);
	return numeral;
}

struct numeral numeral_bytes(u64 bytes)
{
	return scaled(bytes, 1024, (const char *const[]){ "B", "KiB", "MiB", "GiB", NULL });
}

struct numeral numeral_size(u64 bytes)
{
	struct numeral numeral;
	struct text text = text_in(numeral.text, sizeof(numeral.text));

	text_add_size(&text, bytes);
	return numeral;
}

struct numeral numeral_time(u64 ns)
{
	return scaled(ns, 1000, (const char *const[]){ "ns", "us", "ms", "s", NULL });
}
