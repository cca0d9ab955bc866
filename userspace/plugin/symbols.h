/* SPDX-License-Identifier: GPL-2.0 */
/* What an object file defines and calls, and the rules on that for a plug-in. */
#ifndef ALLOCLAB_PLUGIN_SYMBOLS_H
#define ALLOCLAB_PLUGIN_SYMBOLS_H

#include "core/plugin/memory.h"
#include "util/memory.h"

enum symbol_kind {
	SYMBOL_UNDEFINED, /* the file uses it, and the linker must find it elsewhere */
	SYMBOL_READ_ONLY, /* code, a constant, or a bare label */
	SYMBOL_VARIABLE,
	SYMBOL_IFUNC, /* code that the loader runs, before main() */
};

struct symbol {
	const char *name;
	enum symbol_kind kind;
	bool global;
	u64 address;
	u64 size;
};

struct symbols {
	VECTOR(struct symbol) all;		       /* sorted by name */
	struct symbol *functions[NR_PLUGIN_FUNCTIONS]; /* NULL if it is not defined */
	struct Elf *elf;			       /* holds the names */
};

/* Call symbols_free() even after a failure. */
int symbols_read(struct symbols *symbols, const char *folder, const char *file, char *why);
void symbols_free(struct symbols *symbols);
struct symbol *symbols_find(const struct symbols *symbols, const char *name, enum symbol_kind kind);

/* Returns the symptom of the first rule that is broken, with `why`. */
enum symptom symbols_check(const struct symbols *symbols, const char *shown, bool collector,
			   char *why);

#endif
