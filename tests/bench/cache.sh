#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Times `alloclab cache` beside `mawk '{n+=NF}'` on the same files, at one and ten million lines.
# Prints the least CPU time (user and system) of three runs, in seconds.
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
alloclab=$root/build/alloclab
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

cpu_seconds() {
	local TIMEFORMAT='%3U %3S' user system best=999999 ms
	for _ in 1 2 3; do
		{ time "$@" >/dev/null; } 2>elapsed
		read -r user system <elapsed
		ms=$((10#${user/./} + 10#${system/./}))
		best=$((ms < best ? ms : best))
	done
	printf '%d.%03d' $((best / 1000)) $((best % 1000))
}

# A real program's trace; `data` is the same with the fetches left out.
{ valgrind --tool=lackey --trace-mem=yes --log-fd=3 gzip -c "$alloclab" 3>&1 >/dev/null || true; } |
	head -n 50000000 >whole
head -n 10000000 whole >lackey
grep -m 10000000 '^ ' whole >data
rm whole
seq 0 8 79999999 >stream
shuf -r -n 10000000 -i 0-65535 >random-64K
shuf -r -n 10000000 -i 0-16777215 >random-16M
shuf -r -n 10000000 -i 0-4294967295 >random-4G

printf '%-11s %9s %7s %7s %7s %7s %9s\n' input lines mawk lru full opt full-opt
for input in lackey data stream random-64K random-16M random-4G; do
	head -n 1000000 $input >tenth
	for file in tenth $input; do
		printf '%-11s %9d %7s %7s %7s %7s %9s\n' $input "$(wc -l <"$file")" \
			"$(cpu_seconds mawk '{n+=NF}' "$file")" \
			"$(cpu_seconds "$alloclab" cache "$file")" \
			"$(cpu_seconds "$alloclab" cache "$file" --ways full)" \
			"$(cpu_seconds "$alloclab" cache "$file" --policy opt)" \
			"$(cpu_seconds "$alloclab" cache "$file" --ways full --policy opt)"
	done
done
