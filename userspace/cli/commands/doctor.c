// SPDX-License-Identifier: GPL-2.0
/* alloclab doctor: what this machine lacks, and the command that mends it. */
#include <unistd.h>

#include "cli/cli.h"
#include "util/child.h"
#include "util/paths.h"
#include "guest/vm.h"

static const struct job {
	const char *name; /* in userspace/setup/needs */
	const char *purpose;
	bool essential;
} jobs[] = {
	{ "guest", "guests, and modules for them", true },
	{ "build", "building alloclab" },
	{ "kernel", "building the debug and lean kernels" },
	{ "bench", "the benchmark's peers" },
	{ "test", "make test" },
	{ "cross", "guests of the other architecture" },
	{ "deb", "make deb" },
};

/* Returns the exit status that this job alone would give. */
static int examine_job(const struct job *job, bool has_apt)
{
	char *script __free(free) = project_path("userspace/setup/packages");
	const char *argv[] = { script, "--list", job->name, NULL };
	words_t missing __free(words) = { 0 }; /* one line, or none */

	if (child_read_lines(argv, &missing))
		return EXIT_USAGE;
	if (!missing.count) {
		printf("ok       %s\n", job->purpose);
		return EXIT_DONE;
	}
	printf("%-8s %s\n", job->essential ? "MISSING" : "optional", job->purpose);
	printf("         mend: %s%s %s\n", has_apt && geteuid() ? "sudo " : "",
	       has_apt ? "apt-get install" : "install what Debian calls", missing.items[0]);
	return job->essential ? EXIT_FAULT : EXIT_DONE;
}

static bool examine_kernels(bool has_apt)
{
	static const char *const kernels[][2] = {
		{ "stock", "fetched from Debian" },
		{ "debug", "built" },
		{ "lean", "built" },
	};
	bool ready = true;

	for (size_t i = 0; i < ARRAY_SIZE(kernels); i++) {
		const char *name = kernels[i][0];

		if (vm_kernel_is_cached(name)) {
			printf("ok       the %s kernel\n", name);
		} else if (has_apt) {
			printf("later    the %s kernel, which is %s on first use\n", name,
			       kernels[i][1]);
			printf("         now: alloclab vm --kernel %s -- true\n", name);
		} else {
			printf("%-8s the %s kernel\n", i ? "optional" : "MISSING", name);
			printf("         mend: alloclab vm --unpack BUNDLE\n");
			ready &= i > 0;
		}
	}
	return ready;
}

static int run(int argc, char **argv)
{
	char *apt __free(free) = find_on_path("apt-get");
	bool has_apt = apt, ready = true;

	cli_option(&doctor_command, argc, argv, "", (const struct option[]){ { 0 } });
	if (optind < argc)
		return cli_error("doctor takes no arguments");
	for (size_t i = 0; i < ARRAY_SIZE(jobs); i++) {
		int status = examine_job(&jobs[i], has_apt);

		if (status == EXIT_USAGE)
			return status;
		ready &= status == EXIT_DONE;
	}
	if (!vm_built_in) {
		puts("MISSING  guests: `make host` leaves them out\n         mend: make");
		return EXIT_FAULT;
	}
	ready &= examine_kernels(has_apt);
	puts(vm_kvm_may_work() ? "ok       KVM" : "optional KVM; without it, guests are emulated");
	if (!access("/dev/kvm", F_OK) && access("/dev/kvm", R_OK | W_OK))
		puts("         mend: sudo usermod -aG kvm $USER, and log in again");
	return ready ? EXIT_DONE : EXIT_FAULT;
}

const struct command doctor_command = {
	.name = "doctor",
	.summary = "say what this machine lacks, and how to mend it",
	.usage = "doctor\n\nThe exit status is 1 if something that a guest needs is missing.\n",
	.run = run,
};
