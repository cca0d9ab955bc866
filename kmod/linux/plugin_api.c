// SPDX-License-Identifier: GPL-2.0
/* What a plug-in's module may call. The core cannot export these itself, having two homes. */
#include "core/plugin/adapter.h"

EXPORT_SYMBOL_GPL(plugin_register);
EXPORT_SYMBOL_GPL(plugin_unregister);
EXPORT_SYMBOL_GPL(plugin_load);
EXPORT_SYMBOL_GPL(plugin_store);
