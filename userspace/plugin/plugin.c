// SPDX-License-Identifier: GPL-2.0
/* `-a ./mine.c`: the user's own files, each built once and kept until the program ends. */
#include "plugin/plugin.h"

#include <unistd.h>

#include "plugin/remote.h"

struct loaded_plugin {
	struct build build;
	struct remote_plugin remote;
	pid_t owner; /* a forked child must not remove the build */
	struct loaded_plugin *next;
};

static struct loaded_plugin *loaded_plugins;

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
	for (struct loaded_plugin *plugin = loaded_plugins; plugin; plugin = plugin->next)
		if (plugin->owner == getpid())
			sandbox_close(&plugin->build.sandbox);
}

static int load_plugin(const char *path, bool module, struct loaded_plugin **made, char *why)
{
	struct loaded_plugin *plugin = xcalloc(1, sizeof(*plugin));
	int error = build_open(&plugin->build,
			       &(struct build_options){ .path = path, .shown = path }, why);

	if (!error)
		error = module ? build_module(&plugin->build, why) :
				 build_runner(&plugin->build, why);
	fputs(plugin->build.messages, stderr);
	if (!error && !module) {
		remote_plugin_init(&plugin->remote, &plugin->build);
		if ((error = plugin_register(&plugin->remote.plugin)))
			explain_why(why, "%s: %s", path,
				    error == -EEXIST ? "another plug-in has too like a name" :
						       "too many plug-ins");
	}
	if (error) {
		build_close(&plugin->build);
		free(plugin);
		return error;
	}
	if (!loaded_plugins)
		atexit(remove_builds);
	plugin->owner = getpid();
	plugin->next = loaded_plugins;
	*made = loaded_plugins = plugin;
	return 0;
}

static int find_plugin(const char *spec, bool module, struct loaded_plugin **found, char *why)
{
	char *path __free(free) = must(strndup(spec, path_length(spec)));

	for (*found = loaded_plugins; *found; *found = (*found)->next)
		if (!strcmp((*found)->build.shown, path) && !!(*found)->build.module == module)
			return 0;
	return load_plugin(path, module, found, why);
}

int plugin_resolve(const char *spec, enum alloclab_home home, char *resolved, char *why)
{
	struct text text = text_in(resolved, ALLOCLAB_SPEC_MAX);
	char name[ALLOCLAB_NAME_MAX];
	struct loaded_plugin *plugin;

	build_name(spec, path_length(spec), name);
	text_add(&text, "%s%s", name, spec + path_length(spec));
	return home == ALLOCLAB_HOST ? find_plugin(spec, false, &plugin, why) : 0;
}

int plugin_module(const char *spec, const char **module, char *why)
{
	struct loaded_plugin *plugin;
	int error = find_plugin(spec, true, &plugin, why);

	if (!error)
		*module = plugin->build.module;
	return error;
}
