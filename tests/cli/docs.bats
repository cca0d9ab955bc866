#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Checks the docs' examples, links and names. PAGES='docs/a.md docs/b.md' picks some pages.
# shellcheck disable=SC2016,SC2154

load helpers
load docs

pages() {
	cd "$ROOT" || return
	# shellcheck disable=SC2086 # a list
	find ${PAGES:-README.md docs} -name '*.md' | sort
}

run_on_host() {
	local page folder wrong=0
	# The tutorial changes the source, so tutorial-guest.bats runs it in a copy.
	for page in $(pages | grep -vx docs/tutorial.md); do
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
	matches $'at …, line …\n' $'at 0x10, line 7\n'
	run -1 matches $'a…d\n' $'ab\ncd\n'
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

# A page's text without its fenced blocks.
prose() { sed '/^ *```/,/^ *```/d' "$1"; }

# The anchors that GitHub makes of a page's headings.
anchors() { prose "$1" | sed -nE '/^#+ /{s/^#+ //; s/[^[:alnum:] _-]//g; s/ /-/g; s/.*/\L&/p}'; }

broken_links() {
	local page link file
	for page in $(pages); do
		for link in $(prose "$ROOT/$page" | grep -oP '\]\(\K(?!https?:)[^)]+'); do
			file=$ROOT/$(dirname "$page")/${link%#*}
			[[ $link != '#'* ]] || file=$ROOT/$page
			[[ -e $file ]] && { [[ $link != *'#'* ]] || anchors "$file" | grep -qFx "${link#*#}"; } ||
				echo "$page: $link"
		done
	done
}

@test "every link in the docs leads to a file, and to a heading if it names one" {
	untraced broken_links | diff /dev/null -
	printf '%s\n' '# A `b`, c' '[1](#a-b-c) [2](page.md#d) [3](gone.md)' '```' '# d' '```' >page.md
	ROOT=$PWD PAGES=page.md run broken_links
	[ "$output" = $'page.md: page.md#d\npage.md: gone.md' ]
}

# A row of linux.md that starts with a link to a file may then name functions of that file.
missing_functions() {
	local cell name
	grep -oP '^\| \[[^]]*\]\(\K[^|]*' "$1" | while read -r cell; do
		grep -oP '\w+(?=\(\)`)' <<<"$cell" | while read -r name; do
			grep -qE "^(\w.*[ *])?$name\(" "$ROOT/docs/${cell%%)*}" || echo "$name"
		done
	done
}

@test "each function of ours that linux.md names is defined in the file beside it" {
	missing_functions "$ROOT/docs/linux.md" | diff /dev/null -
	echo '| [a](../kmod/core/alloc/buddy.c): `buddy_alloc()`, `expand()` | `theirs()` |' >page.md
	[ "$(missing_functions page.md)" = expand ]
}
