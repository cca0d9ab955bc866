/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Running a command in a QEMU guest that has alloclab.ko loaded.
 *
 * A guest has no network and no disk, and dies with its caller. It holds BusyBox, this program
 * and the files that it is given. `make host` has this API too, and every call then fails.
 */
#ifndef ALLOCLAB_GUEST_VM_H
#define ALLOCLAB_GUEST_VM_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __aarch64__
#define VM_NATIVE_ARCH "arm64"
#else
#define VM_NATIVE_ARCH "amd64"
#endif

/* All zero is the stock guest. Lists end with NULL, and may be NULL. */
struct vm_options {
	const char *kernel;	      /* stock, stock-6.1, debug, lean, or the path of an image */
	const char *build_tree;	      /* what that image's modules are built against */
	const char *arch;	      /* amd64 or arm64; this machine's by default */
	const char *kernel_arguments; /* such as "init_on_alloc=0" */
	unsigned int cpus;	      /* 2 by default */
	uint64_t memory;	      /* bytes; 1 GiB by default, and 2 for the debug kernel */
	bool icount;		      /* one CPU, whose nanosecond clock counts instructions */
	bool gdb;		      /* wait for a debugger before the command starts */

	bool no_load;		       /* alloclab.ko is in the working folder either way */
	bool kunit;		       /* its build with the KUnit suites, which run on loading */
	const char *module_parameters; /* as insmod takes them */
	const char *const *modules;    /* more .ko files, loaded in order after it */

	/*
	 * Files and folders to copy in, programs with the libraries they need, and files to copy
	 * back to the paths given. In the guest each has its base name, in the working folder.
	 */
	const char *const *put;
	const char *const *get;
	bool same_paths; /* instead: the same path as here, and the same working folder */

	const char *const *environment; /* NAME=value */
	const char *input;		/* standard input: a file, "-" for ours, NULL for none */
	FILE *out, *err;		/* ours by default; open_memstream() captures one */
	uint64_t output_limit;		/* bytes of each stream to keep; 0 for all */
	unsigned int time_limit;	/* seconds from the end of booting; 0 for none */
};

enum vm_outcome {
	VM_EXITED,    /* the command ended */
	VM_PANICKED,  /* the kernel oopsed or panicked, or the guest shut down */
	VM_HUNG,      /* the kernel locked up or stopped answering */
	VM_TIMED_OUT, /* the time limit passed */
};

struct vm_result {
	enum vm_outcome outcome;
	int status;	      /* a shell's; 126 if a module would not load; -1 if no exit */
	bool warned;	      /* the log holds a warning; see util/kernel_log.h */
	unsigned int missing; /* files of `get` that the command did not leave */
	char *log;	      /* all that the kernel printed after booting; the caller frees it */
};

/*
 * Runs `command`, or a shell if it is NULL. Returns 0 if the guest booted, whatever became of it
 * afterwards. Otherwise reports why not, and returns a negative errno. The first use of a kernel
 * fetches or builds it. Several processes or threads may each run a guest at once.
 */
int vm_run(const struct vm_options *options, const char *const *command, struct vm_result *result);

/* Tells the user of a panic, a hang or a warning, with the kernel's log. True if there was one. */
bool vm_report(const struct vm_result *result);

/*
 * Runs `alloclab ARGUMENTS...` in a guest as if it ran here, and returns the exit status.
 * `arguments` starts with the command's name. Streams, the terminal and the working folder are
 * the same, and each argument that names a file brings the file along, as does a program named
 * after "--". `options` may be NULL; its `get` names the files that the command writes.
 */
int vm_rerun(const struct vm_options *options, char *const *arguments);

/*
 * Builds `output`, NAME.ko, for the kernel that `options` choose. `arguments` are C files and
 * compiler flags; kmod/ and userspace/ are on the include path, and alloclab.ko's exports may be
 * called. The compiler's messages go to standard error. Returns -ENOEXEC if the sources do not
 * compile.
 */
int vm_build_module(const struct vm_options *options, const char *output,
		    const char *const *arguments);

/* `action` is "pack", for the stock kernel and the one that `options` choose, or "unpack". */
int vm_bundle(const char *action, const char *file, const struct vm_options *options);

extern const bool vm_built_in;
bool vm_kernel_is_cached(const char *name);
bool vm_kvm_may_work(void);

#endif
