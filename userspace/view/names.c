// SPDX-License-Identifier: GPL-2.0
/* A script's names for blocks and roots. */
#include "view/names.h"

static const char *root_name(void *arg, __u64 root)
{
	struct namer *namer = arg;
	struct text text = text_in(namer->name, sizeof(namer->name));

	source_name(namer->source, root, &text);
	return namer->name;
}

static const char *block_name(void *arg, const struct alloclab_extent *live)
{
	struct namer *namer = arg;
	u32 name = replay_name_at(namer->replay, live->offset);

	return name == NO_NAME ? NULL : root_name(namer, name);
}

struct view_names names_from(struct namer *namer)
{
	return (struct view_names){ block_name, root_name, namer };
}
