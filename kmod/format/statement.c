// SPDX-License-Identifier: GPL-2.0
/*
 * Reads and writes statements. A statement is a verb, then its operands in order, then any of its
 * options. The tables below are the whole grammar.
 */
#include "format/statement.h"

#define MAX_OPERANDS 3

enum operand_kind {
	NEW_TARGET,	/* a */
	TARGET,		/* a, or @48 */
	TARGET_SLOT,	/* p.0 */
	SOURCE,		/* q, or nil */
	SOURCE_OR_SLOT, /* q, nil, or q.0 */
	NUMBER,		/* 4K, which goes in request.size */
	POSITION,	/* 8 or -8, which goes in request.at */
};

struct operand {
	enum operand_kind kind;
	const char *what;	     /* for messages */
	const char *usage[DIALECTS]; /* NULL in a dialect that does without it */
};

static const struct operand new_block = { NEW_TARGET, "the name", { "NAME", NULL } };
static const struct operand new_root = { NEW_TARGET, "the name", { "NAME", "ROOT" } };
static const struct operand block = { TARGET, "the name", { "NAME", "@OFFSET" } };
static const struct operand any_block = { TARGET, "the name", { "NAME|@OFFSET", "@OFFSET" } };
static const struct operand slot = { TARGET_SLOT, "the slot", { "NAME.SLOT", "ROOT.SLOT" } };
static const struct operand other = { SOURCE, "the value", { "OTHER|nil", "ROOT|nil" } };
static const struct operand other_or_slot = { SOURCE_OR_SLOT,
					      "the value",
					      { "OTHER|OTHER.SLOT|nil", "ROOT|ROOT.SLOT|nil" } };
static const struct operand size = { NUMBER, "the size", { "SIZE", "SIZE" } };
static const struct operand length = { NUMBER, "the length", { "LENGTH", "LENGTH" } };
static const struct operand value = { NUMBER, "the value", { "VALUE", "VALUE" } };
static const struct operand work = { NUMBER, "the amount of work", { "WORK", "WORK" } };
static const struct operand position = { POSITION, "the offset", { "OFFSET", "FROM" } };

static const struct verb {
	const char *name;
	u8 op;
	const struct operand *operands[MAX_OPERANDS + 1]; /* ends with NULL */
	bool scripts_only;
} verbs[] = {
	{ "alloc", ALLOCLAB_ALLOC, { &new_block, &size } },
	{ "free", ALLOCLAB_FREE, { &any_block } },
	{ "realloc", ALLOCLAB_REALLOC, { &block, &size } },
	{ "read", ALLOCLAB_READ, { &block, &position, &length } },
	{ "write", ALLOCLAB_WRITE, { &block, &position, &length } },
	{ "let", ALLOCLAB_LET, { &new_root, &other_or_slot } }, /* with a slot, ALLOCLAB_GET */
	{ "show", STEP_SHOW, .scripts_only = true },
	{ "new", ALLOCLAB_NEW, { &new_root } },
	{ "set", ALLOCLAB_SET, { &slot, &other } },
	{ "load", ALLOCLAB_LOAD, { &block, &position }, .scripts_only = true },
	{ "store", ALLOCLAB_STORE, { &block, &position, &value }, .scripts_only = true },
	{ "collect", ALLOCLAB_COLLECT },
	{ "step", ALLOCLAB_STEP, { &work } },
};

#define FIELD(name) offsetof(struct alloclab_request, name)

/* `key=N` sets a field of the request, which is otherwise 0. */
static const struct option {
	const char *key;
	size_t field;
	u32 ops; /* a bit for each op that takes it */
	bool written_if_zero;
	bool may_repeat; /* and then the last one counts */
} options[] = {
	{ "align", FIELD(align), 1 << ALLOCLAB_ALLOC | 1 << ALLOCLAB_REALLOC },
	{ "refs", FIELD(refs), 1 << ALLOCLAB_NEW, .written_if_zero = true, .may_repeat = true },
	{ "bytes", FIELD(size), 1 << ALLOCLAB_NEW, .written_if_zero = true, .may_repeat = true },
};

#define for_each_option(option, op)                                                         \
	for (const struct option *option = options; option < options + ARRAY_SIZE(options); \
	     option++)                                                                      \
		if (option->ops & 1 << (op))

static const struct verb *verb_of(u32 op)
{
	const struct verb *verb = verbs;

	while (verb->op != (op == ALLOCLAB_GET ? ALLOCLAB_LET : op))
		verb++;
	return verb;
}

static bool is_in_dialect(const struct verb *verb, enum dialect dialect)
{
	return dialect == IN_SCRIPT || !verb->scripts_only;
}

/* ---- Writing ---- */

const char *verb_at(size_t index)
{
	return index < ARRAY_SIZE(verbs) ? verbs[index].name : NULL;
}

const char *verb_name(u32 op)
{
	return verb_of(op)->name;
}

void verb_usage(u32 op, enum dialect dialect, struct text *text)
{
	text_add(text, "`%s", verb_name(op));
	for (const struct operand *const *operand = verb_of(op)->operands; *operand; operand++)
		if ((*operand)->usage[dialect])
			text_add(text, " %s", (*operand)->usage[dialect]);
	for_each_option(option, op)
		text_add(text, " [%s=N]", option->key);
	text_add(text, "`");
}

void verb_list(enum dialect dialect, const char *separator, struct text *text)
{
	for (size_t i = 0; i < ARRAY_SIZE(verbs); i++)
		if (is_in_dialect(&verbs[i], dialect))
			text_add(text, "%s%s", i ? separator : "", verbs[i].name);
}

static void add_operand(const struct statement *statement, enum operand_kind kind,
			struct text *text)
{
	const struct alloclab_request *request = &statement->request;

	if (kind == NUMBER)
		text_add(text, " %llu", request->size);
	else if (kind == POSITION)
		text_add(text, " %lld", request->at);
	else if (kind == SOURCE || kind == SOURCE_OR_SLOT)
		text_add(text, " %.*s", QUOTE(statement->source));
	else
		text_add(text, statement->by_offset ? " @%.*s" : " %.*s", QUOTE(statement->target));
	if (kind == TARGET_SLOT || (kind == SOURCE_OR_SLOT && request->op == ALLOCLAB_GET))
		text_add(text, ".%llu", request->slot);
}

void statement_format(const struct statement *statement, struct text *text)
{
	const struct verb *verb = verb_of(statement->request.op);

	text_add(text, "%s", verb->name);
	for (const struct operand *const *operand = verb->operands; *operand; operand++)
		add_operand(statement, (*operand)->kind, text);
	for_each_option(option, verb->op) {
		u64 number = *(const u64 *)((const char *)&statement->request + option->field);

		if (number || option->written_if_zero)
			text_add(text, " %s=%llu", option->key, number);
	}
}

/* ---- Reading ---- */

/* Each take_ function skips blanks, and then moves past what it wants, if that is there. */
struct parser {
	const char *at;
	enum dialect dialect;
	struct statement *statement;
	char *why;
	u32 given; /* a bit for each option so far */
};

/* A script comes a line at a time, so a CR or an LF that is left in one is just a blank. */
static bool is_blank(enum dialect dialect, u8 c)
{
	return c <= ' ' &&
	       (c == ' ' || c == '\t' || (dialect == IN_SCRIPT && (c == '\r' || c == '\n')));
}

static char peek_char(struct parser *parser)
{
	while (is_blank(parser->dialect, *parser->at))
		parser->at++;
	return *parser->at;
}

static bool is_line_end(char c)
{
	return !c || c == '#' || c == '\r' || c == '\n';
}

/* A name may hold punctuation, such as `a-8`. Without names it parts words, as in `read@0-8 4`. */
static bool is_in_word(enum dialect dialect, u8 c)
{
	if (dialect == IN_SCRIPT)
		return c > '#' ? c != '=' : c && c != '#' && !is_blank(dialect, c);
	/* To the kernel's isalnum(), Latin-1 has letters too. */
	return isascii(c) && isalnum(c);
}

static struct word peek_word(struct parser *parser)
{
	size_t bytes = 0;

	peek_char(parser);
	while (is_in_word(parser->dialect, parser->at[bytes]))
		bytes++;
	return (struct word){ parser->at, bytes };
}

static bool take_char(struct parser *parser, char wanted)
{
	if (peek_char(parser) != wanted)
		return false;
	parser->at++;
	return true;
}

/* Adds how the statement is written to the cause that is in parser->why. */
static int show_usage(struct parser *parser)
{
	struct text text = { parser->why, ALLOCLAB_MESSAGE_MAX, strlen(parser->why) };

	text_add(&text, "; write ");
	verb_usage(parser->statement->request.op, parser->dialect, &text);
	return -EINVAL;
}

static int take_word(struct parser *parser, const char *what, struct word *word)
{
	*word = peek_word(parser);
	parser->at += word->length;
	if (word->length)
		return 0;
	explain_why(parser->why, "%s is missing", what);
	return show_usage(parser);
}

static int take_number(struct parser *parser, const char *what, u64 most, u64 *number)
{
	struct word word;

	if (!take_word(parser, what, &word) && !read_size(what, word, 0, most, number, parser->why))
		return 0;
	parser->at = word.text;
	return -EINVAL;
}

static int take_position(struct parser *parser, const char *what)
{
	bool negative = take_char(parser, '-');
	u64 distance = 0;
	int error = take_number(parser, what, U64_MAX >> 1, &distance);

	parser->statement->request.at = negative ? -distance : distance;
	return error;
}

/* Having taken the word `p.0` or `p`, leaves just `p` in it, and takes the dot if there is one. */
static bool take_dot(struct parser *parser, struct word *word)
{
	const char *dot = memchr(word->text + 1, '.', word->length - 1);

	if (dot) {
		word->length = dot - word->text;
		parser->at = dot;
	}
	return take_char(parser, '.');
}

static int take_operand(struct parser *parser, const struct operand *operand)
{
	struct statement *statement = parser->statement;
	struct alloclab_request *request = &statement->request;

	switch (operand->kind) {
	case NEW_TARGET:
		statement->assigns = true;
		return take_word(parser, operand->what, &statement->target);
	case TARGET:
		statement->by_offset = take_char(parser, '@');
		return take_word(parser, statement->by_offset ? "the offset" : operand->what,
				 &statement->target);
	case TARGET_SLOT:
		if (take_word(parser, operand->what, &statement->target))
			return -EINVAL;
		if (!take_dot(parser, &statement->target))
			return explain(parser->why, -EINVAL, "'%.*s' is not a slot such as p.0",
				       QUOTE(statement->target));
		return take_number(parser, "the slot", U64_MAX, &request->slot);
	case SOURCE:
	case SOURCE_OR_SLOT:
		take_char(parser, '=');
		if (take_word(parser, operand->what, &statement->source))
			return -EINVAL;
		if (operand->kind == SOURCE || !take_dot(parser, &statement->source))
			return 0;
		request->op = ALLOCLAB_GET;
		return take_number(parser, "the slot", U64_MAX, &request->slot);
	case NUMBER:
		return take_number(parser, operand->what, U64_MAX, &request->size);
	default:
		return take_position(parser, operand->what);
	}
}

/* Anything after the operands must be an option. */
static int take_option(struct parser *parser)
{
	struct alloclab_request *request = &parser->statement->request;
	struct word key = peek_word(parser);

	parser->at += key.length;
	for_each_option(option, request->op) {
		u32 bit = 1 << (option - options);

		if (parser->given & bit || !word_is(key.text, key.length, option->key) ||
		    !take_char(parser, '='))
			continue;
		parser->given |= option->may_repeat ? 0 : bit;
		return take_number(parser, option->key, U64_MAX,
				   (u64 *)((char *)request + option->field));
	}
	parser->at = key.text;
	key.length = strcspn(key.text, "#\r\n");
	explain_why(parser->why, "'%.*s' does not belong here", QUOTE(key));
	return show_usage(parser);
}

static const struct verb *take_verb(struct parser *parser)
{
	struct word word = peek_word(parser);
	struct text text;

	for (const struct verb *verb = verbs; verb < verbs + ARRAY_SIZE(verbs); verb++) {
		if (tolower((u8)*word.text) == *verb->name &&
		    word_is(word.text, word.length, verb->name) &&
		    is_in_dialect(verb, parser->dialect)) {
			parser->at += word.length;
			return verb;
		}
	}
	word.length = word.length ?: strcspn(word.text, "#\r\n");
	text = text_in(parser->why, ALLOCLAB_MESSAGE_MAX);
	text_add(&text, "'%.*s' is not one of the statements: ", QUOTE(word));
	verb_list(parser->dialect, ", ", &text);
	return NULL;
}

static int take_statement(struct parser *parser)
{
	const struct verb *verb = take_verb(parser);

	if (!verb)
		return -EINVAL;
	parser->statement->request.op = verb->op;
	for (const struct operand *const *operand = verb->operands; *operand; operand++)
		if ((*operand)->usage[parser->dialect] && take_operand(parser, *operand))
			return -EINVAL;
	while (!is_line_end(peek_char(parser)))
		if (take_option(parser))
			return -EINVAL;
	return 0;
}

int statement_parse(const char **text, enum dialect dialect, struct statement *statement, char *why)
{
	struct parser parser = { *text, dialect, statement, why };
	int error;

	memset(statement, 0, sizeof(*statement));
	error = is_line_end(peek_char(&parser)) ? 0 : take_statement(&parser);
	*text = parser.at;
	return error;
}
