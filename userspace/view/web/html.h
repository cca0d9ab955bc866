/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writing the page: its own files, which are built into the program, and then the tapes.
 *
 * Whatever came from the user is on a tape, and tapes are written in base64. So no name can close
 * a tag, and there is nothing to escape.
 */
#ifndef ALLOCLAB_VIEW_REPORT_HTML_H
#define ALLOCLAB_VIEW_REPORT_HTML_H

#include <stdio.h>

#include "view/web/tape.h"

void html_begin(FILE *out);
/* The page finds tapes by their order. */
int html_tape(FILE *out, const struct tape *tape);
void html_end(FILE *out);

#endif
