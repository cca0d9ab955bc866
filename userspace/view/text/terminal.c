// SPDX-License-Identifier: GPL-2.0
/* Writing to a terminal or a pipe. Only ASCII is drawn, which any console or handout can show. */
#include "view/text/terminal.h"

#include <stdlib.h>
#include <sys/ioctl.h>

/* Blue against yellow survives the common kinds of colour blindness; red against green does not. */
static const struct {
	char glyph;
	const char *colour;
	const char *meaning;
} fills[FILL_END] = {
	[FILL_USED] = { '#', "1;34", "used" },	     [FILL_WASTED] = { '~', "33", "wasted" },
	[FILL_FREE] = { '.', "2", "free" },	     [FILL_METADATA] = { '=', "35", "metadata" },
	[FILL_HELD] = { 'o', "36", "held back" },    [FILL_UNUSABLE] = { 'x', "2", "unusable" },
	[FILL_MIXED] = { '+', "34", "partly used" },
};

static bool is_set(const char *value)
{
	return value && *value;
}

struct terminal terminal_of(FILE *out)
{
	const char *columns = getenv("COLUMNS"), *term = getenv("TERM");
	bool tty = isatty(fileno(out));
	struct winsize window = { 0 };
	u64 width = 80;

	if (tty && !ioctl(fileno(out), TIOCGWINSZ, &window) && window.ws_col)
		width = window.ws_col;
	else if (is_set(columns) && parse_size(columns, strlen(columns), &width))
		width = 80;
	return (struct terminal){
		.out = out,
		.width = clamp(width, TERMINAL_MIN_WIDTH, TERMINAL_MAX_WIDTH),
		.height = window.ws_row,
		.lines_left = U32_MAX,
		.colour = tty && !is_set(getenv("NO_COLOR")) && !(term && !strcmp(term, "dumb")),
	};
}

void put_repeated(struct terminal *terminal, char glyph, unsigned int count)
{
	if (!terminal->lines_left) {
		terminal->column += count;
		return;
	}
	for (; count && terminal->column < terminal->width; count--, terminal->column++) {
		if (glyph == ' ') {
			terminal->blanks++;
			continue;
		}
		for (; terminal->blanks; terminal->blanks--)
			putc(' ', terminal->out);
		putc(glyph, terminal->out);
	}
}

void put(struct terminal *terminal, const char *format, ...)
{
	char line[TERMINAL_MAX_WIDTH + 1];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(line, sizeof(line), format, arguments);
	va_end(arguments);
	for (const char *at = line; *at; at++) {
		/* Names come from the user's files, and must not reach the terminal as commands. */
		bool control = (unsigned char)*at < ' ' || *at == 0x7f;

		if (*at == '\n')
			end_line(terminal);
		else
			put_repeated(terminal, control ? '?' : *at, 1);
	}
}

void put_fill(struct terminal *terminal, enum fill fill, unsigned int count)
{
	if (!count)
		return;
	terminal->fills |= 1U << fill;
	if (terminal->colour)
		fprintf(terminal->out, "\033[%sm", fills[fill].colour);
	put_repeated(terminal, fills[fill].glyph, count);
	if (terminal->colour)
		fputs("\033[m", terminal->out);
}

void put_at(struct terminal *terminal, unsigned int column)
{
	if (column > terminal->column)
		put_repeated(terminal, ' ', column - terminal->column);
}

void end_line(struct terminal *terminal)
{
	if (terminal->lines_left) {
		terminal->lines_left--;
		putc('\n', terminal->out);
	}
	terminal->column = terminal->blanks = 0;
}

bool put_item(struct terminal *terminal, const char *item, u64 left)
{
	size_t for_the_rest = left > 1 ? strlen(short_printf(" (%llu more)", left - 1).text) : 0;

	if (terminal->column + strlen(item) + for_the_rest > terminal->width) {
		put(terminal, " (%llu more)", left);
		return false;
	}
	put(terminal, "%s", item);
	return true;
}

void put_legend(struct terminal *terminal, const u64 bytes[FILL_END])
{
	for (enum fill fill = 0; fill < FILL_END; fill++) {
		struct short_text entry =
			short_printf(" %s %llu", fills[fill].meaning, bytes[fill]);

		if (!bytes[fill] && !(terminal->fills & 1U << fill))
			continue;
		if (!bytes[fill])
			entry = short_printf(" %s", fills[fill].meaning);
		if (terminal->column + 1 + strlen(entry.text) > terminal->width)
			end_line(terminal);
		put_fill(terminal, fill, 1);
		put(terminal, "%s   ", entry.text);
	}
	end_line(terminal);
}

enum fill fill_of(const struct alloclab_extent *extent)
{
	switch (extent->kind) {
	case ALLOCLAB_EXTENT_FREE:
		return FILL_FREE;
	case ALLOCLAB_EXTENT_LIVE:
		return FILL_USED;
	case ALLOCLAB_EXTENT_METADATA:
		return FILL_METADATA;
	case ALLOCLAB_EXTENT_CACHED:
	case ALLOCLAB_EXTENT_QUARANTINE:
		return FILL_HELD;
	default:
		return FILL_UNUSABLE;
	}
}
