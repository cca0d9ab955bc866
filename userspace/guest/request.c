// SPDX-License-Identifier: GPL-2.0
/* Tells a booted guest what to do: its files, modules, environment and command. */
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/files.h"
#include "util/outfile.h"
#include "util/strings.h"
#include "guest/guest.h"

struct request {
	const struct guest *guest;
	char *why;
	int error; /* the first; after one, nothing more is sent */
};

static void send_text(struct request *request, enum frame_type type, u32 number, const char *text)
{
	if (request->error)
		return;
	request->error = channel_send_text(request->guest->channel, type, number, text);
	if (request->error == -E2BIG)
		explain_why(request->why,
			    "'%.20s...' is longer than the %d bytes that a guest takes", text,
			    CHANNEL_MAX_DATA);
}

/* What a file of the host is called in the guest. The caller frees it. */
static char *guest_name(const struct vm_options *options, const char *path)
{
	char *copy __free(free) = xstrdup(path);

	return xstrdup(options->same_paths ? path : basename(copy));
}

static void send_file(struct request *request, const char *name, const char *path, mode_t mode)
{
	int file __free(close) = open(path, O_RDONLY | O_CLOEXEC);
	int error = file < 0 ? -errno : 0;

	send_text(request, FRAME_PUT, mode & 0777, name);
	if (request->error)
		return;
	request->error = error ?: channel_send_data(request->guest->channel, file);
	if (request->error && request->error != -EPIPE && request->error != -ECONNRESET)
		explain_why(request->why, "%s: %s", path, strerror(-request->error));
}

static void send_tree(struct request *request, const char *path)
{
	FTS *walk __free(fts_close) =
		must(fts_open((char *[]){ (char *)path, NULL }, FTS_LOGICAL, NULL));
	char *top __free(free) = guest_name(request->guest->options, path);

	for (FTSENT *found; !request->error && (found = fts_read(walk));) {
		const char *below = found->fts_path + strlen(path);
		char *name __free(free) = xasprintf("%s%s%s", top, *below ? "/" : "", below);

		if (found->fts_info == FTS_D)
			send_text(request, FRAME_FOLDER, 0, name);
		else if (found->fts_info == FTS_DNR)
			request->error = explain(request->why, -EIO, "%s: %s", found->fts_path,
						 strerror(found->fts_errno));
		/* A pipe is read only if it was named itself. */
		else if (found->fts_info == FTS_F ||
			 (found->fts_info == FTS_DEFAULT && !found->fts_level))
			send_file(request, name, found->fts_path, found->fts_statp->st_mode);
	}
}

static void send_files(struct request *request)
{
	const struct vm_options *options = request->guest->options;
	char folder[PATH_MAX];

	send_text(request, FRAME_ENTER, 0,
		  options->same_paths && getcwd(folder, sizeof(folder)) ? folder : GUEST_FOLDER);
	for_each_word(path, options->put)
		send_tree(request, *path);
	for_each_word(path, options->get) {
		char *name __free(free) = guest_name(options, *path);

		send_text(request, FRAME_GET, 0, name);
	}
}

static void send_modules(struct request *request)
{
	const struct vm_options *options = request->guest->options;

	if (!options->no_load) {
		send_text(request, FRAME_PARAMETERS, 0, options->module_parameters ?: "");
		send_text(request, FRAME_LOAD, 0, GUEST_MODULE);
	}
	for_each_word(path, options->modules) {
		char *name __free(free) = xasprintf("/lib/modules/%s", base_name(*path));

		send_file(request, name, *path, 0644);
		send_text(request, FRAME_LOAD, 0, name);
	}
}

static void send_environment(struct request *request)
{
	static const char *const inherited[] = { "TERM", "NO_COLOR", "COLUMNS",	 "LINES",
						 "LANG", "LC_ALL",   "LC_CTYPE", NULL };
	words_t variables __free(words) = { 0 };

	words_extend(&variables,
		     (const char *[]){ "PATH=/usr/bin:.", "HOME=/root", "PS1=guest:\\w# ", NULL });
	words_add(&variables, "%s=1", VM_INSIDE);
	for_each_word(name, inherited)
		if (getenv(*name))
			words_add(&variables, "%s=%s", *name, getenv(*name));
	words_extend(&variables, request->guest->options->environment);
	for_each_word(variable, variables.items)
		send_text(request, FRAME_VARIABLE, 0, *variable);
}

int send_request(struct guest *guest, char *why)
{
	struct request request = { .guest = guest, .why = why };

	send_files(&request);
	send_modules(&request);
	send_environment(&request);
	for_each_word(argument, guest->command)
		send_text(&request, FRAME_ARGUMENT, 0, *argument);
	return request.error;
}

static int check_readable(struct guest *guest, const char *const *paths)
{
	for_each_word(path, paths) {
		if (access(*path, R_OK))
			return explain(guest->why, -ENOENT, "%s: %s", *path, strerror(errno));
		outfile_protect(*path);
	}
	return 0;
}

static int check_writable(struct guest *guest, const char *path)
{
	char *folder __free(free) = xstrdup(path);
	int error = outfile_check(path, guest->why);

	if (!error && !exists(path) && access(dirname(folder), W_OK))
		return explain(guest->why, -EACCES, "cannot write %s: %s", path, strerror(errno));
	return error;
}

static int check_distinct(struct guest *guest, const char *const *paths)
{
	words_t names __free(words) = { 0 };

	for_each_word(path, paths) {
		char *name __free(free) = guest_name(guest->options, *path);

		if (!guest->options->same_paths && words_have(&names, name))
			return explain(guest->why, -EEXIST,
				       "two files would both be %s in the guest", name);
		words_add(&names, "%s", name);
	}
	return 0;
}

/* A mistake in a name should cost no boot, and still less the results of a long run. */
int check_files(struct guest *guest)
{
	const struct vm_options *options = guest->options;
	int error = check_readable(guest, options->put) ?: check_readable(guest, options->modules);

	if (options->input && strcmp(options->input, "-") != 0)
		error = error ?: check_readable(guest, (const char *[]){ options->input, NULL });
	for_each_word(path, options->get)
		error = error ?: check_writable(guest, *path);
	return error ?: check_distinct(guest, options->put) ?: check_distinct(guest, options->get);
}
