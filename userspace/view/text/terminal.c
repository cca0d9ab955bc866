// SPDX-License-Identifier: GPL-2.0
/* Writing to a terminal or a pipe. Only ASCII is drawn, which any console or handout can show. */
#include "view/text/terminal.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* Blue against yellow survives the common kinds of colour blindness; red against green does not. */
static const struct {
	char glyph;
	const char *colour;
	const char *meaning;
} inks[INK_END] = {
	[INK_USED] = { '#', "1;34", "used" },	    [INK_WASTED] = { '~', "33", "wasted" },
	[INK_FREE] = { '.', "2", "free" },	    [INK_METADATA] = { '=', "35", "metadata" },
	[INK_HELD] = { 'o', "36", "held back" },    [INK_LOST] = { 'x', "2", "unusable" },
	[INK_MIXED] = { '+', "34", "partly used" },
};

static bool is_set(const char *value)
{
	return value && *value;
}

struct terminal terminal_of(FILE *out)
{
	const char *columns = getenv("COLUMNS"), *term = getenv("TERM");
	bool tty = isatty(fileno(out));
	struct winsize window;
	u64 width = 80;

	if (tty && !ioctl(fileno(out), TIOCGWINSZ, &window) && window.ws_col)
		width = window.ws_col;
	else if (is_set(columns) && parse_size(columns, strlen(columns), &width))
		width = 80;
	return (struct terminal){
		.out = out,
		.width = min_t(u64, max_t(u64, width, TERMINAL_MIN_WIDTH), TERMINAL_MAX_WIDTH),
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
	/* Names come from the user's files, and must not reach the terminal as commands. */
	for (const char *at = line; *at; at++)
		put_repeated(terminal, (unsigned char)*at < ' ' || *at == 0x7f ? '?' : *at, 1);
}

void put_ink(struct terminal *terminal, enum ink ink, unsigned int count)
{
	if (!count)
		return;
	terminal->inks |= 1U << ink;
	if (terminal->colour)
		fprintf(terminal->out, "\033[%sm", inks[ink].colour);
	put_repeated(terminal, inks[ink].glyph, count);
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
	size_t for_the_rest = left > 1 ? strlen(phrase_of(" (%llu more)", left - 1).text) : 0;

	if (terminal->column + strlen(item) + for_the_rest > terminal->width) {
		put(terminal, " (%llu more)", left);
		return false;
	}
	put(terminal, "%s", item);
	return true;
}

void put_legend(struct terminal *terminal, const u64 bytes[INK_END])
{
	for (enum ink ink = 0; ink < INK_END; ink++) {
		struct phrase entry = phrase_of(" %s %llu", inks[ink].meaning, bytes[ink]);

		if (!bytes[ink] && !(terminal->inks & 1U << ink))
			continue;
		if (!bytes[ink])
			entry = phrase_of(" %s", inks[ink].meaning);
		if (terminal->column + 1 + strlen(entry.text) > terminal->width)
			end_line(terminal);
		put_ink(terminal, ink, 1);
		put(terminal, "%s   ", entry.text);
	}
	end_line(terminal);
}

enum ink ink_of(const struct alloclab_extent *extent)
{
	switch (extent->kind) {
	case ALLOCLAB_EXTENT_FREE:
		return INK_FREE;
	case ALLOCLAB_EXTENT_LIVE:
		return INK_USED;
	case ALLOCLAB_EXTENT_METADATA:
		return INK_METADATA;
	case ALLOCLAB_EXTENT_CACHED:
	case ALLOCLAB_EXTENT_QUARANTINE:
		return INK_HELD;
	default:
		return INK_LOST;
	}
}
