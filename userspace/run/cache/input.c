// SPDX-License-Identifier: GPL-2.0
/*
 * Reads accesses from a file. Its first access settles which of two formats it has:
 *
 *    L 0040a000,8      Lackey: L, S or M (I, a fetch, is no data access), bare hex, a length
 *   0x40a000           a list: one address a line, decimal or 0x hex
 *
 * A line that is just as a program writes it takes a quick path. Any other is tidied first.
 */
#include "run/cache/input.h"
#include "run/cache/valgrind.h"
#include "input/digits.h"
#include "input/words.h"

enum format { FORMAT_UNKNOWN, FORMAT_LACKEY, FORMAT_LIST };

struct reader {
	struct lines *lines;
	struct hierarchy *hierarchy;
	enum format format;
	struct valgrind_log valgrind;
	u64 foreign;	   /* lines that were no part of the format */
	u64 first_foreign; /* the number of the first */
};

/* Only a guess could tell 00400010 in hex from the same in decimal, octal or binary. */
static bool is_zero_padded(const char *text, const char *end)
{
	return text[0] == '0' && end - text > 1;
}

static __always_inline bool take_address(struct hierarchy *hierarchy, const char *text,
					 const char *end)
{
	u64 address;

	if (has_hex_prefix(text) ?
		    !read_number(text + 2, end, 16, &address) :
		    is_zero_padded(text, end) || !read_number(text, end, 10, &address))
		return false;
	hierarchy_access(hierarchy, address, 1);
	return true;
}

static __always_inline bool take_access(struct hierarchy *hierarchy, char letter, u64 address,
					u64 size)
{
	if (hierarchy->rules == RULES_CACHELAB) {
		size = 1;
		if (letter == 'M')
			hierarchy_access(hierarchy, address, size);
	}
	if (size - 1 >= ACCESS_MAX_SIZE || address + size - 1 < address)
		return false;
	hierarchy_access(hierarchy, address, size);
	return true;
}

static bool is_data_letter(char letter)
{
	return (letter == 'L') | (letter == 'S') | (letter == 'M');
}

static __always_inline bool take_neat_lackey(struct reader *reader, const char *text,
					     const char *end)
{
	const char *comma = end - 2 - (end[-2] != ',');
	u64 address, size;

	if (text[0] == 'I' && text[1] == ' ') {
		reader->valgrind.fetches++;
		return true;
	}
	return text[0] == ' ' && is_data_letter(text[1]) && text[2] == ' ' && *comma == ',' &&
	       read_number(text + 3, comma, 16, &address) &&
	       read_number(comma + 1, end, 10, &size) &&
	       take_access(reader->hierarchy, text[1], address, size);
}

/* ---- All other lines ---- */

static const char *trim(const char *text, const char *end)
{
	while (end > text && isblank((u8)end[-1]))
		end--;
	return end;
}

static bool starts_like_lackey(const char *text)
{
	char letter = toupper((u8)text[0]);

	return (letter == 'I' || is_data_letter(letter)) && isblank((u8)text[1]) &&
	       isxdigit((u8)*skip_blanks(text + 1));
}

static bool take_lackey(struct reader *reader, const char *text, const char *end)
{
	const char *comma = memchr(text, ',', end - text);
	char letter = toupper((u8)*text);
	const char *digits = skip_blanks(text + 1);
	u64 address, size;

	if (!starts_like_lackey(text) || !comma ||
	    !read_number(digits + (has_hex_prefix(digits) ? 2 : 0), trim(digits, comma), 16,
			 &address) ||
	    !read_number(skip_blanks(comma + 1), end, 10, &size))
		return false;
	reader->valgrind.fetches += letter == 'I';
	return letter == 'I' || take_access(reader->hierarchy, letter, address, size);
}

/*
 * Words before the first access are a title. Words among Valgrind's lines are the traced program's
 * own output, which lands in the same stream. Anything that resembles an access is an error, since
 * passing over it would change the counts.
 */
static bool is_foreign(const struct reader *reader, const char *text, const char *end)
{
	const char *comma = memchr(text, ',', end - text);
	u64 number;

	if (starts_like_lackey(text) && (comma || !reader->valgrind.seen))
		return false;
	if (reader->valgrind.seen)
		return true;
	return reader->format == FORMAT_UNKNOWN && isalpha((u8)*text) &&
	       !read_number(text, end, 16, &number);
}

static int refuse(const struct reader *reader, const char *text, const char *end, char *why)
{
	const char *form = "one 64-bit address in decimal or 0x hex, such as 4096 or 0x1000";
	u64 number;

	if (reader->format != FORMAT_LACKEY && read_number(text, end, 16, &number))
		form = "in a clear base; write 0x before hex, and decimal with no leading zeros";
	if (reader->format == FORMAT_LACKEY || (!reader->format && starts_like_lackey(text)))
		form = "a Lackey access such as ' L 0040a000,8', with a length from 1 to 4096";
	return lines_fail(reader->lines, why, "'%.40s' is not %s", text, form);
}

static noinline int take_other(struct reader *reader, const struct line *line, char *why)
{
	const char *text = skip_blanks(line->text);
	const char *end = trim(text, text + strcspn(text, "#"));

	if (text == end || valgrind_take_line(&reader->valgrind, text, line->number))
		return 0;
	if (reader->format != FORMAT_LIST && take_lackey(reader, text, end)) {
		reader->format = FORMAT_LACKEY;
	} else if (reader->format != FORMAT_LACKEY && !reader->valgrind.seen &&
		   take_address(reader->hierarchy, text, end)) {
		reader->format = FORMAT_LIST;
	} else if (is_foreign(reader, text, end)) {
		if (!reader->foreign++)
			reader->first_foreign = line->number;
	} else if (!line->cut || reader->format != FORMAT_LACKEY) {
		return refuse(reader, text, end, why);
	} else {
		fprintf(stderr, "%s:%llu: skipped a line that is cut short\n",
			lines_name(reader->lines), line->number);
		return 0;
	}
	if (line->cut && reader->format == FORMAT_LACKEY)
		fprintf(stderr,
			"%s:%llu: this line has no newline, so it may have been cut short\n",
			lines_name(reader->lines), line->number);
	return 0;
}

static int conclude(const struct reader *reader, char *why)
{
	const char *name = lines_name(reader->lines);

	if (reader->format == FORMAT_UNKNOWN && reader->valgrind.seen)
		return explain(
			why, -EINVAL,
			"%s: Valgrind's log has no accesses; run it with --tool=lackey --trace-mem=yes",
			name);
	if (reader->format == FORMAT_UNKNOWN && reader->foreign)
		return explain(why, -EINVAL,
			       "%s:%llu: this is neither a Lackey trace nor a list of addresses",
			       name, reader->first_foreign);
	if (lines_check_holes(reader->lines, why)) {
		/* A log is left with a hole when a second process truncates it. */
		if (reader->format != FORMAT_LACKEY)
			return -EINVAL;
		fprintf(stderr, "%s\n", why);
	}
	if (reader->format == FORMAT_UNKNOWN)
		fprintf(stderr, "%s: there are no accesses in it\n", name);
	if (reader->foreign)
		fprintf(stderr, "%s:%llu: passed over %llu %s no access, starting here\n", name,
			reader->first_foreign, reader->foreign,
			reader->foreign == 1 ? "line that holds" : "lines that hold");
	valgrind_warn(&reader->valgrind, name);
	return 0;
}

int accesses_read(struct lines *lines, struct hierarchy *hierarchy, char *why)
{
	struct reader reader = { .lines = lines, .hierarchy = hierarchy };
	struct line line;
	int status = 0;

	while (!hierarchy->too_long && (status = lines_next(lines, &line, why)) > 0) {
		const char *end = line.text + line.length;

		if (reader.format == FORMAT_LACKEY && !line.cut &&
		    take_neat_lackey(&reader, line.text, end))
			continue;
		if (reader.format == FORMAT_LIST && take_address(hierarchy, line.text, end))
			continue;
		status = take_other(&reader, &line, why);
		if (status)
			break;
	}
	return status < 0 ? lines_give_up(lines, status, why) : conclude(&reader, why);
}
