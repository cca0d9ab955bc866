/* SPDX-License-Identifier: GPL-2.0 */
/* Quoting output that is not ours, behind a margin so that it cannot pass for a score. */
#ifndef ALLOCLAB_CHECK_QUOTE_H
#define ALLOCLAB_CHECK_QUOTE_H

#include "plugin/remote.h"

const char *last_lines(const char *text, size_t lines);
void quote_first_lines(const char *text, size_t lines, FILE *out);
void quote_last_lines(const char *text, size_t lines, FILE *out);
/* From the first warning on, without the registers. */
void quote_kernel_log(const char *log, FILE *out);
/* The end of what its latest runner printed, if anything. `plugin` may be NULL. */
void quote_plugin_output(const struct remote_plugin *plugin, FILE *out);

#endif
