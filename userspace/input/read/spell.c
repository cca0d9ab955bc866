// SPDX-License-Identifier: GPL-2.0
/* Writes steps, names and sites back as text. */
#include "input/read/reader.h"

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

void source_site(const struct source *source, u32 site, struct text *text)
{
	if (!source)
		text_add(text, "line %u", site);
	else if (!(source->flags & SOURCE_CALLERS) || !source->format || !source->format->recorded)
		text_add(text, "%s:%u", source->info.name, site);
	else if (site && site <= source->words.words.count)
		text_add(text, "%s", source->words.words.items[site - 1]);
	else
		text_add(text, "an unknown caller");
}

static const char *const verbs[] = {
	[ALLOCLAB_ALLOC] = "alloc", [ALLOCLAB_FREE] = "free",	    [ALLOCLAB_REALLOC] = "realloc",
	[ALLOCLAB_READ] = "read",   [ALLOCLAB_WRITE] = "write",	    [ALLOCLAB_NEW] = "new",
	[ALLOCLAB_LET] = "let",	    [ALLOCLAB_GET] = "let",	    [ALLOCLAB_SET] = "set",
	[ALLOCLAB_LOAD] = "load",   [ALLOCLAB_STORE] = "store",	    [ALLOCLAB_STEP] = "step",
	[STEP_SHOW] = "show",	    [ALLOCLAB_COLLECT] = "collect",
};

const char *step_verb(const struct step *step)
{
	return verbs[step->op];
}

static void add_operands(const struct source *source, const struct step *step, struct text *text)
{
	switch (step->op) {
	case ALLOCLAB_ALLOC:
	case ALLOCLAB_REALLOC:
		text_add(text, " %llu", step->size);
		if (step->align)
			text_add(text, " align=%llu", step->align);
		break;
	case ALLOCLAB_READ:
	case ALLOCLAB_WRITE:
	case ALLOCLAB_STORE:
		text_add(text, " %lld %llu", step->at, step->size);
		break;
	case ALLOCLAB_LOAD:
		text_add(text, " %lld", step->at);
		break;
	case ALLOCLAB_NEW:
		text_add(text, " refs=%llu bytes=%llu", step->refs, step->size);
		break;
	case ALLOCLAB_SET:
		text_add(text, ".%llu ", step->slot);
		source_name(source, step->source, text);
		break;
	case ALLOCLAB_LET:
	case ALLOCLAB_GET:
		text_add(text, " ");
		source_name(source, step->source, text);
		if (step->op == ALLOCLAB_GET)
			text_add(text, ".%llu", step->slot);
		break;
	default:
		break;
	}
}

void source_format(const struct source *source, const struct step *step, struct text *text)
{
	text_add(text, "%s", verbs[step->op]);
	if (step->op == ALLOCLAB_STEP) {
		text_add(text, " %llu", step->size);
	} else if (step->op == ALLOCLAB_FREE && step->name == NO_NAME) {
		text_add(text, " @%llu", step->offset);
	} else if (step->op != STEP_SHOW && step->op != ALLOCLAB_COLLECT) {
		text_add(text, " ");
		source_name(source, step->name, text);
		add_operands(source, step, text);
	}
}
