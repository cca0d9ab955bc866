// SPDX-License-Identifier: GPL-2.0
/*
 * Confinement by Landlock, for files, and seccomp, for system calls. Neither needs a privilege or
 * a namespace, so both work in an ordinary container.
 */
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/landlock.h>
#include <seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "plugin/confine.h"
#include "util/memory.h"
#include "util/paths.h"

#define FILE_READ   (LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE)
#define FOLDER_READ (FILE_READ | LANDLOCK_ACCESS_FS_READ_DIR)
#define EVERYTHING  (LANDLOCK_ACCESS_FS_MAKE_SYM * 2 - 1)

/* A path that is not there needs no rule. */
static void allow(int rules, const char *path, u64 rights)
{
	int file __free(close) = open(path, O_PATH | O_CLOEXEC);
	struct landlock_path_beneath_attr rule = { rights, file };

	if (file >= 0)
		syscall(SYS_landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
}

static void allow_made(int rules, char *path, u64 rights)
{
	allow(rules, path, rights);
	free(path);
}

/* Each PREFIX/bin on the PATH, and what its tools need. Not PREFIX/share: solutions live there. */
static void allow_tools(int rules)
{
	static const char *const parts[] = { "bin", "sbin", "lib", "lib64", "libexec", "include" };
	char *list __free(free) = xasprintf("/bin:/usr/bin:%s", getenv("PATH") ?: "");

	for (char *rest = list, *entry; (entry = strsep(&rest, ":"));) {
		int prefix = (int)strlen(entry) - 3;

		if (entry[0] != '/' || prefix < 1 || strcmp(entry + prefix - 1, "/bin"))
			continue;
		for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
			allow_made(rules, xasprintf("%.*s%s", prefix, entry, parts[i]),
				   FOLDER_READ);
	}
}

static void allow_kbuild(int rules, const char *cache)
{
	static const char *const parts[] = { "kmod", "userspace/setup", "userspace/plugin/kit" };

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		allow_made(rules, project_path("%s", parts[i]), FOLDER_READ);
	allow_made(rules, project_path("Kbuild"), FILE_READ);
	allow(rules, cache, FOLDER_READ);
	allow_made(rules, xasprintf("%s/modules", cache), EVERYTHING);
}

static int confine_files(enum confinement kind, const char *cache)
{
	struct landlock_ruleset_attr handled = { .handled_access_fs = EVERYTHING };
	int rules __free(close) =
		syscall(SYS_landlock_create_ruleset, &handled, sizeof(handled), 0);

	/* Older kernels and some containers lack it. docs/instructors.md says what is left. */
	if (rules < 0)
		return 0;
	allow_tools(rules);
	allow(rules, "/etc/ld.so.cache", FILE_READ);
	allow(rules, "/dev/null", FILE_READ | LANDLOCK_ACCESS_FS_WRITE_FILE);
	allow(rules, ".", kind == CONFINE_PROGRAM ? FILE_READ : EVERYTHING);
	if (kind == CONFINE_KBUILD)
		allow_kbuild(rules, cache);
	return syscall(SYS_landlock_restrict_self, rules, 0) ? -errno : 0;
}

/* What it takes to load a program, talk over its channel, and report a crash. */
static int allow_program(scmp_filter_ctx filter)
{
	static const char *const calls[] = {
		"read",	     "pread64",	   "write",	  "writev",	  "close",
		"fstat",     "newfstatat", "brk",	  "mmap",	  "mprotect",
		"munmap",    "arch_prctl", "exit",	  "exit_group",	  "execve",
		"getpid",    "gettid",	   "futex",	  "rt_sigreturn", "set_tid_address",
		"getrlimit", "setrlimit",  "sigaltstack", "rt_sigaction", "rt_sigprocmask",
		"readlink",  "readlinkat", "madvise",
	};
	int error = 0;

	for (size_t i = 0; !error && i < ARRAY_SIZE(calls); i++)
		error = seccomp_rule_add(filter, SCMP_ACT_ALLOW,
					 seccomp_syscall_resolve_name(calls[i]), 0);
	if (!error)
		error = seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(prlimit64), 1,
					 SCMP_A0(SCMP_CMP_EQ, 0));
	if (!error)
		error = seccomp_rule_add(
			filter, SCMP_ACT_ALLOW, SCMP_SYS(openat), 1,
			SCMP_A2(SCMP_CMP_MASKED_EQ, O_ACCMODE | O_CREAT | O_TRUNC, O_RDONLY));
	return error;
}

static int confine_calls(enum confinement kind)
{
	bool program = kind == CONFINE_PROGRAM;
	scmp_filter_ctx filter =
		must(seccomp_init(program ? SCMP_ACT_ERRNO(EPERM) : SCMP_ACT_ALLOW));
	int error = program ? allow_program(filter) :
			      seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(socket), 0);

	error = error ?: seccomp_load(filter);
	seccomp_release(filter);
	return error;
}

/* Kbuild works in the user's cache, so it stays that user. Of root's powers it keeps reading. */
static int drop_capabilities(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];
	u32 kept;

	if (syscall(SYS_capget, &header, sets))
		return -errno;
	kept = sets[0].permitted & 1U << CAP_DAC_READ_SEARCH;
	memset(sets, 0, sizeof(sets));
	sets[0].effective = sets[0].permitted = kept;
	return syscall(SYS_capset, &header, sets) ? -errno : 0;
}

int confine(enum confinement kind, const char *cache)
{
	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
		return -errno;
	return drop_capabilities() ?: confine_files(kind, cache) ?: confine_calls(kind);
}
