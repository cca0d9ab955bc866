/* SPDX-License-Identifier: GPL-2.0 */
/* Following an arena's events: those since the last look, with each cause before its effects. */
#ifndef ALLOCLAB_VIEW_EVENTS_H
#define ALLOCLAB_VIEW_EVENTS_H

#include "lib/alloclab.h"
#include "util/memory.h"

/* Starts zeroed. The owner frees `latest.items`. */
struct events {
	VECTOR(struct alloclab_event) latest;
	u64 lost; /* before `latest`, because the arena's log was too short */
	u64 cursor;
};

/* Replaces `latest` with what has happened since the last call. */
int events_read(struct events *events, struct alloclab *lab);

#endif
