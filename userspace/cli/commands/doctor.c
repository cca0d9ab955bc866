// SPDX-License-Identifier: GPL-2.0
/* alloclab doctor: what this machine lacks, and the command that mends it. */
#include <unistd.h>

#include "cli/cli.h"
#include "util/needs.h"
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

static bool examine_job(const struct job *job, const char *missing)
{
	printf("%-8s %s\n",
	       !*missing      ? "ok" :
	       job->essential ? "MISSING" :
				"optional",
	       job->purpose);
	if (*missing && on_path("apt-get"))
		printf("         mend: %sapt-get install%s\n", geteuid() ? "sudo " : "", missing);
	else if (*missing)
		printf("         mend: install what Debian calls%s\n", missing);
	return !*missing || !job->essential;
}

static bool examine_kernels(void)
{
	static const char *const kernels[][2] = {
		{ "stock", "fetched from Debian" },
		{ "debug", "built" },
		{ "lean", "built" },
	};
	bool can_fetch = on_path("apt-get"), well = true;

	for (size_t i = 0; i < ARRAY_SIZE(kernels); i++) {
		const char *name = kernels[i][0];

		if (vm_kernel_is_cached(name)) {
			printf("ok       the %s kernel\n", name);
		} else if (can_fetch) {
			printf("later    the %s kernel, which is %s on first use\n", name,
			       kernels[i][1]);
			printf("         now: alloclab vm --kernel %s -- true\n", name);
		} else {
			printf("%-8s the %s kernel\n", i ? "optional" : "MISSING", name);
			printf("         mend: alloclab vm --unpack BUNDLE\n");
			well &= i > 0;
		}
	}
	return well;
}

static int run(int argc, char **argv)
{
	char why[ALLOCLAB_MESSAGE_MAX];
	bool well = true;

	cli_option(&doctor_command, argc, argv, "", (const struct option[]){ { 0 } });
	if (optind < argc)
		return cli_error("doctor takes no arguments");
	for (size_t i = 0; i < ARRAY_SIZE(jobs); i++) {
		char missing[1024];
		struct text list = text_in(missing, sizeof(missing));

		if (missing_packages(jobs[i].name, VM_NATIVE_ARCH, &list, why))
			return cli_error("%s", why);
		well &= examine_job(&jobs[i], missing);
	}
	if (!vm_built_in) {
		puts("MISSING  guests: `make host` leaves them out\n         mend: make");
		return EXIT_FAULT;
	}
	well &= examine_kernels();
	puts(vm_kvm_may_work() ? "ok       KVM" : "optional KVM; without it, guests are emulated");
	if (!access("/dev/kvm", F_OK) && access("/dev/kvm", R_OK | W_OK))
		puts("         mend: sudo usermod -aG kvm $USER, and log in again");
	return well ? EXIT_DONE : EXIT_FAULT;
}

const struct command doctor_command = {
	.name = "doctor",
	.summary = "say what this machine lacks, and how to mend it",
	.usage = "doctor\n\nThe exit status is 1 if something that a guest needs is missing.\n",
	.run = run,
};
