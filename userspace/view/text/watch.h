/* SPDX-License-Identifier: GPL-2.0 */
/* The live view of an arena that other programs are using. */
#ifndef ALLOCLAB_VIEW_WATCH_H
#define ALLOCLAB_VIEW_WATCH_H

#include "lib/alloclab.h"

/*
 * Draws on standard output every `interval_ms`: over the whole screen of a terminal, and into a
 * pipe only when something has happened. Returns after `frames` pictures, unless that is 0, or on
 * q, Ctrl-C or a signal.
 */
int watch_arena(struct alloclab *lab, unsigned int interval_ms, __u64 frames);

#endif
