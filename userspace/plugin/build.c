// SPDX-License-Identifier: GPL-2.0
/* From a student's file to a runner or a module. Each step works on a copy, in a sandbox. */
#include "plugin/build.h"

#include "base/random.h"
#include "plugin/kit/wire.h"
#include "plugin/student.h"
#include "util/paths.h"
#include "util/word_list.h"

#define HEADER	      "alloclab_plugin.h"
#define MESSAGE_LIMIT 4000

/* Fixed addresses let an audit carry static pointers from one runner to another. */
#define COMMON_FLAGS "cc", "-std=gnu11", "-O1", "-fno-pie", "-Ikit"
#define STUDENT_FLAGS                                                                              \
	COMMON_FLAGS, "-Wall", "-Wno-unused-function", SAME_ERRORS, "-nostdinc", "-ffreestanding", \
		"-fno-common", "-fno-stack-protector", "-fvisibility=hidden",                      \
		"-fno-optimize-sibling-calls", "-fno-strict-aliasing",                             \
		"-fno-sanitize-recover=all", "-fsanitize-coverage=trace-pc"

void build_name(const char *shown, size_t length, char *name)
{
	size_t skip = length > 2 && !strncmp(shown, "./", 2) ? 2 : 0;

	if (length - skip >= ALLOCLAB_NAME_MAX)
		skip = length - (ALLOCLAB_NAME_MAX - 1);
	for (size_t i = skip; i < length; i++) {
		bool plain = isalnum((u8)shown[i]) || (i > skip && strchr(".-", shown[i]));

		*name++ = plain ? shown[i] : '_';
	}
	*name = '\0';
}

/* Keeps a compiler's messages, with the student's path in place of the copy's name. */
static int keep_messages(struct build *build, int error, char *output, char *why)
{
	struct text text = text_in(build->messages, MESSAGE_LIMIT);
	size_t length = strlen(build->name);
	char *rest = output, *line;

	while ((line = strsep(&rest, "\n")) && (rest || *line)) {
		if (!strncmp(line, build->name, length) && line[length] == ':')
			text_add(&text, "%s%s\n", build->shown, line + length);
		else
			text_add(&text, "%s\n", line);
	}
	free(output);
	if (error == -ETIMEDOUT)
		build->symptom = SYMPTOM_TIMEOUT;
	if (error == -ENOEXEC)
		build->symptom =
			explain(why, SYMPTOM_COMPILE_ERROR, "%s does not compile", build->shown);
	return error;
}

/* A compiler that fails on an empty file is this machine's fault, and must cost no marks. */
static int check_compiler(const struct sandbox *sandbox, const char *sanitizers, char *why)
{
	const char *argv[] = { STUDENT_FLAGS, sanitizers, "-xc", "-c", "/dev/null", NULL };
	char *output __free(free) = NULL;
	int error = sandbox_tool(sandbox, argv, &output, why);

	if (error == -ENOEXEC)
		error = explain(why, -EIO, "cc cannot compile even an empty file: %s", output);
	return error;
}

static int compile(struct build *build, const char *sanitizers, char *why)
{
	char *prefixes __free(free) = xasprintf("-fdebug-prefix-map=%s=.", build->sandbox.folder),
		       *output;
	const char *argv[] = { STUDENT_FLAGS, sanitizers, "-g1",       prefixes, "-c",
			       build->name,   "-o",	  "student.o", NULL };
	int error = sandbox_tool(&build->sandbox, argv, &output, why);

	if (error == -ENOEXEC)
		error = check_compiler(&build->sandbox, sanitizers, why) ?: error;
	return keep_messages(build, error, output, why);
}

static int copy_kit(const struct sandbox *sandbox, char *why)
{
	static const char *const files[] = { "kit/alloclab_plugin.h", "kit/wire.h",
					     "kit/runner.c" };
	int error = 0;

	for (size_t i = 0; !error && i < ARRAY_SIZE(files); i++) {
		char *path __free(free) = project_path("userspace/plugin/%s", files[i]);

		error = sandbox_copy(sandbox, files[i], path, why);
	}
	return error;
}

static int copy_source(struct build *build, const char *path, char *why)
{
	struct content source __free(content) = { 0 };
	int error = student_read(path, build->shown, &source, why);

	if (error)
		build->symptom = SYMPTOM_UNREADABLE;
	else if ((error = student_check_includes(&source, build->shown, HEADER, why)))
		build->symptom = SYMPTOM_FOREIGN_INCLUDE;
	else
		error = sandbox_put(&build->sandbox, build->name, &source, why);
	build->digest = random_stir(0, source.bytes, source.size);
	return error;
}

int build_open(struct build *build, const struct build_options *options, char *why)
{
	int error;

	*build = (struct build){
		.shown = xstrdup(options->shown),
		.messages = xcalloc(MESSAGE_LIMIT, 1),
	};
	build_name(options->shown, strlen(options->shown), build->name);
	error = sandbox_open(&build->sandbox, options->confined, why);
	error = error ?: copy_source(build, options->path, why);
	error = error ?: copy_kit(&build->sandbox, why);
	error = error ?: compile(build, "-fsanitize=undefined", why);
	error = error ?: symbols_read(&build->symbols, build->sandbox.folder, "student.o", why);
	if (error)
		return error;
	build->symptom = symbols_check(&build->symbols, build->shown, options->collector, why);
	return build->symptom ? -EPERM : 0;
}

void build_close(struct build *build)
{
	sandbox_close(&build->sandbox);
	symbols_free(&build->symbols);
	free(build->shown);
	free(build->messages);
	free(build->module);
}

/* Turns an address into a distance from the runner's anchor. The linker may drop a symbol. */
static void place(struct symbol *own, const struct symbols *linked, const struct symbol *anchor)
{
	const struct symbol *placed = symbols_find(linked, own->name, own->kind);

	if (placed)
		own->address = placed->address - anchor->address;
	else
		own->kind = SYMBOL_UNDEFINED;
}

static int place_symbols(struct build *build, char *why)
{
	struct symbols *own = &build->symbols, linked;
	int error = symbols_read(&linked, build->sandbox.folder, BUILD_RUNNER, why);
	const struct symbol *anchor = symbols_find(&linked, WIRE_ANCHOR, SYMBOL_READ_ONLY);

	if (!error && !anchor)
		error = explain(why, -EIO, "the runner has no " WIRE_ANCHOR);
	for (enum plugin_function i = 0; !error && i < NR_PLUGIN_FUNCTIONS; i++)
		if (own->functions[i])
			place(own->functions[i], &linked, anchor);
	for (size_t i = 0; !error && i < own->all.count; i++)
		if (own->all.items[i].kind == SYMBOL_VARIABLE)
			place(&own->all.items[i], &linked, anchor);
	symbols_free(&linked);
	return error;
}

/* AddressSanitizer reserves terabytes of addresses, so it cannot run under a limit on memory. */
int build_runner(struct build *build, char *why)
{
	const char *sanitizers =
		build->sandbox.confined ? "-fsanitize=undefined" : "-fsanitize=address,undefined";
	const char *argv[] = { COMMON_FLAGS, "-no-pie", sanitizers,   "runner.o",
			       "student.o",  "-o",	BUILD_RUNNER, NULL };
	const char *first[] = { COMMON_FLAGS, "-c", "kit/runner.c", "-o", "runner.o", NULL };
	char *compiled __free(free) = NULL, *linked __free(free) = NULL;
	int error = build->sandbox.confined ? 0 : compile(build, sanitizers, why);

	error = error ?: sandbox_tool(&build->sandbox, first, &compiled, why);
	error = error ?: sandbox_tool(&build->sandbox, argv, &linked, why);
	if (error == -ENOEXEC && !build->symptom)
		return explain(why, -EIO, "cannot link with the compiler's sanitizers: %s",
			       linked ?: compiled);
	return error ?: place_symbols(build, why);
}

int build_module(struct build *build, char *why)
{
	char *kit __free(free) = project_path("userspace/plugin/kit"), *output;
	words_t arguments __free(words) = { 0 };
	int error;

	words_add(&arguments, "%s/module_start.c", kit);
	words_add(&arguments, "%s", build->name);
	words_add(&arguments, "%s/module_end.c", kit);
	words_add(&arguments, "%s/module.c", kit);
	words_add(&arguments, "-I%s", kit);
	words_extend(&arguments, CHOICES("-Wno-missing-prototypes", "-Wno-unused-function"));
	words_add(&arguments, "-DPLUGIN_NAME=\"%s\"", build->name);
	words_add(&arguments, "-DHAS_METADATA=%d", !!build->symbols.functions[MY_METADATA]);
	words_add(&arguments, "-DHAS_REALLOC=%d", !!build->symbols.functions[MY_REALLOC]);
	build->module = xasprintf("%s/plugin_%s.ko", build->sandbox.folder, build->name);
	for (char *at = strrchr(build->module, '/'); strcmp(at, ".ko"); at++)
		if (*at == '.')
			*at = '_';
	error = sandbox_kbuild(&build->sandbox, "stock", build->module, words_of(&arguments),
			       &output, why);
	return keep_messages(build, error, output, why);
}
