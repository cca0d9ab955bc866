/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The wording of events and failures, as templates. The terminal fills them in with message_add().
 * A report carries the same table, and the page fills them in with format() in text.js.
 *
 * In a template, {name} stands for a value. A letter after a colon says how to write it:
 *
 *   {size:K}    as a script spells a size: 100, 4K
 *   {other:@}   as a reference: @16, nil
 *   {blocks:s}  "s", unless the value is 1
 */
#ifndef ALLOCLAB_VIEW_MESSAGES_H
#define ALLOCLAB_VIEW_MESSAGES_H

#include <jansson.h>

#include "base/text.h"

/* An event's type is also the id of its message. These are the others. */
enum message_id {
	MESSAGE_NEW_OBJECT = ALLOCLAB_EVENT_END,
	MESSAGE_RESIZED,
	MESSAGE_ROOT_SET,
	MESSAGE_WASTED,
	MESSAGE_TOO_LITTLE,
	MESSAGE_ONE_BLOCK,
	MESSAGE_NEEDS_MORE,
	MESSAGE_FRAGMENTED,
	MESSAGE_ROUNDING,
	MESSAGE_HELD_BACK,
	MESSAGE_END
};

/* A form that nothing shows is NULL. */
struct message {
	const char *clause; /* in the explanation of a request */
	const char *label;  /* on the page's button for an event */
	const char *log;    /* among the latest requests in `watch` */
};

extern const struct message messages[MESSAGE_END];

/* A list of these ends with a NULL name. */
struct message_value {
	const char *name;
	u64 number;
	const char *word; /* written in place of the number, unless it is NULL */
};

void message_add(struct text *text, const char *template, const struct message_value *values);
/* The values are the event's fields, and also {wasted}, {blocks} and {status}. */
void message_add_event(struct text *text, const char *template, const struct alloclab_event *event);
/* Why a request was rejected. */
const char *rejection_text(const struct alloclab_result *result);
/* For the page: the messages, and the names of the statuses, phases and colours. */
json_t *messages_json(void);

#endif
