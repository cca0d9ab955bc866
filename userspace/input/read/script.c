// SPDX-License-Identifier: GPL-2.0
/* Turns the statements of a script into steps, by numbering their names; and back again. */
#include "input/read/reader.h"

#define NAME_LIMIT 64

/* ---- Reading ---- */

static int check_new_name(struct word word, char *why)
{
	for (size_t i = 0; i < word.length; i++)
		if (!isalnum((u8)word.text[i]) && !strchr("_-[]", word.text[i]) &&
		    (u8)word.text[i] < 0x80)
			return explain(why, -EINVAL,
				       "'%.*s' is not a name: use letters, digits and _",
				       QUOTE(word));
	if (word.length > NAME_LIMIT)
		return explain(why, -EINVAL, "a name may have at most %d bytes", NAME_LIMIT);
	return is_nil(word) ? explain(why, -EINVAL, "nil cannot be a name") : 0;
}

static int find_name(const struct dictionary *names, struct word word, u32 op, u32 *name, char *why)
{
	*name = dictionary_find(names, word);
	if (*name != NO_NAME)
		return 0;
	if (is_nil(word))
		return explain(why, -EINVAL, "nil names nothing, so it cannot be used here");
	if (op == ALLOCLAB_FREE && isdigit((u8)word.text[0]))
		return explain(why, -EINVAL,
			       "nothing is named '%.*s'; to free by offset, write `free @%.*s`",
			       QUOTE(word), QUOTE(word));
	return explain(why, -EINVAL, "nothing is named '%.*s' yet", QUOTE(word));
}

static int read_offset(struct word word, struct step *step, char *why)
{
	if (step->op != ALLOCLAB_FREE)
		return explain(why, -EINVAL, "%s takes a name; only free takes an @OFFSET",
			       verb_name(step->op));
	if (read_size("the offset", word, 0, U64_MAX, &step->offset, why))
		return -EINVAL;
	/* That one would mean NULL, and it is as far outside the arena as its neighbour. */
	step->offset -= step->offset == ALLOCLAB_NONE;
	return 0;
}

static int read_target(const struct dictionary *names, const struct statement *statement,
		       struct step *step, char *why)
{
	if (!statement->target.length)
		return 0;
	if (statement->assigns)
		return check_new_name(statement->target, why);
	if (statement->by_offset)
		return read_offset(statement->target, step, why);
	return find_name(names, statement->target, step->op, &step->name, why);
}

static int read_source(const struct dictionary *names, struct word word, struct step *step,
		       char *why)
{
	if (!word.length)
		return 0;
	step->source = NO_NAME;
	if (is_nil(word) && step->op != ALLOCLAB_GET)
		return 0;
	return find_name(names, word, step->op, &step->source, why);
}

/* Reads line `number`. Returns 1, or 0 if it has no statement; an error changes no name. */
static int parse(struct source *source, const char *line, u32 number, struct step *step, char *why)
{
	struct dictionary *names = &source->words;
	struct statement statement;
	int error = statement_parse(&line, IN_SCRIPT, &statement, why);

	*step = (struct step){ .op = statement.request.op,
			       .name = NO_NAME,
			       .line = number,
			       .site = number,
			       .size = statement.request.size,
			       .align = statement.request.align };
	/* The words that were read come before any that could not be, so their errors are first. */
	if (read_target(names, &statement, step, why) ||
	    read_source(names, statement.source, step, why) || error)
		return -EINVAL;
	if (statement.assigns)
		step->name = dictionary_add(names, statement.target);
	source->info.objects |= step->op == ALLOCLAB_NEW;
	return step->op != 0;
}

/* A line that starts with a verb is a script's, even if the rest is wrong. */
static bool claims(const struct line *line)
{
	char why[ALLOCLAB_MESSAGE_MAX];
	const char *text = line->text;
	struct statement statement;

	statement_parse(&text, IN_SCRIPT, &statement, why);
	return statement.request.op;
}

static int read_line(struct source *source, const struct line *line, char *why)
{
	struct step step;
	int found = parse(source, line->text, source->line, &step, why);

	if (found > 0)
		*vector_push(&source->queue) = step;
	return min(found, 0);
}

const struct format script_format = { .name = "script", .claims = claims, .read = read_line };

int source_type(struct source *source, const char *line, struct step *step, char *why)
{
	int found = parse(source, line, source->line + 1, step, why);

	source->line += found >= 0;
	source->info.names = source->words.words.count;
	return found;
}

/* ---- Writing ---- */

void source_name(const struct source *source, u32 name, struct text *text)
{
	if (name == NO_NAME)
		text_add(text, "nil");
	else if (source && source->info.script && !source->oracle &&
		 name < source->words.words.count)
		text_add(text, "%s", source->words.words.items[name]);
	else
		text_add(text, "b%u", name);
}

void source_format(const struct source *source, const struct step *step, struct text *text)
{
	char buffers[2][NAME_LIMIT + 1];
	struct text target = text_in(buffers[0], sizeof(buffers[0]));
	struct text other = text_in(buffers[1], sizeof(buffers[1]));
	struct statement statement = {
		.request = { .op = step->op, .size = step->size, .align = step->align },
		.by_offset = step->op == ALLOCLAB_FREE && step->name == NO_NAME,
	};

	if (statement.by_offset)
		text_add(&target, "%llu", step->offset);
	else
		source_name(source, step->name, &target);
	if (step_has_source(step))
		source_name(source, step->source, &other);
	statement.target = (struct word){ target.buffer, target.length };
	statement.source = (struct word){ other.buffer, other.length };
	statement_format(&statement, text);
}
