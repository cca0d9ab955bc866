/* SPDX-License-Identifier: GPL-2.0 */
/* A request as it is typed into debugfs. */
#ifndef ALLOCLAB_REQUEST_LINE_H
#define ALLOCLAB_REQUEST_LINE_H

#include "base/text.h"

/*
 * Reads one line, and moves *text to the next. A blank line or a comment leaves request->op 0.
 * If the line is no request, adds the cause to `complaint` and returns false.
 */
bool request_line_read(const char **text, struct alloclab_request *request, struct text *complaint);

/* Whether more text could yet make a request of `text`, which has no line end. It errs to yes. */
bool request_line_may_go_on(const char *text);

#endif
