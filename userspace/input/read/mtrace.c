// SPDX-License-Identifier: GPL-2.0
/*
 * Reads the logs of glibc's mtrace(), and of `alloclab record`.
 *
 *   [@ CALLER] + ADDRESS SIZE     allocate      [@ CALLER] < ADDRESS          realloc, from
 *   [@ CALLER] - ADDRESS          free          [@ CALLER] > ADDRESS SIZE     realloc, to
 *   = WORD ...                    a mark        [@ CALLER] ! ADDRESS SIZE     a failed realloc
 *
 * A caller is long and may hold any text, so each line is read from its end.
 */
#include "input/digits.h"
#include "input/read/mtrace.h"
#include "input/read/reader.h"
#include "util/strings.h"

struct mtrace {
	u64 moving; /* the address on a `<` line that awaits its `>` */
	u64 align;  /* for the next block */
	bool is_moving;
	bool awaits_end;
};

static bool is_blank(char byte)
{
	return byte == ' ' || byte == '\t';
}

/* Reads the number that ends at `end`. Returns where the word before it ends, or NULL. */
static __always_inline const char *number_before(const char *start, const char *end, u64 *number)
{
	const char *at = end - hex_before(end, number);

	if (likely(at < end && at[-2] == '0' && (at[-1] | 0x20) == 'x'))
		at -= 2;
	else if (at == end && !strncasecmp(at - 5, "(nil)", 5))
		at -= 5;
	else if (at == end || *number)
		return NULL; /* only zero is written without 0x */
	if (at <= start || !is_blank(*--at))
		return NULL;
	while (unlikely(is_blank(at[-1])) && at > start)
		at--;
	return at > start ? at : NULL;
}

static __always_inline bool parse(const struct line *line, struct mtrace_entry *entry)
{
	const char *start = line->text;
	const char *end = number_before(start, start + line->length, &entry->address);

	if (end && end[-1] != '-' && end[-1] != '<') {
		entry->size = entry->address;
		end = number_before(start, end, &entry->address);
		if (end && end[-1] != '+' && end[-1] != '>' && end[-1] != '!')
			return false;
	}
	if (!end)
		return false;
	entry->sign = end - 1;
	entry->address = entry->address ?: NO_ADDRESS;
	while (unlikely(is_blank(*start)))
		start++;
	return start == entry->sign || (*start == '@' && is_blank(entry->sign[-1]));
}

bool mtrace_parse(const struct line *line, struct mtrace_entry *entry)
{
	return parse(line, entry);
}

/* What follows the name, if the line is that mark. */
static __always_inline const char *mark(const struct line *line, const char *name)
{
	const char *at = skip_blanks(line->text);
	size_t length = strlen(name);

	if (*at != '=')
		return NULL;
	at = skip_blanks(at + 1);
	if (strncasecmp(at, name, length) != 0 || (at[length] && !is_blank(at[length])))
		return NULL;
	return skip_blanks(at + length);
}

static bool claims(const struct line *line)
{
	struct mtrace_entry entry;

	return mark(line, MARK_START) || parse(line, &entry);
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
	source_blame(source, caller);
}

static void note_lack(struct source *source, const char *lack)
{
	char *note __free(free) = xasprintf("this recording is not whole: %s", lack);

	make_printable(note);
	source_note(source, note);
}

static void check_ended(struct source *source)
{
	struct mtrace *state = source->state;

	if (state->awaits_end)
		note_lack(source, "it was cut short here, before its `= " MARK_END "` line");
	state->awaits_end = false;
}

static int read_align(struct mtrace *state, const struct line *line, const char *value, char *why)
{
	u64 align;

	if (!number_before(line->text, line->text + line->length, &align) ||
	    !is_power_of_2(align) || strpbrk(value, " \t"))
		return explain(why, -EINVAL, "an alignment is a power of two, such as 0x40");
	state->align = align;
	return 0;
}

static int read_mark(struct source *source, const struct line *line, char *why)
{
	struct mtrace *state = source->state;
	const char *rest;

	/* The commonest. A replay runs in one thread, in the order of the lines. */
	if (mark(line, MARK_THREAD))
		return 0;
	if ((rest = mark(line, MARK_ALIGN)))
		return read_align(state, line, rest, why);
	if (mark(line, MARK_EXEC))
		recording_clear(&source->recording, &source->queue, source->line);
	else if (mark(line, MARK_START))
		check_ended(source);
	else if (mark(line, MARK_FORMAT))
		state->awaits_end = true;
	else if (mark(line, MARK_END))
		state->awaits_end = false;
	else if ((rest = mark(line, MARK_LACKS)))
		note_lack(source, rest);
	else if (mark(line, MARK_STOPPED))
		note_lack(source, "it ends early, as its process could write no more");
	return 0;
}

static noinline int read_other(struct source *source, const struct line *line, char *why)
{
	struct word start = { skip_blanks(line->text), 0 };

	if (*start.text == '=')
		return read_mark(source, line, why);
	if (*start.text == '#')
		return 0;
	start.length = strlen(start.text);
	return explain(
		why, -EINVAL,
		"'%.*s' is not an mtrace record such as `+ 0xADDRESS 0xSIZE` or `- 0xADDRESS`",
		QUOTE(start));
}

static __always_inline void hand_out(struct source *source, u64 from,
				     const struct mtrace_entry *entry)
{
	struct mtrace *state = source->state;

	recording_add(&source->recording, (struct record){ .from = from,
							   .to = entry->address,
							   .size = entry->size,
							   .line = source->line,
							   .site = source->site,
							   .align = state->align });
	state->align = 0;
}

static int read_line(struct source *source, const struct line *line, char *why)
{
	struct mtrace *state = source->state;
	struct mtrace_entry entry = { 0 };

	if (unlikely(!parse(line, &entry)))
		return read_other(source, line, why);
	if (unlikely(source->flags & SOURCE_CALLERS))
		blame_caller(source, skip_blanks(line->text), entry.sign);

	if (*entry.sign == '+') {
		hand_out(source, NO_ADDRESS, &entry);
	} else if (*entry.sign == '-') {
		source_record(source, entry.address, NO_ADDRESS, 0);
	} else if (*entry.sign == '<') {
		source->recording.skipped += state->is_moving;
		state->moving = entry.address;
		state->is_moving = true;
	} else if (*entry.sign == '>' && entry.address != NO_ADDRESS) {
		hand_out(source, state->is_moving ? state->moving : NO_ADDRESS, &entry);
		state->is_moving = false;
	} else {
		source->recording.skipped++;
	}
	return 0;
}

static int finish(struct source *source, char *why)
{
	struct mtrace *state = source->state;

	if (state->is_moving) {
		source_note(source, "the log ends in the middle of a realloc, which is skipped");
		source->recording.skipped++;
	}
	check_ended(source);
	return 0;
}

const struct format mtrace_format = {
	.name = "mtrace",
	.claims = claims,
	.read = read_line,
	.finish = finish,
	.state_bytes = sizeof(struct mtrace),
	.recorded = true,
};
