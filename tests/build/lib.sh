# shellcheck shell=bash
# shellcheck source=tests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

fails_with() {
	local output

	output=$("${@:2}" 2>&1) && output="it succeeded: $output" && echo "$output" && return 1
	echo "$output"
	[[ $output =~ $1 ]]
}

# fails NAME PATTERN COMMAND...: COMMAND fails, and its output matches PATTERN.
fails() {
	check "$1" fails_with "${@:2}"
}

# copy_commands DIR: a checkout that has the commands and no series.
copy_commands() {
	mkdir -p "$1/patches"
	cp -r "$TOP"/{Makefile,scripts} "$1"
	touch "$1"/patches/{series,cover-letter}
}
