// SPDX-License-Identifier: GPL-2.0
/*
 * Reads the .rep files of the malloc lab in Computer Systems: A Programmer's Perspective.
 *
 * A header of up to four numbers comes before lines of `a ID SIZE`, `r ID SIZE` and `f ID`.
 *
 * An id is a pointer variable, and -1 is NULL. Allocating to one that is live leaks its block,
 * whereas a live address that is handed out again was freed. So each block gets a new address.
 */
#include "input/digits.h"
#include "input/read/reader.h"

#define MAX_HEADER_LINES 4

struct rep {
	u64 header[MAX_HEADER_LINES];
	u32 header_lines;
	u64 requests;
	bool has_size;
	u64 last_size;
	struct map addresses; /* by id */
	u64 last_address;
};

static bool at_end(const char *rest)
{
	rest = skip_blanks(rest);
	return !*rest || *rest == '#';
}

static bool take_field(const char **rest, u64 *number)
{
	const char *start = skip_blanks(*rest);
	bool spaced = start > *rest;

	*rest = start;
	return spaced && take_number(rest, 10, number);
}

static bool is_header(const char *text, u64 *number)
{
	text = skip_blanks(text);
	return take_number(&text, 10, number) && at_end(text);
}

/* Returns the request's letter, or 0. Leaves *size alone if the line has none. */
static int parse(const char *text, u64 *id, u64 *size)
{
	const char *rest = skip_blanks(text);
	int letter = tolower((u8)*rest++);

	if (letter != 'a' && letter != 'r' && letter != 'f')
		return 0;
	if (letter == 'f' && !strncmp(skip_blanks(rest), "-1", 2)) {
		rest = skip_blanks(rest) + 2;
		*id = NO_ADDRESS;
	} else if (!take_field(&rest, id) || *id == NO_ADDRESS) {
		return 0;
	}
	if (letter != 'f' && !at_end(rest) && !take_field(&rest, size))
		return 0;
	return at_end(rest) ? letter : 0;
}

static bool claims(const struct line *line)
{
	u64 id, size;

	return is_header(line->text, &size) || parse(line->text, &id, &size);
}

/*
 * How many requests the header declares, or 0. That count follows the number of ids, and is never
 * less. Before them may come a heap size or a weight, and after them a weight, a flag or a size.
 */
static u64 declared_requests(const struct rep *state)
{
	if (state->header_lines == MAX_HEADER_LINES)
		return state->header[2];
	return max(state->header[1], state->header[2]);
}

static int read_other(struct source *source, const struct line *line, char *why)
{
	struct rep *state = source->state;
	struct word text = { line->text, line->length };
	u64 number;

	if (at_end(line->text))
		return 0;
	if (!is_header(line->text, &number))
		return explain(why, -EINVAL,
			       "'%.*s' is not a .rep request: `a ID SIZE`, `r ID SIZE` or `f ID`%s",
			       QUOTE(text), line->cut ? "; the file may be cut short" : "");
	if (state->requests)
		return explain(
			why, -EINVAL,
			"a second .rep header starts here; keep each trace in a file of its own");
	if (state->header_lines == MAX_HEADER_LINES)
		return explain(why, -EINVAL, "a list of numbers is in no known format; %s",
			       KNOWN_FORMATS);
	state->header[state->header_lines++] = number;
	return 0;
}

static void free_id(struct source *source, struct rep *state, u64 id)
{
	u64 *address = id == NO_ADDRESS ? NULL : map_find(&state->addresses, id);

	source_record(source, address ? *address : NO_ADDRESS, NO_ADDRESS, 0);
	if (address)
		map_remove(&state->addresses, address);
}

static void allocate_id(struct source *source, struct rep *state, u64 id, u64 size, bool reallocs)
{
	u64 *address = xmap_insert(&state->addresses, id);
	u64 from = reallocs && *address ? *address : NO_ADDRESS;

	*address = ++state->last_address;
	source_record(source, from, *address, size);
}

static int read_line(struct source *source, const struct line *line, char *why)
{
	struct rep *state = source->state;
	u64 id, size = state->has_size ? state->last_size : U64_MAX;
	int letter = parse(line->text, &id, &size);

	if (!letter)
		return read_other(source, line, why);
	if (letter != 'f' && size == U64_MAX && !state->has_size)
		return explain(why, -EINVAL, "this request has no size, and none came before it");
	if (!state->requests++)
		state->addresses = MAP_OF(u64);
	state->has_size |= letter != 'f';
	state->last_size = size;
	if (letter == 'f' || (letter == 'r' && !size))
		free_id(source, state, id);
	else
		allocate_id(source, state, id, size, letter == 'r');
	return 0;
}

static int finish(struct source *source, char *why)
{
	struct rep *state = source->state;
	u64 declared = declared_requests(state);
	char note[ALLOCLAB_MESSAGE_MAX];

	if (!state->requests)
		return explain(why, -EINVAL,
			       "numbers with no requests after them are in no known format; %s",
			       KNOWN_FORMATS);
	/* Some of the lab's own files declare one request too few. */
	if (!declared || state->requests == declared || state->requests - 1 == declared)
		return 0;
	snprintf(note, sizeof(note), "the header declares %llu requests, but the file has %llu; %s",
		 declared, state->requests,
		 state->requests < declared ? "it may have been cut short" : "all are replayed");
	source_note(source, note);
	return 0;
}

static void destroy(void *state)
{
	map_destroy(&((struct rep *)state)->addresses);
}

const struct format rep_format = {
	.name = "rep",
	.claims = claims,
	.read = read_line,
	.finish = finish,
	.state_bytes = sizeof(struct rep),
	.destroy = destroy,
};
