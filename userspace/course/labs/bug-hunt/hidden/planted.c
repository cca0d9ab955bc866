// SPDX-License-Identifier: GPL-2.0
/* The mended queue, with the one fault that `planted=N` asks for. */
#include <linux/module.h>

static int planted;
module_param(planted, int, 0);

#include "switched.h"
