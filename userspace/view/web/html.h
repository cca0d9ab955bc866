/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writing the page: its own files, which are built into the program, and then sections of data.
 *
 * Whatever came from the user is in a section, and sections are written in base64. So no name can
 * close a tag, and there is nothing to escape.
 */
#ifndef ALLOCLAB_VIEW_WEB_HTML_H
#define ALLOCLAB_VIEW_WEB_HTML_H

#include "view/web/buffer.h"

void html_begin(FILE *out);
/* The page finds sections by their order. */
void html_section(FILE *out, const struct buffer *section);
void html_end(FILE *out);

#endif
