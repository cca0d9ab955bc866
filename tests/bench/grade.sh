#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# grade.sh [COUNT [LAB]]: times the grading of 300 correct, zipped submissions of `buddy`.
# No two are the same file, so nothing can be reused between them.
set -euo pipefail

count=${1:-300} lab=${2:-buddy}
root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

mkdir class work
for id in $(seq "$count"); do
	for file in "$root/userspace/course/labs/$lab/solution"/*; do
		{ cat "$file" && printf "%${id}s\n"; } >"work/${file##*/}"
	done
	zip -qr "class/s$id.zip" work
done

TIMEFORMAT="$count submissions of $lab: %R s, of which %U user and %S system"
time "$root/build/alloclab" grade "$lab" class >/dev/null
[ "$(grep -c '^s[0-9]*,100.0,' grades/grades.csv)" = "$count" ]
