#!/bin/bash
# The linters for this repository's own shell and C.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

cd "$TOP" || exit
mapfile -t scripts < <(find scripts tests emulator tools -name '*.sh')
check "shellcheck" shellcheck -x -P SCRIPTDIR -f gcc .ci/run emulator/guest/init "${scripts[@]}"

# cppcheck does not see that a failed CHECK() ends the program.
for dir in bench emulator tests tools/testing; do
	check "cppcheck $dir" cppcheck -q --error-exitcode=1 --enable=warning,performance,portability \
		--inline-suppr --template=gcc --suppress={unknownMacro,normalCheckLevelMaxBranches} \
		--suppress=nullPointer{,Arithmetic}OutOf{Memory,Resources} -D__x86_64__ "$dir"
done
finish
