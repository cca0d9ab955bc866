// SPDX-License-Identifier: GPL-2.0
/* Lets the program link until the plug-in loader and the views are in. */
#include "core/text.h"
#include "lab/plugin.h"
#include "view/view.h"
#define WEAK __attribute__((weak))
WEAK bool plugin_is_named(const char *spec) { return false; }
WEAK int plugin_resolve(const char *spec, enum alloclab_home home, char *resolved, char *why) { return -ENOSYS; }
WEAK int plugin_module(const char *spec, const char **module, char *why) { return -ENOSYS; }
WEAK struct view *view_open(struct alloclab *lab, FILE *out, const struct view_names *names) { return NULL; }
WEAK void view_close(struct view *view) {}
WEAK const char *view_explain(struct view *view, const struct alloclab_request *request, const struct alloclab_result *result) { return status_name(result->status); }
WEAK void view_skip(struct view *view) {}
WEAK int view_draw(struct view *view, unsigned int parts) { return 0; }
