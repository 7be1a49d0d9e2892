#!/bin/bash
# Installing, fetching and the test runner, with stand-ins for apt, sudo and id.
# shellcheck source=tests/build/lib.sh
. "$(dirname "$0")/lib.sh"

repo=$WORK/repo
copy_commands "$repo"
mkdir "$WORK/bin"
export XDG_CACHE_HOME=$WORK/cache PATH=$WORK/bin:$PATH WORK

# stand_in NAME SCRIPT
stand_in() {
	printf '#!/bin/bash\n%s\n' "$2" >"$WORK/bin/$1"
	chmod +x "$WORK/bin/$1"
}

test_packages() {
	stand_in id 'echo 1000'
	stand_in apt-get 'echo "$*" >>"$WORK/asked"'
	stand_in sudo 'exec "$@"'
	check_eq "nothing is said when nothing is missing" "" "$("$repo/scripts/packages.sh" bash 2>&1)"
	check_eq "sudo is announced, with the packages" "Installing with sudo: toy" \
		"$("$repo/scripts/packages.sh" bash toy 2>&1 | sed -n 1p)"
	check "only they are installed" grep -e '--no-install-recommends toy$' "$WORK/asked"
	stand_in sudo 'exit 1'
	fails "without sudo, the command for root is given" 'As root, run: apt-get install toy' \
		"$repo/scripts/packages.sh" toy
	rm "$WORK"/bin/*
}

test_fetch() {
	local mirror='[[ $* != indextargets* ]] || exec echo trixie file:/mirror'

	stand_in apt-get "$mirror; exit 100"
	fails "an unreachable mirror is named" 'cannot read the package lists at file:/mirror' \
		"$repo/scripts/fetch.sh" bochs
	stand_in apt-get "$mirror; [[ \$* == *update* ]] || { touch half; exit 100; }"
	fails "a broken download fails" 'The whole log is' "$repo/scripts/fetch.sh" bochs
	check "and does not pass for a source" test ! -e "$WORK/cache/arch-pebs/bochs"
	stand_in apt-get "$mirror; [[ \$* == *update* ]] || touch bochs_3.dsc"
	stand_in dpkg-source 'mkdir source'
	check_eq "the next run completes it" "$WORK/cache/arch-pebs/bochs/source" \
		"$("$repo/scripts/fetch.sh" bochs 2>/dev/null)"
	stand_in apt-get 'exit 100'
	check "and the one after needs no network" "$repo/scripts/fetch.sh" bochs
	rm "$WORK"/bin/*
}

test_make() {
	local text='echo "$HOME" $(shell false) `id` '\''#'\'' \ %'

	copy_commands "$WORK/a b"
	fails "a build under a path with spaces says why it cannot work" "cannot work under '$WORK/a b'" \
		make -C "$WORK/a b" demo
	printf '#!/bin/bash\nprintf %%s "$CMD"' >"$repo/scripts/run.sh"
	check_eq "make run passes CMD as it was typed" "$text" "$(make -sC "$repo" -o all run CMD="$text")"
	check_eq "make help lists the commands" "help demo run test check bench deb all tree export series apply clean" \
		"$(make -sC "$repo" help | awk '{ print $2 }' | xargs)"
}

test_compiler() {
	stand_in gcc 'echo 14.2.0'
	fails "make demo refuses an old compiler before it installs or builds" \
		'^error: GCC 16 or later is needed, but gcc is 14.2.0' make -sC "$repo" demo
	check_eq "make apply, series and deb do not check it" "" \
		"$(make -nC "$repo" apply series deb | grep compiler.sh)"
	stand_in gcc 'echo 17.1.0'
	check "a later compiler is accepted" "$repo/scripts/compiler.sh"
	stand_in g++ 'exit 127'
	fails "a missing g++ is named" 'g\+\+ is missing' "$repo/scripts/compiler.sh"
	rm "$WORK"/bin/*
}

test_runner() {
	mkdir -p "$repo"/tests/{good,bad}
	echo 'echo ok 1; echo "ok 2 # SKIP why"; echo 1..2' >"$repo/tests/good/one.sh"
	echo 'echo not ok 1; echo 1..1' >"$repo/tests/bad/failing.sh"
	echo 'echo 1..2; echo ok 1' >"$repo/tests/bad/short.sh"
	echo 'echo 1..1; echo ok 1; exit 1' >"$repo/tests/bad/status.sh"
	touch "$repo"/tests/bad/{silent,lib,later.slow}.sh
	fails "the runner counts a short, silent or dying test as failed" '3 passed, 4 failed, 1 skipped$' \
		"$repo/scripts/test.sh"
	TESTS=tests/good/ check "TESTS picks an area" "$repo/scripts/test.sh"
	TESTS=god fails "and refuses an unknown one" "names 'god'" "$repo/scripts/test.sh"
}

test_packages
test_fetch
test_make
test_compiler
test_runner
finish
