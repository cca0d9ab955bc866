// SPDX-License-Identifier: GPL-2.0
/* Joins the recording that the environment names, and then hides it from the program. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "input/record/preload/chunk.h"
#include "input/record/preload/log.h"
#include "input/record/preload/start.h"
#include "input/record/preload/symbols.h"

bool started, loaded;
struct preload preload;

static void join(const char *variable)
{
	/* A program may write its title over the strings that it started with. */
	static char path[PATH_MAX];
	const struct link_map *program = object_of_program();
	char *comma;
	uint64_t ticket = strtoull(variable, &comma, 10);

	if (*comma != ',' || strlen(comma + 1) >= sizeof(path))
		return;
	memcpy(path, comma + 1, strlen(comma + 1) + 1);
	preload = (struct preload){ object_of_ours()->l_name, path };
	spool_attach(path);
	if (!spool)
		return;
	log_start(ticket);
	/* Only a sanitizer replaces this function of the loader's as well. */
	if (symbol_in(program, "malloc").address)
		log_gap(symbol_in(program, "__tls_get_addr").address ? GAP_SANITIZER :
								       GAP_OWN_MALLOC);
	if (!hooks_install())
		log_gap(GAP_HOOKS);
	symbols_redirect_hidden();
}

void start(void)
{
	static bool bound;
	const char *variable;
	int saved_errno;

	if (!bound) {
		malloc_bind();
		exec_bind();
		bound = true;
	}
	/* A sanitizer allocates even before libc has set this. */
	if (!environ)
		return;
	started = true;
	saved_errno = errno;
	variable = environment_get(environ, SPOOL_VARIABLE);
	if (variable)
		join(variable);
	errno = saved_errno;
}

/* The kernel puts it after the first environment. Returns its size. */
static size_t find_auxiliary_vector(char **first_environment, const Elf64_auxv_t **vector)
{
	size_t count = 0;

	while (*first_environment)
		first_environment++;
	while (!*first_environment)
		first_environment++;
	*vector = (const void *)first_environment;
	while ((*vector)[count++].a_type != AT_NULL)
		continue;
	return count * sizeof(**vector);
}

/*
 * The old array is left as it is, for runtimes such as Go's that exec without libc. The new one is
 * followed by the auxiliary vector too, since some programs look for it there.
 */
static void hide_variables(char **first_environment)
{
	const Elf64_auxv_t *vector;
	size_t capacity = environment_size(environ, &preload);
	size_t vector_size = find_auxiliary_vector(first_environment, &vector);
	char **at = mmap(NULL, 2 * capacity * sizeof(*at) + vector_size, PROT_READ | PROT_WRITE,
			 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
	     **kept;

	if (at == MAP_FAILED)
		return;
	kept = environment_remove(environ, &preload, at);
	environ = at += capacity;
	while ((*at++ = *kept++))
		continue;
	memcpy(at, vector, vector_size);
}

__attribute__((constructor)) static void load(int argc, char **argv)
{
	if (!started)
		start();
	loaded = true;
	if (preload.spool)
		hide_variables(argv + argc + 1);
}

__attribute__((destructor)) static void unload(void)
{
	if (spool && hooks_missed())
		log_gap(GAP_LATE_ALLOCATOR);
	log_finish(true);
}
