// SPDX-License-Identifier: GPL-2.0
/*
 * Reads the logs of glibc's mtrace(), and of `alloclab record`.
 *
 *   [@ CALLER] + ADDRESS SIZE     allocate      [@ CALLER] < ADDRESS          realloc, from
 *   [@ CALLER] - ADDRESS          free          [@ CALLER] > ADDRESS SIZE     realloc, to
 *   = Start, = Exec, = End                      [@ CALLER] ! ADDRESS SIZE     a failed realloc
 *
 * A caller is long and may hold any text, so each line is read from its end.
 */
#include "trace/recording.h"

struct record {
	const char *sign;
	u64 address;
	u64 size;
};

static bool is_blank(char byte)
{
	return byte == ' ' || byte == '\t';
}

static bool is_sign(char byte)
{
	return byte == '+' || byte == '-' || byte == '<' || byte == '>' || byte == '!';
}

/*
 * Reads the number that ends at `end`. Returns where the word before it ends, or NULL. The scan
 * cannot run off the line's start, since no digit or blank comes just before a line.
 */
static __always_inline const char *number_before(const char *start, const char *end, u64 *number)
{
	const char *at = end;
	unsigned int shift = 0, digit;
	u64 value = 0;

	for (; shift < 64 && (digit = hex_digits[(u8)at[-1]]); at--, shift += 4)
		value |= (u64)(digit - 1) << shift;
	if (likely((at[-1] | 0x20) == 'x' && at[-2] == '0' && shift))
		at -= 2;
	else if (!shift && !strncasecmp(at - 5, "(nil)", 5))
		at -= 5;
	else if (!shift || value)
		return NULL; /* only zero is written without 0x */
	if (at <= start || !is_blank(at[-1]))
		return NULL;
	do
		at--;
	while (at > start && is_blank(at[-1]));
	*number = value;
	return at > start ? at : NULL;
}

static __always_inline bool parse(const struct line *line, struct record *record)
{
	const char *start = line->text;
	const char *end = number_before(start, start + line->length, &record->address);
	bool sized = end && !is_sign(end[-1]);

	if (sized) {
		record->size = record->address;
		end = number_before(start, end, &record->address);
	}
	if (!end || !is_sign(end[-1]) || sized == (end[-1] == '-' || end[-1] == '<'))
		return false;
	record->sign = end - 1;
	record->address = record->address ?: NO_ADDRESS;
	start = skip_blanks(start);
	return start == record->sign || (*start == '@' && is_blank(record->sign[-1]));
}

static bool is_mark(const struct line *line, const char *name)
{
	const char *at = skip_blanks(line->text);

	return *at == '=' && !strcasecmp(skip_blanks(at + 1), name);
}

static bool claims(const struct line *line)
{
	struct record record;

	return is_mark(line, "Start") || parse(line, &record);
}

static void blame_caller(struct source *source, const char *start, const char *sign)
{
	struct word caller = { sign, 0 };

	if (*start == '@') {
		caller.text = skip_blanks(start + 1);
		caller.length = sign - caller.text;
	}
	while (caller.length && is_blank(caller.text[caller.length - 1]))
		caller.length--;
	recorded_caller(source, caller);
}

static noinline int read_other(struct source *source, const struct line *line, char *why)
{
	struct word start = { skip_blanks(line->text), 0 };

	if (is_mark(line, "Exec"))
		recorded_exec(source);
	if (*start.text == '=' || *start.text == '#')
		return 0;
	start.length = strlen(start.text);
	return explain(why, -EINVAL,
		       "'%.*s' is not an mtrace record such as `+ 0xADDRESS 0xSIZE` or `- 0xADDRESS`",
		       QUOTE(start));
}

static int read_line(struct source *source, const struct line *line, char *why)
{
	struct record record = { 0 };

	if (unlikely(!parse(line, &record)))
		return read_other(source, line, why);
	if (unlikely(source->flags & SOURCE_CALLERS))
		blame_caller(source, skip_blanks(line->text), record.sign);

	if (*record.sign == '+') {
		recorded_alloc(source, record.address, record.size);
	} else if (*record.sign == '-') {
		recorded_free(source, record.address);
	} else if (*record.sign == '<') {
		source->info.skipped += source->is_moving;
		source->moving = record.address;
		source->is_moving = true;
	} else if (*record.sign == '>') {
		recorded_realloc(source, source->is_moving ? source->moving : NO_ADDRESS,
				 record.address, record.size);
		source->is_moving = false;
	} else {
		source->info.skipped++;
	}
	return 0;
}

static int finish(struct source *source, char *why)
{
	if (source->is_moving) {
		source_note(source, "the log ends in the middle of a realloc, which is skipped");
		source->info.skipped++;
	}
	return 0;
}

const struct format mtrace_format = {
	.name = "mtrace", .claims = claims, .read = read_line, .finish = finish, .recorded = true
};
