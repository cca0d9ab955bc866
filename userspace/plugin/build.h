/* SPDX-License-Identifier: GPL-2.0 */
/* Building a file written against alloclab_plugin.h, and holding it to the rules. */
#ifndef ALLOCLAB_PLUGIN_BUILD_H
#define ALLOCLAB_PLUGIN_BUILD_H

#include "plugin/sandbox.h"
#include "plugin/symbols.h"

struct build_options {
	const char *path;
	const char *shown; /* the path as messages give it */
	bool collector;	   /* it need not define an allocator's functions */
	bool confined;
};

struct build {
	struct sandbox sandbox;
	char name[ALLOCLAB_NAME_MAX]; /* the allocator's, and its file's in the sandbox */
	char *shown;
	u64 digest;		/* of the source */
	struct symbols symbols; /* after build_runner(), with their places in the runner */
	char *messages;		/* the compiler's; never NULL */
	enum symptom symptom;	/* set if the student's file is why a step failed */
	char *module;		/* after build_module() */
};

/* Compiles and checks the file. Call build_close() even after a failure. */
int build_open(struct build *build, const struct build_options *options, char *why);
void build_close(struct build *build);

/* Each makes one way to run it: BUILD_RUNNER in the sandbox, or a module for the stock guest. */
#define BUILD_RUNNER "./runner"
int build_runner(struct build *build, char *why);
int build_module(struct build *build, char *why);

/* The name under which the file at this path is registered. */
void build_name(const char *shown, size_t length, char *name);

#endif
