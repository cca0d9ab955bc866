/* SPDX-License-Identifier: GPL-2.0 */
/* `-a ./mine.c`: turning a student's file into an allocator, in either home. */
#ifndef ALLOCLAB_PLUGIN_PLUGIN_H
#define ALLOCLAB_PLUGIN_PLUGIN_H

#include "lib/alloclab.h"

/* Is this SPEC `FILE.c` or `FILE.c:key=value,...`? */
bool plugin_is_named(const char *spec);

/*
 * Gives the SPEC to open an arena with, in `resolved` (ALLOCLAB_SPEC_MAX bytes). For the host it
 * first builds the file and registers it, once however often it is asked. In the kernel, the
 * file's module must be loaded. Compilers' messages go to standard error.
 */
int plugin_resolve(const char *spec, enum alloclab_home home, char *resolved, char *why);

/* Builds that module, for vm_options.modules. The file and its path last until the program ends. */
int plugin_module(const char *spec, const char **module, char *why);

#endif
