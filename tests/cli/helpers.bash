# SPDX-License-Identifier: GPL-2.0
# For every Bats file: `alloclab` is on the PATH, and each test starts in an empty folder.
# A file that has a setup() of its own calls enter_scratch.

bats_require_minimum_version 1.5.0

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
SHARED=$ROOT/../shared
EXAMPLES=$ROOT/userspace/examples
PATH=$ROOT/build:$PATH
export ROOT SHARED EXAMPLES PATH

enter_scratch() { cd "$BATS_TEST_TMPDIR" || return; }

setup() { enter_scratch; }
