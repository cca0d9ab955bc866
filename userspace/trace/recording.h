/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Turns a recording's addresses into names, which are reused so that memory follows live blocks.
 *
 * A recording starts late and ends early, so it frees blocks that it never saw allocated, and
 * hands out addresses that it never saw freed. Neither is the program's fault.
 */
#ifndef ALLOCLAB_TRACE_RECORDING_H
#define ALLOCLAB_TRACE_RECORDING_H

#include "trace/reader.h"

/* A null pointer: the one key that no map holds. */
#define NO_ADDRESS U64_MAX

void recorded_alloc(struct source *source, u64 address, u64 size);
void recorded_free(struct source *source, u64 address);
void recorded_realloc(struct source *source, u64 from, u64 to, u64 size);
/* The address space is gone, and every block with it. */
void recorded_exec(struct source *source);
/* Blames the current line's steps on this caller. */
void recorded_caller(struct source *source, struct word caller);

/* A hexadecimal digit's value plus one; 0 for any other byte. */
extern const u8 hex_digits[256];

/* Reads digits of base 10 or 16, or of 16 after 0x, and moves *rest past them. */
bool take_number(const char **rest, unsigned int base, u64 *number);

#endif
