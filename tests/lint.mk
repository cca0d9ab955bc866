# SPDX-License-Identifier: GPL-2.0
# The linters. `make lint FILES='a.c b.sh'` checks only those; `make format` mends the layout.

FILES ?= $(shell find kmod userspace tests $(wildcard .ci) -name node_modules -prune -o -type f -print)
C_FILES = $(filter %.c %.h,$(FILES))
SHELL_FILES = $(filter %.sh %.bash %.bats,$(FILES)) $(shell grep -slx '\#!/bin/\(ba\)\?sh' $(FILES))
JS_FILES = $(filter %.js %.mjs,$(FILES))
# clang-tidy reads what the host compiles. Sparse reads the module.
TIDY_FILES = $(filter $(LIB_SOURCES) $(PROGRAM_SOURCES) $(TIDY_SOURCES) tests/host/%.c \
	userspace/cli/no_guests.c,$(FILES))
LINTERS := clang-format clang-tidy shellcheck eslint sparse includes

.PHONY: lint format $(LINTERS:%=lint-%)
lint: $(LINTERS:%=lint-%)

format: $$(if $$(JS_FILES),$(NODE_MODULES))
	$(Q)$(if $(C_FILES),clang-format -i $(C_FILES))
	$(Q)$(if $(JS_FILES),npm run --silent --prefix tests/browser format)

lint-clang-format:
	$(Q)$(if $(C_FILES),clang-format --dry-run -Werror $(C_FILES))

lint-clang-tidy: $$(GENERATED)
	$(Q)printf '%s\n' $(TIDY_FILES) | xargs -r -P 2 -I{} clang-tidy --quiet {} -- -std=gnu11 \
		$(subst -I$(BUILD),-isystem $(BUILD),$(INCLUDES)) $(TIDY_FLAGS) -fno-caret-diagnostics

lint-shellcheck:
	$(Q)$(if $(strip $(SHELL_FILES)),shellcheck -x $(sort $(SHELL_FILES)))

lint-eslint: $$(if $$(JS_FILES),$(NODE_MODULES))
	$(Q)$(if $(JS_FILES),npm run --silent --prefix tests/browser lint)

lint-sparse:
	$(Q)$(if $(filter kmod/%,$(FILES)),userspace/setup/module --sparse stock >/dev/null)

lint-includes:
	$(Q)$(if $(C_FILES),tests/check-includes)
