// SPDX-License-Identifier: GPL-2.0
/* Calls the scripts in userspace/setup, which fetch and build what a guest is made of. */
#include "util/child.h"
#include "util/outfile.h"
#include "util/paths.h"
#include "guest/guest.h"

static void add_script(words_t *command, const char *name)
{
	char *path __free(free) = project_path("userspace/setup/%s", name);

	words_add(command, "%s", path);
}

/* The kernel as the scripts name it: NAME:ARCH, or a build tree's path. */
static void add_kernel(words_t *command, const struct vm_options *options)
{
	if (options->build_tree)
		words_add(command, "%s/", options->build_tree);
	else
		words_add(command, "%s:%s", options->kernel ?: "stock", options->arch ?: "");
}

int find_parts(struct guest *guest)
{
	const struct vm_options *options = guest->options;
	words_t command __free(words) = { 0 };
	int status;

	add_script(&command, "guest");
	if (options->kunit)
		words_add(&command, "--kunit");
	add_kernel(&command, options);
	if (options->build_tree)
		words_add(&command, "%s", options->kernel ?: "");
	status = child_read_lines(words_of(&command), &guest->parts);
	/* The script has said why. */
	return status || guest->parts.count != PART_COUNT ? -ENOENT : 0;
}

int vm_build_module(const struct vm_options *options, const char *output,
		    const char *const *arguments)
{
	words_t command __free(words) = { 0 }, ignored __free(words) = { 0 };
	int status;

	add_script(&command, "extra-module");
	add_kernel(&command, options);
	words_add(&command, "%s", output);
	words_extend(&command, arguments);
	status = child_read_lines(words_of(&command), &ignored);
	if (status == 1)
		return -ENOEXEC;
	return status ? -EIO : 0;
}

static int run_quietly(const char *script, const char *first, const char *second)
{
	words_t command __free(words) = { 0 }, ignored __free(words) = { 0 };

	add_script(&command, script);
	words_extend(&command, (const char *[]){ first, second, NULL });
	return child_read_lines(words_of(&command), &ignored) ? -EIO : 0;
}

static int pack_bundle(const char *path, const struct vm_options *options)
{
	char why[ALLOCLAB_MESSAGE_MAX];
	words_t command __free(words) = { 0 };
	struct outfile bundle;
	int error, status = 0;
	pid_t script;

	add_script(&command, "bundle");
	words_add(&command, "pack");
	add_kernel(&command, options);
	error = outfile_open(&bundle, path, why);
	error = error ?: child_run(command.items, fileno(bundle.stream), &script, &status, why);
	if (error || status)
		outfile_abandon(&bundle);
	else
		error = outfile_commit(&bundle, why);
	if (error)
		fprintf(stderr, "alloclab: %s\n", why);
	else if (!status)
		fprintf(stderr, "alloclab: wrote %s; `alloclab vm --unpack FILE` takes it in\n",
			path);
	return error ?: status ? -EIO : 0;
}

int vm_bundle(const char *action, const char *file, const struct vm_options *options)
{
	if (!strcmp(action, "pack"))
		return pack_bundle(file, options);
	return run_quietly("bundle", action, file);
}

bool vm_kernel_is_cached(const char *name)
{
	return !run_quietly("kernel", "--if-cached", name);
}
