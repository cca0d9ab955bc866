/* SPDX-License-Identifier: GPL-2.0 */
/* Trying a plug-in, of either kind, on a test's steps. */
#ifndef ALLOCLAB_LAB_TRIAL_H
#define ALLOCLAB_LAB_TRIAL_H

#include "plugin/remote.h"
#include "course/lab/verdict.h"
#include "lib/alloclab.h"

/*
 * Runs the steps, and if they fail, shrinks them in place. Returns 0 unless the lab or the machine
 * is at fault. `plugin` is the registered host plug-in for test->file; NULL in a guest, where its
 * module is loaded.
 */
int try_allocator(const struct test *test, struct remote_plugin *plugin, struct steps *steps,
		  struct verdict *verdict, char *why);
int try_collector(const struct test *test, struct remote_plugin *plugin, struct steps *steps,
		  struct verdict *verdict, char *why);

/* Adds the end of what a plug-in's latest runner printed, if anything, to an account. */
void tell_printed(const struct remote_plugin *plugin, FILE *out);

#endif
