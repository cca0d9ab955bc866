/* SPDX-License-Identifier: GPL-2.0 */
/* A script's names for blocks and roots, in the form that pictures ask for. */
#ifndef ALLOCLAB_VIEW_NAMES_H
#define ALLOCLAB_VIEW_NAMES_H

#include "run/replay.h"
#include "view/text/view.h"

struct namer {
	struct source *source;
	struct replay *replay;
	char name[STEP_TEXT_MAX];
};

/* The namer must outlive the result. */
struct view_names names_from(struct namer *namer);

#endif
