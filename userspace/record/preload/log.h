/* SPDX-License-Identifier: GPL-2.0 */
/* One process's log. Nothing here allocates. */
#ifndef ALLOCLAB_RECORD_PRELOAD_LOG_H
#define ALLOCLAB_RECORD_PRELOAD_LOG_H

#include <stdbool.h>
#include <stddef.h>

#pragma GCC visibility push(hidden)

/* Takes the log's lock. Returns false, holding nothing, if this call is not to be recorded. */
bool log_enter(void);
/* `sign` is mtrace's: + - < > or !. These two leave errno alone. */
void log_write(const void *caller, char sign, const void *block, size_t size);
void log_leave(void);

#pragma GCC visibility pop

#endif
