// SPDX-License-Identifier: GPL-2.0
/*
 * Reads an object file's symbols, and checks the rules on static data and foreign calls. A student
 * can steer the assembler, so nothing in the file is taken to be well formed.
 */
#include "plugin/symbols.h"

#include "plugin/kit/wire.h"
#include "util/elf_file.h"
#include "util/strings.h"

/* A runner has a few thousand, most of them the sanitizers'. */
#define SYMBOL_LIMIT 1000000

static enum symbol_kind kind_of(Elf *elf, const GElf_Sym *entry, const char *name)
{
	GElf_Shdr section;

	if (entry->st_shndx == SHN_UNDEF)
		return SYMBOL_UNDEFINED;
	if (GELF_ST_TYPE(entry->st_info) == STT_GNU_IFUNC)
		return SYMBOL_IFUNC;
	/* clang names its sanitizer's own data __unnamed_N. */
	if (!entry->st_size || starts_with(name, "__unnamed_"))
		return SYMBOL_READ_ONLY;
	/* What lies in no ordinary section, as a common symbol does, counts as writable. */
	if (entry->st_shndx >= SHN_LORESERVE ||
	    !gelf_getshdr(elf_getscn(elf, entry->st_shndx), &section))
		return SYMBOL_VARIABLE;
	return section.sh_flags & SHF_WRITE ? SYMBOL_VARIABLE : SYMBOL_READ_ONLY;
}

/* Returns what is wrong with the file, or NULL. */
static const char *read_table(struct symbols *symbols)
{
	Elf *elf = symbols->elf;
	GElf_Shdr header, second;
	Elf_Scn *table = next_elf_section(elf, NULL, SHT_SYMTAB, &header);
	Elf_Data *data = elf_getdata(table, NULL);
	GElf_Sym entry;

	if (!data || next_elf_section(elf, table, SHT_SYMTAB, &second))
		return "it is not an ELF file with one symbol table";
	/* Entry 0 is always empty. gelf_getsym() fails past the last. */
	for (int i = 1; gelf_getsym(data, i, &entry); i++) {
		const char *name = elf_strptr(elf, header.sh_link, entry.st_name);

		if (!name)
			return "a symbol's name is damaged";
		if (i > SYMBOL_LIMIT)
			return "it has too many symbols";
		if (GELF_ST_TYPE(entry.st_info) == STT_FILE)
			continue;
		*vector_push(&symbols->all) = (struct symbol){
			.name = name,
			.kind = kind_of(elf, &entry, name),
			.global = GELF_ST_BIND(entry.st_info) != STB_LOCAL,
			.address = entry.st_value,
			.size = entry.st_size,
		};
	}
	return NULL;
}

/* The order makes each message the same with any compiler. The limit bounds the time. */
static int by_name(const void *one, const void *other)
{
	const struct symbol *a = one, *b = other;

	return strncmp(a->name, b->name, ALLOCLAB_MESSAGE_MAX);
}

int symbols_read(struct symbols *symbols, const char *folder, const char *file, char *why)
{
	char *path __free(free) = xasprintf("%s/%s", folder, file);
	const char *problem;

	*symbols = (struct symbols){ .elf = open_elf(path) };
	problem = read_table(symbols);
	if (problem)
		return explain(why, -EIO, "cannot read %s: %s", file, problem);
	if (symbols->all.count)
		qsort(symbols->all.items, symbols->all.count, sizeof(struct symbol), by_name);
	for (enum plugin_function i = 0; i < NR_PLUGIN_FUNCTIONS; i++)
		symbols->functions[i] =
			symbols_find(symbols, plugin_functions[i].name, SYMBOL_READ_ONLY);
	return 0;
}

void symbols_free(struct symbols *symbols)
{
	free(symbols->all.items);
	elf_end(symbols->elf);
}

struct symbol *symbols_find(const struct symbols *symbols, const char *name, enum symbol_kind kind)
{
	for (size_t i = 0; i < symbols->all.count; i++)
		if (symbols->all.items[i].kind == kind && !strcmp(symbols->all.items[i].name, name))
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
	return symbol->kind == SYMBOL_IFUNC || starts_with(symbol->name, "alloclab_") ||
	       (symbol->global && (symbol->name[0] == '_' || !strcmp(symbol->name, "main")));
}

enum symptom symbols_check(const struct symbols *symbols, const char *shown, bool collector,
			   char *why)
{
	const struct symbol *largest = NULL;
	u64 data = 0;

	for (size_t i = 0; i < symbols->all.count; i++) {
		const struct symbol *symbol = &symbols->all.items[i];

		if (symbol->kind == SYMBOL_UNDEFINED && !may_call(symbol->name))
			return explain(
				why, SYMPTOM_FOREIGN_CALL,
				"%s: it uses %s; a plug-in may call only load, store and print",
				shown, symbol->name);
		if (symbol->kind != SYMBOL_UNDEFINED && is_reserved(symbol))
			return explain(why, SYMPTOM_RESERVED_NAME, "%s: it may not define %s",
				       shown, symbol->name);
		if (symbol->kind != SYMBOL_VARIABLE)
			continue;
		data += min_t(u64, symbol->size, U32_MAX);
		if (!largest || symbol->size > largest->size)
			largest = symbol;
	}
	if (data > STATIC_LIMIT)
		return explain(
			why, SYMPTOM_STATIC_DATA,
			"%s: it has %llu bytes of static data, %llu of them in %s; the limit is %d",
			shown, data, largest->size, largest->name, STATIC_LIMIT);
	for (enum plugin_function i = 0; !collector && i < NR_PLUGIN_FUNCTIONS; i++)
		if (plugin_functions[i].required && !symbols->functions[i])
			return explain(why, SYMPTOM_MISSING_FUNCTION, "%s: it does not define %s()",
				       shown, plugin_functions[i].name);
	return SYMPTOM_NONE;
}
