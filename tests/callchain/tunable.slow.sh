#!/bin/bash
# Debian 13's mawk, on a shadow stack that glibc's tunable turns on. Debian's own glibc
# is built without that support, so this takes one from conda-forge.
# shellcheck source=tests/callchain/lib.sh
. "$(dirname "$0")/lib.sh"

if ! type -P micromamba >/dev/null; then
	skip "glibc's tunable" "micromamba, which fetches a glibc with shadow stacks, is not installed"
	finish
fi
check "a glibc with shadow stacks is fetched" micromamba create -q -y -p "$WORK/conda" \
	--override-channels -c conda-forge --no-deps sysroot_linux-64=2.39 || finish
mkdir "$SHARE/cet"
cp "$WORK"/conda/*/sysroot/lib64/{ld-linux-x86-64.so.2,lib[cm].so.6} "$SHARE/cet"

# mawk is compiled for shadow stacks, but Debian's start-up files cost it the mark that
# says so. Turn its one property, the ISA that it needs, into that mark. No code changes.
perl -0777 -pi -e '$old = pack "L<3", 0xc0008002, 4, 1; s/\Q$old/pack "L<3", 0xc0000002, 4, 2/e' \
	"$SHARE/debian/mawk"
check "mawk is marked" grep -q 'x86 feature: SHSTK' <(readelf -n "$SHARE/debian/mawk")

# shellcheck disable=SC2016
check "perf records" guest '
	set -e
	mawk() {
		perf record -q -B -N --no-bpf-event -o $1.data -e $2 -c 20011 -g \
			$3/ld-linux-x86-64.so.2 --library-path $3 debian/mawk -f nested.awk
	}
	mawk unset instructions:u cet
	export GLIBC_TUNABLES=glibc.cpu.hwcaps=SHSTK
	mawk plain instructions:u cet
	mawk precise instructions:upp cet
	mawk debian instructions:u debian'

expect "with the tunable, mawk has whole chains" 95 100 "$(deep_chains plain)"
expect "from a precise event too" 95 100 "$(deep_chains precise)"
expect "without it, frame pointers fail" 0 1 "$(deep_chains unset)"
expect "Debian 13's glibc ignores it, as the manual says" 0 1 "$(deep_chains debian)"
finish
