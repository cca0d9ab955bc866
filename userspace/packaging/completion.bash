# SPDX-License-Identifier: GPL-2.0
# Bash completion for alloclab. It asks the program, so new commands and options need no edit here.

_alloclab() {
	local program=$1 word=$2 before=$3 command=${COMP_WORDS[1]} choices=

	if ((COMP_CWORD == 1)) || [[ $command == help ]]; then
		choices=$("$program" help | sed -n 's/^  \([a-z][a-z]*\) .*/\1/p')
	elif [[ $word == -* ]]; then
		choices="--help $("$program" help "$command" 2>/dev/null | grep -Eo -- '--[a-z][a-z-]*')"
	else
		case $command:$before in
		*:-a | *:--allocator) choices=$("$program" list | sed -n '/^Workload/q; s/^  \([a-z][a-z]*\) .*/\1/p') ;;
		*:--in) choices='host kernel' ;;
		vm:--kernel) choices='stock stock-6.1 debug lean' ;;
		vm:--arch) choices='amd64 arm64' ;;
		record:--kernel) choices='slab pages' ;;
		lab:lab) choices='list start check' ;;
		esac
	fi
	mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word" | sort -u)
}

complete -o default -F _alloclab alloclab
