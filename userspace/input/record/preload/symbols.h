/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds and rebinds the dynamic symbols of the objects that a program starts with.
 *
 * dlsym() would not do: it allocates, and it erases the error that dlerror() is holding.
 */
#ifndef ALLOCLAB_RECORD_PRELOAD_SYMBOLS_H
#define ALLOCLAB_RECORD_PRELOAD_SYMBOLS_H

#include <link.h>
#include <stdbool.h>

#pragma GCC visibility push(hidden)

struct symbol {
	const struct link_map *object;
	Elf64_Sym *entry;
	void *address; /* NULL if there is no such function */
};

/* The loader searches the program first, then this library, then the others. */
const struct link_map *object_of_program(void);
const struct link_map *object_of_ours(void);

/* These call nothing, so they work before libc or a sanitizer is ready. */
struct symbol symbol_in(const struct link_map *object, const char *name);
struct symbol symbol_from(const struct link_map *first, const char *name);
/* The definition that this library hides. */
void *symbol_next(const char *name);
/* A stand-in reaches that definition through real_NAME. */
#define DECLARE_REAL(name) static typeof(&name) real_##name;
#define BIND_REAL(name)	   real_##name = symbol_next(#name);

/* Makes the loader find `to` in its place from now on. False if the system forbids that. */
bool symbol_redirect(struct symbol symbol, void *to);
/* Does so for all that this library hides, for RTLD_DEEPBIND and dlsym() on a handle. */
void symbols_redirect_hidden(void);
/* Offers each address that the loader has bound to `replace`, and stores what it returns. */
bool symbols_rebind(void *(*replace)(const char *name, void *address));

#pragma GCC visibility pop

#endif
