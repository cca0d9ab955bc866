// SPDX-License-Identifier: GPL-2.0
/* Reads how a guest ended from its kernel's log, and tells the user. */
#include "util/kernel_log.h"
#include "guest/guest.h"

void classify_log(struct vm_result *result)
{
	result->warned = first_warning(result->log);
	/* The guest is told to panic when it locks up, but it is still a hang. */
	if (result->outcome == VM_PANICKED && (strstr(result->log, "not syncing: softlockup") ||
					       strstr(result->log, "not syncing: hung_task")))
		result->outcome = VM_HUNG;
}

static const char *describe_failure(const struct vm_result *result)
{
	switch (result->outcome) {
	case VM_PANICKED:
		return strstr(result->log, "Kernel panic") ?
			       "the guest's kernel panicked" :
			       "the guest stopped before its command ended";
	case VM_HUNG:
		return "the guest hung";
	case VM_TIMED_OUT:
		return "the guest ran past its time limit, and may have hung";
	default:
		return result->warned ? "the guest's kernel gave a warning" : NULL;
	}
}

bool vm_report(const struct vm_result *result)
{
	const char *what = describe_failure(result);
	size_t length = strlen(result->log);

	if (!what)
		return false;
	fprintf(stderr, "alloclab: %s. Its kernel log%s\n%s%s", what, length ? ":" : " is empty.",
		result->log, length && result->log[length - 1] != '\n' ? "\n" : "");
	return true;
}
