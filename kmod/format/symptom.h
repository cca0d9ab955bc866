/* SPDX-License-Identifier: GPL-2.0 */
/* The ways in which a student's code can fail, and the words for each. */
#ifndef ALLOCLAB_FORMAT_SYMPTOM_H
#define ALLOCLAB_FORMAT_SYMPTOM_H

#include "base/text.h"

enum symptom {
	SYMPTOM_NONE,
	SYMPTOM_FAILED, /* in a way that has no entry here */

	/* The file is refused before it runs. */
	SYMPTOM_UNREADABLE,
	SYMPTOM_FOREIGN_INCLUDE,
	SYMPTOM_COMPILE_ERROR,
	SYMPTOM_FOREIGN_CALL,
	SYMPTOM_RESERVED_NAME,
	SYMPTOM_STATIC_DATA,
	SYMPTOM_MISSING_FUNCTION,

	/* Any plug-in breaks a rule while it runs. */
	SYMPTOM_OUT_OF_BOUNDS,
	SYMPTOM_UNALIGNED_ACCESS,
	SYMPTOM_STRAY_WRITE,
	SYMPTOM_HIDDEN_STATE,
	SYMPTOM_TAMPERING,
	SYMPTOM_CRASH,
	SYMPTOM_HANG,
	SYMPTOM_TIMEOUT, /* by the wall clock, so another try may differ */

	/* An allocator gives a wrong or a poor answer. */
	SYMPTOM_METADATA,
	SYMPTOM_MISALIGNED,
	SYMPTOM_OVERLAP,
	SYMPTOM_PAYLOAD_TOUCHED,
	SYMPTOM_PAYLOAD_CHANGED,
	SYMPTOM_LOST_CONTENTS,
	SYMPTOM_LOST_TAIL,
	SYMPTOM_NO_MEMORY,
	SYMPTOM_MISPLACED,
	SYMPTOM_TOO_COSTLY,
	SYMPTOM_BELOW_TARGET, /* correct, and worth part of the marks */

	/* A collector leaves a wrong heap. */
	SYMPTOM_LIVE_LOST,
	SYMPTOM_GARBAGE_KEPT,
	SYMPTOM_OBJECT_CHANGED,
	SYMPTOM_MARK_LEFT,
	SYMPTOM_NOT_MERGED,
	SYMPTOM_BAD_CHUNK,
	SYMPTOM_STALE_REFERENCE,
	SYMPTOM_COPIED_TWICE,

	/* A guest's kernel complains. */
	SYMPTOM_PANIC,
	SYMPTOM_KASAN,
	SYMPTOM_KERNEL_WARNING,

	NR_SYMPTOMS,
};

struct symptom_words {
	const char *name;
	bool specific;	   /* it points at its own cause, where others could come from anywhere */
	const char *cause; /* the usual one, or NULL */
};

extern const struct symptom_words symptoms[NR_SYMPTOMS];

/* For a name that arrives as text, from a guest or from the kernel. */
enum symptom symptom_named(const char *name, size_t length);

struct plugin_fault {
	enum symptom symptom;
	char message[ALLOCLAB_MESSAGE_MAX]; /* for people: the symptom's name, and what happened */
};

/* Does nothing if there is a fault already, since the first is the cause of the others. */
__printf(3, 4) void plugin_fault_set(struct plugin_fault *fault, enum symptom symptom,
				     const char *format, ...);

#endif
