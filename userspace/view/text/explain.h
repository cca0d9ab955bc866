/* SPDX-License-Identifier: GPL-2.0 */
/* One line on what a request did, from its result and its events. */
#ifndef ALLOCLAB_VIEW_EXPLAIN_H
#define ALLOCLAB_VIEW_EXPLAIN_H

#include "view/text/events.h"
#include "view/text/terminal.h"

/* The heap as the latest failure found it. Starts zeroed. */
struct space {
	u64 bytes[FILL_END];
	u64 largest_free;
	u64 cursor; /* of the events, just after that failure's own; or 0 */
};

/* `lab` is as the request left it. */
void explain_request(struct alloclab *lab, const struct alloclab_request *request,
		     const struct alloclab_result *result, const struct events *events,
		     struct space *space, struct text *text);

#endif
