# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Step 2: leave just two blocks live in the empty arena: 64 bytes at 64, and 256 bytes at 512.

cd /sys/kernel/debug/alloclab/mine || exit
# SOLUTION BEGIN
for request in 'alloc 64' 'alloc 64' 'alloc 256' 'alloc 256' 'free @0' 'free @256'; do
	echo "$request" >request
done
# SKELETON: # TODO
# SOLUTION END
