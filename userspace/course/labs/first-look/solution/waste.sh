# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Step 3: print how many bytes the arena has granted beyond what was asked for.

cd /sys/kernel/debug/alloclab/mine || exit
# SOLUTION BEGIN
granted=$(sed -n 's/^granted_bytes //p' stats)
requested=$(sed -n 's/^live_bytes //p' stats)
echo $((granted - requested))
# SKELETON: # TODO
# SOLUTION END
