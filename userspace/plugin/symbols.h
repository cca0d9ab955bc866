/* SPDX-License-Identifier: GPL-2.0 */
/* What an object file defines and calls, and the rules on that for a plug-in. */
#ifndef ALLOCLAB_LAB_SYMBOLS_H
#define ALLOCLAB_LAB_SYMBOLS_H

#include "plugin/sandbox.h"
#include "util/memory.h"

struct symbol {
	const char *name;
	char type; /* nm's letter */
	u64 address;
	u64 size;
};

struct symbols {
	VECTOR(struct symbol) all;
	char *listing; /* holds the names */
};

int symbols_read(struct symbols *symbols, const struct sandbox *sandbox, const char *file,
		 char *why);
void symbols_free(struct symbols *symbols);

/* A defined symbol, or NULL. */
const struct symbol *symbols_find(const struct symbols *symbols, const char *name);
bool symbol_is_variable(const struct symbol *symbol);

/* The symptom of the first rule that is broken, with `why`; or NULL. */
const char *symbols_judge(const struct symbols *symbols, const char *shown, bool collector,
			  char *why);

#endif
