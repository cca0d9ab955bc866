/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a long recording on a second thread, while the first replays what it has read. */
#ifndef ALLOCLAB_READ_AHEAD_H
#define ALLOCLAB_READ_AHEAD_H

#include "input/read/source.h"

struct ahead;

/*
 * Until ahead_stop(), the source is the thread's: others may ask it only for its name, and to
 * spell a step or a site. NULL if this source does not suit.
 */
struct ahead *ahead_start(struct source *source);
void ahead_stop(struct ahead *ahead);

/* Like source_read(); it gives source_progress() too. */
int ahead_read(struct ahead *ahead, const struct step **steps, double *progress, char *why);

#endif
