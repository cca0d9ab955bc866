# SPDX-License-Identifier: GPL-2.0
# Other simulators' answers are no part of the project, so their test runs only where they are.
TESTS += $(if $(wildcard ../shared/answers/replacement.jsonl),tests/cli/answers/cache.bats)
