// SPDX-License-Identifier: GPL-2.0
/* Reads the script language: one statement a line, each of which becomes one step. */
#include "input/read/reader.h"

#define NAME_LIMIT 64

/*
 * A statement being read. After the first error the take_*() functions do no harm, so that a
 * statement's reader can list its parts with no checks between them.
 */
struct parser {
	const struct dictionary *names;
	const char *rest;
	const char *shape;
	struct step *step;
	struct word defined; /* the name that it gives a value; added only if all goes well */
	char *why;
	int error;
};

#define fail(parser, ...) \
	((parser)->error = (parser)->error ?: explain((parser)->why, -EINVAL, __VA_ARGS__))

static struct word take_word(struct parser *parser, const char *what)
{
	struct word word = next_word(&parser->rest);

	if (!word.length)
		fail(parser, "%s is missing; write `%s`", what, parser->shape);
	return word;
}

static bool take_byte(struct parser *parser, char byte)
{
	const char *at = skip_blanks(parser->rest);

	if (*at == byte)
		parser->rest = at + 1;
	return *at == byte;
}

static u64 number_of(struct parser *parser, struct word word, const char *what)
{
	u64 number = 0;
	int error = parse_size(word.text, word.length, &number);

	if (error == -ERANGE)
		fail(parser, "'%.*s' does not fit in 64 bits", QUOTE(word));
	else if (error)
		fail(parser, "%s must be a number such as 100, 0x40 or 4K, not '%.*s'", what,
		     QUOTE(word));
	return number;
}

static u64 take_size(struct parser *parser, const char *what)
{
	return number_of(parser, take_word(parser, what), what);
}

/* A byte of a block: negative ones lie before it. */
static s64 take_position(struct parser *parser)
{
	bool negative = take_byte(parser, '-');
	u64 distance = take_size(parser, "the offset");

	if (distance >> 63) {
		fail(parser, "the offset does not fit in 63 bits");
		return 0;
	}
	return negative ? -(s64)distance : (s64)distance;
}

static bool is_nil(struct word word)
{
	return word_is(word.text, word.length, "nil");
}

static void take_new_name(struct parser *parser)
{
	struct word word = take_word(parser, "the name");

	for (size_t i = 0; i < word.length; i++)
		if (!isalnum((u8)word.text[i]) && !strchr("_-[]", word.text[i]) &&
		    (u8)word.text[i] < 0x80)
			fail(parser, "'%.*s' is not a name: use letters, digits and _",
			     QUOTE(word));
	if (word.length > NAME_LIMIT)
		fail(parser, "a name may have at most %d bytes", NAME_LIMIT);
	if (is_nil(word))
		fail(parser, "nil cannot be a name");
	parser->defined = word;
}

static u32 name_of(struct parser *parser, struct word word)
{
	u32 name = dictionary_find(parser->names, word);

	if (name != NO_NAME)
		return name;
	if (is_nil(word))
		fail(parser, "nil names nothing, so it cannot be used here");
	if (parser->step->op == ALLOCLAB_FREE && isdigit((u8)word.text[0]))
		fail(parser, "nothing is named '%.*s'; to free by offset, write `free @%.*s`",
		     QUOTE(word), QUOTE(word));
	fail(parser, "nothing is named '%.*s' yet", QUOTE(word));
	return NO_NAME;
}

static u32 take_name(struct parser *parser)
{
	return name_of(parser, take_word(parser, "the name"));
}

static u32 name_or_nil(struct parser *parser, struct word word)
{
	return is_nil(word) ? NO_NAME : name_of(parser, word);
}

/* Reads `p.0`: sets the step's slot, and returns the name. */
static u32 slot_of(struct parser *parser, struct word word)
{
	const char *dot = memchr(word.text, '.', word.length);
	size_t length = dot ? dot - word.text : 0;

	if (!length) {
		fail(parser, "'%.*s' is not a slot such as p.0", QUOTE(word));
		return NO_NAME;
	}
	parser->step->slot =
		number_of(parser, (struct word){ dot + 1, word.length - length - 1 }, "the slot");
	return name_of(parser, (struct word){ word.text, length });
}

/* Takes `key=N` if it comes next. */
static bool take_option(struct parser *parser, const char *key, u64 *value)
{
	const char *before = parser->rest;
	struct word word = next_word(&parser->rest);

	if (word_is(word.text, word.length, key) && take_byte(parser, '=')) {
		*value = take_size(parser, key);
		return true;
	}
	parser->rest = before;
	return false;
}

static void read_alloc(struct parser *parser, struct step *step)
{
	if (step->op == ALLOCLAB_ALLOC)
		take_new_name(parser);
	else
		step->name = take_name(parser);
	step->size = take_size(parser, "the size");
	take_option(parser, "align", &step->align);
}

static void read_free(struct parser *parser, struct step *step)
{
	if (!take_byte(parser, '@')) {
		step->name = take_name(parser);
		return;
	}
	step->offset = take_size(parser, "the offset");
	/* That one would mean NULL, and it is as far outside the arena as its neighbour. */
	step->offset -= step->offset == ALLOCLAB_NONE;
}

static void read_access(struct parser *parser, struct step *step)
{
	step->name = take_name(parser);
	step->at = take_position(parser);
	if (step->op != ALLOCLAB_LOAD)
		step->size =
			take_size(parser, step->op == ALLOCLAB_STORE ? "the value" : "the length");
}

static void read_new(struct parser *parser, struct step *step)
{
	take_new_name(parser);
	while (take_option(parser, "refs", &step->refs) ||
	       take_option(parser, "bytes", &step->size))
		;
}

static struct word take_value(struct parser *parser)
{
	take_byte(parser, '=');
	return take_word(parser, "the value");
}

static void read_let(struct parser *parser, struct step *step)
{
	struct word value;

	take_new_name(parser);
	value = take_value(parser);
	if (memchr(value.text, '.', value.length)) {
		step->op = ALLOCLAB_GET;
		step->source = slot_of(parser, value);
	} else {
		step->source = name_or_nil(parser, value);
	}
}

static void read_set(struct parser *parser, struct step *step)
{
	step->name = slot_of(parser, take_word(parser, "the slot"));
	step->source = name_or_nil(parser, take_value(parser));
}

static void read_step(struct parser *parser, struct step *step)
{
	step->size = take_size(parser, "the amount of work");
}

const char *const script_words[] = { "alloc", "free", "realloc", "read",  "write",   "let",  "show",
				     "new",   "set",  "load",	 "store", "collect", "step", NULL };

/* In the order of script_words. */
static const struct statement {
	u32 op;
	void (*read)(struct parser *parser, struct step *step);
	const char *shape;
} statements[] = {
	{ ALLOCLAB_ALLOC, read_alloc, "alloc NAME SIZE [align=N]" },
	{ ALLOCLAB_FREE, read_free, "free NAME|@OFFSET" },
	{ ALLOCLAB_REALLOC, read_alloc, "realloc NAME SIZE [align=N]" },
	{ ALLOCLAB_READ, read_access, "read NAME OFFSET LENGTH" },
	{ ALLOCLAB_WRITE, read_access, "write NAME OFFSET LENGTH" },
	{ ALLOCLAB_LET, read_let, "let NAME OTHER|OTHER.SLOT|nil" },
	{ STEP_SHOW, NULL, "show" },
	{ ALLOCLAB_NEW, read_new, "new NAME [refs=N] [bytes=N]" },
	{ ALLOCLAB_SET, read_set, "set NAME.SLOT OTHER|nil" },
	{ ALLOCLAB_LOAD, read_access, "load NAME OFFSET" },
	{ ALLOCLAB_STORE, read_access, "store NAME OFFSET VALUE" },
	{ ALLOCLAB_COLLECT, NULL, "collect" },
	{ ALLOCLAB_STEP, read_step, "step WORK" },
};

static const struct statement *find_statement(struct word word)
{
	for (size_t i = 0; i < ARRAY_SIZE(statements); i++)
		if (word_is(word.text, word.length, script_words[i]))
			return &statements[i];
	return NULL;
}

void script_list_words(struct text *text)
{
	for (size_t i = 0; script_words[i]; i++)
		text_add(text, "%s%s", i ? ", " : "", script_words[i]);
}

/* What is left of the line, short of its comment. */
static struct word left_over(const char *rest)
{
	rest = skip_blanks(rest);
	return (struct word){ rest, strcspn(rest, "#\r\n") };
}

int script_parse(struct dictionary *names, const char *line, struct step *step, char *why)
{
	struct parser parser = { .names = names, .rest = line, .step = step, .why = why };
	struct word word = next_word(&parser.rest);
	const struct statement *statement = find_statement(word);

	if (!statement) {
		struct text text = text_in(why, ALLOCLAB_MESSAGE_MAX);

		word = word.length ? word : left_over(line);
		if (!word.length)
			return 0;
		text_add(&text, "'%.*s' is not one of the statements: ", QUOTE(word));
		script_list_words(&text);
		return -EINVAL;
	}
	*step = (struct step){ .op = statement->op, .name = NO_NAME };
	parser.shape = statement->shape;
	if (statement->read)
		statement->read(&parser, step);
	word = left_over(parser.rest);
	if (word.length)
		fail(&parser, "'%.*s' does not belong here; write `%s`", QUOTE(word), parser.shape);
	if (!parser.error && parser.defined.length)
		step->name = dictionary_add(names, parser.defined);
	return parser.error ?: 1;
}

static bool claims(const struct line *line)
{
	const char *rest = line->text;

	return find_statement(next_word(&rest));
}

static int read_line(struct source *source, const struct line *line, char *why)
{
	struct step step;
	int found = script_parse(&source->words, line->text, &step, why);

	if (found <= 0)
		return found;
	step.line = step.site = source->line;
	source->info.objects |= step.op == ALLOCLAB_NEW;
	*vector_push(&source->queue) = step;
	return 0;
}

const struct format script_format = { .name = "script", .claims = claims, .read = read_line };
