// SPDX-License-Identifier: GPL-2.0
/* Packs the guest's root as an initramfs, in memory, so that no file is ever left behind. */
#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/paths.h"
#include "util/strings.h"
#include "guest/guest.h"

#define GUEST_PROJECT "/usr/share/alloclab"

struct root {
	struct guest *guest;
	struct archive *archive;
	words_t libraries;
	int error; /* the first; after one, adding does nothing */
};

static const char *const folders[] = {
	"/usr",
	"/usr/bin",
	"/usr/lib",
	"/usr/lib32",
	"/usr/share",
	"/etc",
	"/root",
	GUEST_FOLDER,
	GUEST_DRIVERS,
	GUEST_PROJECT,
	GUEST_PROJECT "/build",
	GUEST_PROJECT "/userspace",
	GUEST_PROJECT "/userspace/setup",
	NULL,
};

/* Distributions differ on where programs and libraries go. Here every usual name works. */
static const char *const links[][2] = {
	{ "/bin", "usr/bin" },
	{ "/sbin", "usr/bin" },
	{ "/lib", "usr/lib" },
	{ "/lib64", "usr/lib" },
	{ "/usr/lib64", "lib" },
	{ "/usr/lib/ld-linux.so.2", "../lib32/ld-linux.so.2" },
	{ GUEST_PROJECT "/build/alloclab", "/usr/bin/alloclab" },
	{ GUEST_FOLDER "/examples", GUEST_PROJECT "/userspace/examples" },
};

/* `content` is a file's bytes, or a link's target. */
static void add_entry(struct root *root, const char *name, mode_t mode, const char *content,
		      size_t size)
{
	struct archive_entry *entry = must(archive_entry_new());

	archive_entry_set_pathname(entry, name + 1);
	archive_entry_set_mode(entry, mode);
	archive_entry_set_nlink(entry, 1);
	archive_entry_set_size(entry, size);
	if (S_ISLNK(mode))
		archive_entry_set_symlink(entry, content);
	if (!root->error && (archive_write_header(root->archive, entry) < ARCHIVE_WARN ||
			     (size && archive_write_data(root->archive, content, size) < 0)))
		root->error = explain(root->guest->why, -EIO, "cannot pack %s for the guest: %s",
				      name, archive_error_string(root->archive));
	archive_entry_free(entry);
}

static void add_file(struct root *root, const char *name, const char *path)
{
	int file __free(close) = open(path, O_RDONLY | O_CLOEXEC);
	void *content = MAP_FAILED;
	struct stat status;

	if (file >= 0 && !fstat(file, &status))
		content = mmap(NULL, status.st_size + 1, PROT_READ, MAP_PRIVATE, file, 0);
	if (content != MAP_FAILED) {
		add_entry(root, name, status.st_mode, content, status.st_size);
		munmap(content, status.st_size + 1);
	} else if (!root->error) {
		root->error = explain(root->guest->why, -EIO, "%s: %s", path, strerror(errno));
	}
}

static void add_program(struct root *root, const char *name, const char *folder, const char *file)
{
	char *path __free(free) = xasprintf("%s%s", folder, file);

	add_file(root, name, path);
	find_libraries(root->guest, path, &root->libraries);
}

/* Copies what is under `folder`; with a `suffix`, only its own files that end so. */
static void add_tree(struct root *root, const char *name, char *folder, const char *suffix)
{
	FTS *walk __free(fts_close) = must(fts_open((char *[]){ folder, NULL }, FTS_LOGICAL, NULL));

	for (FTSENT *found; (found = fts_read(walk));) {
		const char *below = found->fts_path + strlen(folder);
		char *inside __free(free) = xasprintf("%s%s", name, below);

		if (found->fts_info == FTS_D && suffix && found->fts_level)
			fts_set(walk, found, FTS_SKIP);
		else if (found->fts_info == FTS_D)
			add_entry(root, inside, S_IFDIR | 0755, NULL, 0);
		else if (found->fts_info == FTS_F && (!suffix || ends_with(below, suffix)))
			add_program(root, inside, folder, below);
	}
}

/* The user's files come later, over the channel, but their libraries must be found now. */
static void add_libraries(struct root *root)
{
	const char *const *put = root->guest->options->put;
	FTS *walk __free(fts_close) =
		put && *put ? must(fts_open((char **)put, FTS_LOGICAL, NULL)) : NULL;

	for (FTSENT *found; walk && (found = fts_read(walk));)
		if (found->fts_info == FTS_F)
			find_libraries(root->guest, found->fts_path, &root->libraries);
	for_each_word(path, root->libraries.items) {
		char *name __free(free) =
			xasprintf("/usr/lib%s/%s", is_32_bit(*path) ? "32" : "", base_name(*path));

		add_file(root, name, *path);
	}
}

static void add_everything(struct root *root)
{
	static const char users[] = "root:x:0:0::/root:/bin/sh\nnobody:x:65534:65534::/:/bin/sh\n";
	char *examples __free(free) = project_path("userspace/examples");
	char **parts = root->guest->parts.items;

	add_entry(root, "/tmp", S_IFDIR | 01777, NULL, 0);
	for_each_word(folder, folders)
		add_entry(root, *folder, S_IFDIR | 0755, NULL, 0);
	for (size_t i = 0; i < ARRAY_SIZE(links); i++)
		add_entry(root, links[i][0], S_IFLNK | 0777, links[i][1], 0);
	add_entry(root, "/etc/passwd", S_IFREG | 0644, users, strlen(users));
	add_program(root, "/init", parts[PART_PROGRAMS], "/guest-init");
	add_program(root, "/usr/bin/alloclab", parts[PART_PROGRAMS], "/alloclab");
	add_program(root, "/usr/bin/busybox", parts[PART_BUSYBOX], "");
	add_file(root, GUEST_MODULE, parts[PART_MODULE]);
	add_tree(root, GUEST_DRIVERS, parts[PART_DRIVERS], ".ko");
	add_tree(root, GUEST_DRIVERS, parts[PART_OUR_DRIVERS], ".ko");
	add_tree(root, GUEST_PROJECT "/build", parts[PART_PROGRAMS], ".so");
	add_tree(root, GUEST_PROJECT "/userspace/examples", examples, NULL);
	add_libraries(root);
}

int make_root(struct guest *guest)
{
	struct root root = { .guest = guest };

	guest->root = memfd_create("initramfs", MFD_CLOEXEC);
	if (guest->root < 0)
		return explain(guest->why, -EIO, "memfd_create: %s", strerror(errno));
	root.archive = must(archive_write_new());
	archive_write_set_format_cpio_newc(root.archive);
	archive_write_set_bytes_per_block(root.archive, 0);
	archive_write_open_fd(root.archive, guest->root);
	add_everything(&root);
	if (archive_write_close(root.archive) && !root.error)
		root.error = explain(guest->why, -EIO, "cannot pack the guest's files: %s",
				     archive_error_string(root.archive));
	archive_write_free(root.archive);
	words_free(&root.libraries);
	return root.error;
}
