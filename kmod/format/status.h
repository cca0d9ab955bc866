/* SPDX-License-Identifier: GPL-2.0 */
/* What became of a request, in words. */
#ifndef ALLOCLAB_STATUS_H
#define ALLOCLAB_STATUS_H

#include "base/text.h"

const char *status_name(u32 status);
/* A sentence's worth on an enum alloclab_cause. */
const char *cause_text(u64 cause);

#endif
