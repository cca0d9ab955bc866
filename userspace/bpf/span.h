/* SPDX-License-Identifier: GPL-2.0 */
/* The two spans of time over which `stat` counts. */
#ifndef ALLOCLAB_BPF_SPAN_H
#define ALLOCLAB_BPF_SPAN_H

#include "bpf/counters.h"

/* Runs a command, with its output on standard error. Returns its status as a shell gives it. */
int span_command(char *const *command, char *why);

/*
 * Waits for an interrupt, or for so many seconds if that is not 0. With `live`, it draws the
 * counters on the terminal meanwhile, and leaves the screen as it found it.
 */
void span_until_stopped(struct counters_bpf *counters, u64 seconds, bool live);

#endif
