#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Runs the examples in the docs. PAGES='docs/a.md docs/b.md' picks some.
#
# In a `console` block, `$ ` starts a command, `> ` continues it, and the other lines are what it
# prints, where `...` stands for any lines. The blocks of one page share a folder and a shell.
# A command must succeed, and so must each part of a pipeline, unless one of its lines ends with a
# comment such as `# exits with status 1`.
# shellcheck disable=SC2001,SC2016

load helpers

MARK='@@ status '
BROKEN_PIPE=141

pages() {
	cd "$ROOT" || return
	# shellcheck disable=SC2086 # a list
	find ${PAGES:-README.md docs} -name '*.md' | sort
}

# split_page PAGE FENCE: fills `commands` and `expected` from the blocks that open with FENCE.
split_page() {
	local line inside=false continues=false
	commands=() expected=()
	while IFS= read -r line; do
		if [[ $line == '```'* ]]; then
			inside=false
			[[ $line != "\`\`\`$2" ]] || inside=true
		elif ! $inside; then
			continue
		elif [[ $line == '$ '* ]]; then
			commands+=("${line#'$ '}") expected+=('') continues=true
		elif $continues && [[ $line == '> '* || $line == '>' || ${commands[-1]} == *\\ ]]; then
			line=${line#>}
			commands[-1]+=$'\n'${line# }
		else
			expected[-1]+=$line$'\n' continues=false
		fi
	done <"$ROOT/$1"
}

# A script that follows each command's output with its status, and keeps $? for the next.
write_script() {
	local command
	echo 'exec 2>&1 </dev/null; set -o pipefail'
	for command in "${commands[@]}"; do
		printf '%s\nlast=$?; printf "\\n%s$last\\n"; (exit $last)\n' "$command" "$MARK"
	done
}

# Spaces at the ends of lines and blank lines at the end cannot be seen, so they do not count.
tidy() { printf '%s\n' "$(sed 's/[[:space:]]*$//' <<<"$1")"; }

matches() {
	local line pattern='' actual
	actual=$(tidy "$2")
	while IFS= read -r line; do
		if [[ $line =~ ^\ *\.\.\.$ ]]; then
			pattern+=$'(.*\n)?'
		else
			pattern+=$(sed 's/[][\\.*^$(){}?+|]/\\&/g' <<<"$line")$'\n'
		fi
	done < <(tidy "$1")
	[[ $actual$'\n' =~ ^$pattern$ ]]
}

# ends_rightly COMMAND STATUS. A writer may be cut short by a reader that has enough, as `head` has.
ends_rightly() {
	local wanted=0
	[[ ! $1 =~ \#\ exits\ with\ status\ ([0-9]+) ]] || wanted=${BASH_REMATCH[1]}
	[[ $2 == "$wanted" || ($wanted == 0 && $2 == "$BROKEN_PIPE" && $1 == *'|'*) ]]
}

# check_page PAGE TRANSCRIPT
check_page() {
	local line actual=('') statuses=() i wrong=0
	while IFS= read -r line || [[ $line ]]; do
		if [[ $line == "$MARK"* ]]; then
			actual+=('') statuses+=("${line#"$MARK"}")
		else
			actual[-1]+=$line$'\n'
		fi
	done <"$2"
	for i in "${!commands[@]}"; do
		ends_rightly "${commands[i]}" "${statuses[i]-}" &&
			matches "${expected[i]}" "${actual[i]-}" && continue
		printf '%s: $ %s\n' "$1" "${commands[i]}"
		echo "exit status: ${statuses[i]-none, as it never ended}"
		diff -u --label page --label program <(tidy "${expected[i]}") <(tidy "${actual[i]-}") |
			head -n 60
		wrong=1
	done
	return "$wrong"
}

# Bats traces every line that a test runs, which would make the loops above take minutes.
untraced() {
	trap - DEBUG
	"$@"
}

run_on_host() {
	local page folder wrong=0
	for page in $(pages); do
		split_page "$page" console
		((${#commands[@]})) || continue
		folder=$(mktemp -d "$BATS_TEST_TMPDIR/page.XXXXXX")
		cp -r "$EXAMPLES" "$folder/examples"
		write_script >"$folder.sh"
		(cd "$folder" && bash "$folder.sh" >"$folder.out" 3>&-) || true
		check_page "$page" "$folder.out" || wrong=1
	done
	return "$wrong"
}

run_in_guest() {
	local page name transcripts=() with_examples=() wrong=0
	mkdir pages
	for page in $(pages); do
		split_page "$page" 'console guest'
		((${#commands[@]})) || continue
		name=${page//\//-}
		write_script >"pages/$name"
		with_examples+=("$page") transcripts+=(--get "$name.out")
	done
	# Each page starts with a freshly loaded module.
	alloclab vm --strict --timeout 600 --no-load --put pages "${transcripts[@]}" -- sh -c '
		for page in $(ls pages); do
			mkdir "/tmp/$page" && cp -a examples alloclab.ko "/tmp/$page" && insmod alloclab.ko
			(cd "/tmp/$page" && sh "/work/pages/$page") >"$page.out"
			rmmod alloclab 2>/dev/null
		done; true' </dev/null || return
	for page in "${with_examples[@]}"; do
		split_page "$page" 'console guest'
		check_page "$page" "${page//\//-}.out" || wrong=1
	done
	return "$wrong"
}

@test "the docs' examples print what the docs say, on the host" {
	run -0 untraced run_on_host
}

@test "the docs' examples print what the docs say, in a guest" {
	run -0 untraced run_in_guest
}

@test "an example that prints something else is caught" {
	matches $'a (1)\n...\nd\n' $'a (1)\nb\nc\nd  \n\n'
	matches $'a\n...\n' $'a\n'
	run -1 matches $'a.c\n' $'abc\n'
	run -1 matches $'...\nd\n' $'a\nand\n'
	run -1 matches '' $'surprise\n'
}

@test "an example that ends with another status than its page gives is caught" {
	example() {
		printf '%s\n' '```console' "$@" '```' >page.md
		ROOT=$PWD PAGES=page.md untraced run_on_host
	}
	run -0 example '$ true' '$ false  # exits with status 1' '$ yes | head -n 1' y
	run -0 example '$ (exit 2) |  # exits with status 2' '> cat'
	run -1 example '$ true' '$ (exit 3)'
	[[ $output == *'$ (exit 3)'*'exit status: 3' ]]
	run -1 example '$ false | cat'
	run -1 example '$ true  # exits with status 1'
	run -1 example '$ (exit 2)  # exits with status 1'
	run -1 example '$ exit'
}
