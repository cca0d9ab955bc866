# SPDX-License-Identifier: GPL-2.0
# Reads the examples of a page, and checks them against what they printed.
#
# In a `console` block, `$ ` starts a command, `> ` continues it, and the other lines are what it
# prints, where `...` stands for any lines and `…` for any part of one. What follows a prompt, such
# as `buddy> `, `guest# ` or `(gdb) `, is typed into the last command, even from a later block.
# The blocks of one page share a folder and a shell. A command must succeed, and so must each part
# of a pipeline, unless one of its lines ends with a comment such as `# exits with status 1`.
# shellcheck disable=SC2001,SC2016

MARK='@@ status '
BROKEN_PIPE=141

# split_page PAGE FENCE: fills `commands`, `typed` and `expected` from the blocks that open with FENCE.
split_page() {
	local line inside=false continues=false
	commands=() typed=() expected=()
	while IFS= read -r line; do
		if [[ $line == '```'* ]]; then
			inside=false
			[[ $line != "\`\`\`$2" ]] || inside=true
		elif ! $inside; then
			continue
		elif [[ $line == '$ '* ]]; then
			commands+=("${line#'$ '}") typed+=('') expected+=('') continues=true
		elif $continues && [[ $line == '> '* || $line == '>' || ${commands[-1]} == *\\ ]]; then
			line=${line#>}
			commands[-1]+=$'\n'${line# }
		elif [[ $line =~ ^(guest#|\(gdb\))\  ]]; then
			typed[-1]+=${line#* }$'\n'
		else
			# Only alloclab's own shell echoes what it reads from a pipe.
			[[ ! $line =~ ^[a-z]+\>\  ]] || typed[-1]+=${line#* }$'\n'
			expected[-1]+=$line$'\n' continues=false
		fi
	done <"$ROOT/$1"
}

# A script that follows each command's output with its status, and keeps $? for the next.
write_script() {
	local i command
	echo 'exec 2>&1 </dev/null; set -o pipefail'
	for i in "${!commands[@]}"; do
		command=${commands[i]}
		[[ ! ${typed[i]} ]] || command=$'{ '$command$'\n} <<\\TYPED\n'${typed[i]}TYPED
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
			pattern+=$(sed 's/[][\\.*^$(){}?+|]/\\&/g; s/…/[^\n]*/g' <<<"$line")$'\n'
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
