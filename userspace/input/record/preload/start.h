/* SPDX-License-Identifier: GPL-2.0 */
/* Setting the library up in a program. */
#ifndef ALLOCLAB_RECORD_PRELOAD_START_H
#define ALLOCLAB_RECORD_PRELOAD_START_H

#include <stdbool.h>

#include "input/record/environment.h"

#pragma GCC visibility push(hidden)

extern bool started;
/* Our constructor has run, and so have those of the libraries that the program is linked to. */
extern bool loaded;
extern struct preload preload;

/* Runs at the first call to any stand-in, or as the library loads: before there is any thread. */
void start(void);

/* Each finds the functions that its file stands in for. */
void malloc_bind(void);
void exec_bind(void);
/* False if the system forbids rebinding the allocator's own functions. */
bool hooks_install(void);
/* Whether an allocator with such functions has been loaded since. */
bool hooks_missed(void);
/* Whether this code belongs to an allocator that has such functions. */
bool is_allocator(const void *code);

#pragma GCC visibility pop

#endif
