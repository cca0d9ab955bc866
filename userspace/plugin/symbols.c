// SPDX-License-Identifier: GPL-2.0
/* An object file's symbols, as nm lists them, and the rules on static data and foreign calls. */
#include "plugin/symbols.h"

#include "plugin/kit/wire.h"
#include "util/strings.h"

#define QUOTED_(word) #word
#define QUOTED(word)  QUOTED_(word)
/* What the platform puts before a C name: "_" on macOS. */
#define LABEL_PREFIX QUOTED(__USER_LABEL_PREFIX__)

int symbols_read(struct symbols *symbols, const struct sandbox *sandbox, const char *file,
		 char *why)
{
	const char *argv[] = { "nm", "-P", "-t", "x", file, NULL };
	char *rest, *line;
	int error;

	*symbols = (struct symbols){ 0 };
	error = sandbox_tool(sandbox, argv, &symbols->listing, why);
	for (rest = symbols->listing; !error && (line = strsep(&rest, "\n"));) {
		struct symbol symbol = { .name = strsep(&line, " ") };

		/* NAME TYPE [ADDRESS [SIZE]] */
		if (!line || !line[0] || line[1] != ' ')
			continue;
		sscanf(line, "%c %llx %llx", &symbol.type, &symbol.address, &symbol.size);
		if (starts_with(symbol.name, LABEL_PREFIX))
			symbol.name += strlen(LABEL_PREFIX);
		*vector_push(&symbols->all) = symbol;
	}
	return error;
}

void symbols_free(struct symbols *symbols)
{
	free(symbols->all.items);
	free(symbols->listing);
}

static bool is_undefined(const struct symbol *symbol)
{
	return strchr("Uwv", symbol->type);
}

/* Anything that is neither code nor constant. clang names its sanitizer's notes __unnamed_N. */
bool symbol_is_variable(const struct symbol *symbol)
{
	return symbol->size && !is_undefined(symbol) && !strchr("TtWRrNn", symbol->type) &&
	       !starts_with(symbol->name, "__unnamed_");
}

const struct symbol *symbols_find(const struct symbols *symbols, const char *name)
{
	for (size_t i = 0; i < symbols->all.count; i++)
		if (!is_undefined(&symbols->all.items[i]) &&
		    !strcmp(symbols->all.items[i].name, name))
			return &symbols->all.items[i];
	return NULL;
}

/* The header's three functions, and what compilers call of their own accord. */
static bool may_call(const char *name)
{
	static const char *const names[] = {
		"alloclab_load",
		"alloclab_store",
		"alloclab_print",
		"memcpy",
		"memmove",
		"memset",
		"_GLOBAL_OFFSET_TABLE_",
		"__sanitizer_cov_trace_pc",
		"__popcountdi2",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcmp(name, names[i]))
			return true;
	return starts_with(name, "__ubsan_handle_");
}

static bool is_reserved(const struct symbol *symbol)
{
	return symbol->type == 'i' || starts_with(symbol->name, "alloclab_") ||
	       (isupper((u8)symbol->type) &&
		(symbol->name[0] == '_' || !strcmp(symbol->name, "main")));
}

const char *symbols_judge(const struct symbols *symbols, const char *shown, bool collector,
			  char *why)
{
	static const char *const needed[] = { "my_init", "my_alloc", "my_free" };
	const struct symbol *largest = NULL;
	u64 data = 0;

	for (size_t i = 0; i < symbols->all.count; i++) {
		const struct symbol *symbol = &symbols->all.items[i];

		if (is_undefined(symbol) && !may_call(symbol->name))
			return explain(
				why, "foreign-call",
				"%s: it uses %s; a plug-in may call only load, store and print",
				shown, symbol->name);
		if (!is_undefined(symbol) && is_reserved(symbol))
			return explain(why, "reserved-name", "%s: it may not define %s", shown,
				       symbol->name);
		if (!symbol_is_variable(symbol))
			continue;
		data += min_t(u64, symbol->size, U32_MAX);
		if (!largest || symbol->size > largest->size)
			largest = symbol;
	}
	if (data > STATIC_LIMIT)
		return explain(
			why, "static-data",
			"%s: it has %llu bytes of static data, %llu of them in %s; the limit is %d",
			shown, data, largest->size, largest->name, STATIC_LIMIT);
	for (size_t i = 0; !collector && i < ARRAY_SIZE(needed); i++)
		if (!symbols_find(symbols, needed[i]))
			return explain(why, "missing-function", "%s: it does not define %s()",
				       shown, needed[i]);
	return NULL;
}
