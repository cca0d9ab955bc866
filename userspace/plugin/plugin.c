// SPDX-License-Identifier: GPL-2.0
/* `-a ./mine.c`: the user's own files, each built once and kept until the program ends. */
#include "plugin/plugin.h"

#include <unistd.h>

#include "plugin/remote.h"

struct own {
	struct build build;
	struct remote_plugin remote;
	pid_t maker;
	struct own *next;
};

static struct own *owns;

/* The length of FILE.c at the start of a SPEC, or 0. */
static size_t path_length(const char *spec)
{
	for (const char *at = spec; (at = strstr(at, ".c")); at++)
		if (at > spec && (!at[2] || at[2] == ':'))
			return at + 2 - spec;
	return 0;
}

bool plugin_is_named(const char *spec)
{
	return path_length(spec);
}

static void remove_builds(void)
{
	for (struct own *own = owns; own; own = own->next)
		if (own->maker == getpid())
			sandbox_close(&own->build.sandbox);
}

static int make_own(const char *path, bool module, struct own **made, char *why)
{
	struct own *own = xcalloc(1, sizeof(*own));
	int error = build_open(&own->build, &(struct recipe){ .path = path, .shown = path }, why);

	if (!error)
		error = module ? build_module(&own->build, why) : build_runner(&own->build, why);
	fputs(own->build.messages, stderr);
	if (!error && !module) {
		remote_plugin_init(&own->remote, &own->build);
		if ((error = plugin_register(&own->remote.plugin)))
			explain_why(why, "%s: %s", path,
				    error == -EEXIST ? "another plug-in has too like a name" :
						       "too many plug-ins");
	}
	if (error) {
		build_close(&own->build);
		free(own);
		return error;
	}
	if (!owns)
		atexit(remove_builds);
	own->maker = getpid();
	own->next = owns;
	*made = owns = own;
	return 0;
}

static int find_own(const char *spec, bool module, struct own **found, char *why)
{
	char *path = must(strndup(spec, path_length(spec)));
	int error = 0;

	for (*found = owns; *found; *found = (*found)->next)
		if (!strcmp((*found)->build.shown, path) && !!(*found)->build.module == module)
			break;
	if (!*found)
		error = make_own(path, module, found, why);
	free(path);
	return error;
}

int plugin_resolve(const char *spec, enum alloclab_home home, char *resolved, char *why)
{
	struct text text = text_in(resolved, ALLOCLAB_SPEC_MAX);
	char name[ALLOCLAB_NAME_MAX];
	struct own *own;

	build_name(spec, path_length(spec), name);
	text_add(&text, "%s%s", name, spec + path_length(spec));
	return home == ALLOCLAB_HOST ? find_own(spec, false, &own, why) : 0;
}

int plugin_module(const char *spec, const char **module, char *why)
{
	struct own *own;
	int error = find_own(spec, true, &own, why);

	if (!error)
		*module = own->build.module;
	return error;
}
