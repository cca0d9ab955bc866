// SPDX-License-Identifier: GPL-2.0
/* POSIX has no way to confine a process beyond the limits and the user that jail.c gives it. */
#include "plugin/confine.h"

int confine(enum inmate inmate, const char *cache)
{
	return 0;
}
