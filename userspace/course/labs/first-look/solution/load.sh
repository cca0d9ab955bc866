# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Step 1: load alloclab.ko with one arena, called mine: 1 KiB, run by buddy.

# SOLUTION BEGIN
insmod alloclab.ko arena=mine:1K:buddy
# SKELETON: # TODO
# SOLUTION END
