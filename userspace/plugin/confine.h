/* SPDX-License-Identifier: GPL-2.0 */
/* Limits the files and the system calls that a sandboxed process may use. */
#ifndef ALLOCLAB_PLUGIN_CONFINE_H
#define ALLOCLAB_PLUGIN_CONFINE_H

enum confinement {
	CONFINE_TOOL,	 /* a compiler: honest, but working on hostile input */
	CONFINE_KBUILD,	 /* likewise, and it needs the project's headers and the user's cache */
	CONFINE_PROGRAM, /* a student's code */
};

/*
 * For good, keeps this process from the network and from all files but the system's programs and
 * libraries, the working folder, and for Kbuild `cache`. Returns 0 or a negative errno.
 */
int confine(enum confinement kind, const char *cache);

#endif
