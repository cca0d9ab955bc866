/* SPDX-License-Identifier: GPL-2.0 */
/* What the fuzz targets share. A target takes any bytes, and aborts if a promise is broken. */
#ifndef ALLOCLAB_FUZZ_H
#define ALLOCLAB_FUZZ_H

#include "base/text.h"
#include "util/memory.h"

/* The bytes are followed by a NUL, so they can be read as a string too. */
struct input {
	const char *bytes;
	size_t size;
};

/* corpus/NAME holds the target's seeds, and each input that ever broke it. */
struct fuzz_target {
	const char *name;
	void (*run)(struct input input);
	struct fuzz_target *next;
};

extern struct fuzz_target *fuzz_targets;

/* Defines a target, and adds it to that list. */
#define FUZZ_TARGET(name)                                                 \
	static void fuzz_##name(struct input input);                      \
	static struct fuzz_target name##_target = { #name, fuzz_##name }; \
	__attribute__((constructor)) static void add_##name(void)         \
	{                                                                 \
		name##_target.next = fuzz_targets;                        \
		fuzz_targets = &name##_target;                            \
	}                                                                 \
	static void fuzz_##name(struct input input)

void fuzz_one(const struct fuzz_target *target, const void *bytes, size_t size);

#define expect(condition) ((condition) ? (void)0 : fuzz_broken(__FILE__, __LINE__, #condition))
_Noreturn void fuzz_broken(const char *file, int line, const char *condition);

/* A number from the next `count` bytes, which are zeros once the input has run out. */
u64 take_bytes(struct input *input, int count);
/* The next line, without its end. The caller frees it. */
char *take_line(struct input *input);

#endif
