/* SPDX-License-Identifier: GPL-2.0 */
/* Reading a file that a student wrote. */
#ifndef ALLOCLAB_PLUGIN_STUDENT_H
#define ALLOCLAB_PLUGIN_STUDENT_H

#include "util/files.h"

#define SOURCE_LIMIT (256U << 10)

/*
 * Invalid C that newer compilers refuse, and older ones only warn of. These are errors everywhere,
 * and no other warning is, so that a grade does not depend on the compiler's version.
 */
#define SAME_ERRORS                                                                                \
	"-Werror=implicit-function-declaration", "-Werror=implicit-int", "-Werror=int-conversion", \
		"-Werror=incompatible-pointer-types", "-Werror=return-type"

/* Drops a byte-order mark and carriage returns. Refuses what is too long, or is not text. */
int student_read(const char *path, const char *shown, struct content *source, char *why);

/*
 * Refuses C that would make a compiler read another file: it may include `header` alone, or if
 * that is NULL any header by a plain name.
 */
int student_check_includes(const struct content *source, const char *shown, const char *header,
			   char *why);

#endif
