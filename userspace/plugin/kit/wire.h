/* SPDX-License-Identifier: GPL-2.0 */
/* What passes between alloclab and the runner, the process in which a student's code runs. */
#ifndef ALLOCLAB_LAB_WIRE_H
#define ALLOCLAB_LAB_WIRE_H

#include <stdint.h>

#define STATIC_LIMIT 256

/* Addresses in the runner travel as distances from this function of its own. */
#define WIRE_ANCHOR "alloclab_load"

enum order_kind {
	ORDER_MAP,     /* heap size, metadata size: work on a private copy of both */
	ORDER_WATCH,   /* address, size: one of the student's static variables */
	ORDER_SEAL,    /* give up the right to open files and start processes */
	ORDER_POKE,    /* offset, size, then those bytes: a client wrote them */
	ORDER_STATICS, /* then STATIC_LIMIT bytes: the watched variables' new values */
	ORDER_CALL,    /* address, three arguments */
};

struct order {
	uint64_t kind;
	uint64_t argument[4];
};

enum report_kind {
	REPORT_LOAD, /* a runner with no copy then reads the word, as 8 bytes */
	REPORT_STORE,
	REPORT_RETURN, /* then STATIC_LIMIT bytes: the watched variables' values */
	REPORT_SPIN,   /* it has run for long with no load or store, and gives up */
};

struct report {
	uint32_t kind;
	uint32_t line;
	uint64_t offset;
	uint64_t value;
};

#endif
