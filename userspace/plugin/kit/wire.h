/* SPDX-License-Identifier: GPL-2.0 */
/* What passes between alloclab and the runner, the process in which a student's code runs. */
#ifndef ALLOCLAB_PLUGIN_WIRE_H
#define ALLOCLAB_PLUGIN_WIRE_H

#include <stdint.h>

#define STATIC_LIMIT 256

/* Addresses in the runner travel as distances from this function of its own. */
#define WIRE_ANCHOR "alloclab_load"

enum wire_command_kind {
	COMMAND_MAP,	 /* heap size, metadata size: work on a private copy of both */
	COMMAND_WATCH,	 /* address, size: one of the student's static variables */
	COMMAND_SEAL,	 /* give up the right to open files and start processes */
	COMMAND_WRITE,	 /* offset, size, then those bytes: a client wrote them */
	COMMAND_STATICS, /* then STATIC_LIMIT bytes: the watched variables' new values */
	COMMAND_CALL,	 /* address, two arguments */
};

struct wire_command {
	uint64_t kind;
	uint64_t argument[3];
};

enum wire_report_kind {
	REPORT_LOAD, /* a runner with no copy then reads the word, as 8 bytes */
	REPORT_STORE,
	REPORT_RETURN, /* then STATIC_LIMIT bytes: the watched variables' values */
	REPORT_SPIN,   /* it has run for long with no load or store, and gives up */
};

struct wire_report {
	uint32_t kind;
	uint32_t line;
	uint64_t offset;
	uint64_t value;
};

#endif
