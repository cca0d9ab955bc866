// SPDX-License-Identifier: GPL-2.0
/* `make host` leaves out guests and eBPF. It links these refusals in their place. */
#include "base/text.h"
#include "guest/vm.h"
#include "input/record/record.h"

const bool vm_built_in = false;

static int refuse(void)
{
	fputs("alloclab: this needs a guest, and `make host` builds without them; use `make`\n",
	      stderr);
	return -ENOTSUP;
}

int vm_run(const struct vm_options *options, const char *const *command, struct vm_result *result)
{
	*result = (struct vm_result){ 0 };
	return refuse();
}

bool vm_report(const struct vm_result *result)
{
	return false;
}

int vm_rerun(const struct vm_options *options, char *const *arguments)
{
	refuse();
	return 2;
}

int vm_build_module(const struct vm_options *options, const char *output,
		    const char *const *arguments)
{
	return refuse();
}

int vm_bundle(const char *action, const char *file, const struct vm_options *options)
{
	return refuse();
}

bool vm_kernel_is_cached(const char *name)
{
	return false;
}

bool vm_kvm_may_work(void)
{
	return false;
}

int record_guest(const char *output, const char *layer, char *const *command)
{
	return vm_rerun(NULL, command);
}

int record_kernel(const char *output, const char *layer, char *const *command, int *status,
		  char *why)
{
	return explain(
		why, -ENOTSUP,
		"recording a kernel needs eBPF, and `make host` builds without it; use `make`");
}
