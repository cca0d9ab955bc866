# SPDX-License-Identifier: GPL-2.0
# Writes the enums of C headers as a JavaScript module. ALLOCLAB_EXTENT_LIVE, of enum
# alloclab_extent_kind, becomes ExtentKind.LIVE.

BEGIN { RS = "}" }

{ gsub(/\/\*([^*]|\*+[^*\/])*\*+\//, "") } # comments

sub(/^.*\nenum /, "") {
	gsub(/[ \t\n]|ALLOCLAB_|alloclab_/, "")
	count = split($0, members, /[{,]/) # the enum's name, and then its members
	printf "export const "
	for (i = 1; i <= split(members[1], words, "_"); i++)
		printf "%s%s", toupper(substr(words[i], 1, 1)), substr(words[i], 2)
	printf " = {"
	number = 0
	for (i = 2; i <= count && members[i]; i++) {
		if (split(members[i], sides, "=") == 2)
			number = sides[2] in numbers ? numbers[sides[2]] : sides[2]
		numbers[sides[1]] = number
		sub("^" toupper(words[1]) "_", "", sides[1])
		printf " %s: %s,", sides[1], number++
	}
	print " };"
}
