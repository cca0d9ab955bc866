// SPDX-License-Identifier: GPL-2.0
/* Makes a request of a line typed into debugfs, where a block is its offset and a root a number. */
#include "request_line.h"

#include "format/statement.h"

#define WRITE_FILL 'A'

/* Points *text at a word that is no number. The largest one would be taken for ALLOCLAB_NONE. */
static bool read_number(struct word word, u64 *number, const char **text)
{
	if (!word.length ||
	    (!parse_size(word.text, word.length, number) && *number != ALLOCLAB_NONE))
		return true;
	*text = word.text;
	return false;
}

/* On failure, leaves *text at the first word that is wrong. */
static bool read_request(const char **text, struct alloclab_request *request)
{
	char why[ALLOCLAB_MESSAGE_MAX];
	struct statement statement;
	int error = statement_parse(text, IN_DEBUGFS, &statement, why);

	*request = statement.request;
	if (request->op == ALLOCLAB_WRITE)
		request->fill = WRITE_FILL;
	if (!read_number(statement.target, &request->block, text))
		return false;
	if (is_nil(statement.source))
		request->source = ALLOCLAB_NONE;
	else if (!read_number(statement.source, &request->source, text))
		return false;
	return !error;
}

bool request_line_read(const char **text, struct alloclab_request *request, struct text *complaint)
{
	if (read_request(text, request)) {
		/* Pass any comment, and then LF, CRLF or CR. */
		*text += strcspn(*text, "\r\n");
		*text += **text == '\r';
		*text += **text == '\n';
		return true;
	}
	/* The usual mistake is a name, as in a script, so the form says more than the cause. */
	if (request->op) {
		text_add(complaint, "expected ");
		verb_usage(request->op, IN_DEBUGFS, complaint);
		text_add(complaint, ", in numbers");
	} else {
		text_add(complaint, "a request starts with one of: ");
		verb_list(IN_DEBUGFS, " ", complaint);
	}
	return false;
}

/* More text can mend only the last word, such as `all` or `0x`. */
bool request_line_may_go_on(const char *text)
{
	struct alloclab_request request;

	if (read_request(&text, &request))
		return true;
	while (isascii(*text) && isalnum(*text))
		text++;
	return !text[strspn(text, " \t")];
}
