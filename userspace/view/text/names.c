// SPDX-License-Identifier: GPL-2.0
/* A script's names for blocks and roots. */
#include "view/text/names.h"

static const char *spell(struct namer *namer, u32 name)
{
	struct text text = text_in(namer->name, sizeof(namer->name));

	if (name == NO_NAME)
		return NULL;
	source_name(namer->source, name, &text);
	return namer->name;
}

static const char *root_name(void *arg, __u64 root)
{
	struct namer *namer = arg;

	return spell(namer, replay_name_of_root(namer->replay, root));
}

static const char *block_name(void *arg, const struct alloclab_extent *live)
{
	struct namer *namer = arg;

	return spell(namer, replay_name_at(namer->replay, live->offset));
}

struct view_names names_from(struct namer *namer)
{
	return (struct view_names){ block_name, root_name, namer };
}
