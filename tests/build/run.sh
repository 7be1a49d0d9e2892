#!/bin/bash
# scripts/run.sh: what goes into the guest, what comes back, and what fails a run.
# shellcheck source=tests/build/lib.sh
. "$(dirname "$0")/lib.sh"

export PERF=none
share="$WORK/my share"
mkdir "$share"
echo in >"$share/kept"
echo old >"$share/changed file"
head -c 100000 /dev/urandom >"$share/random"
touch -d 2001-01-01 "$share/kept"

CPU=CWF CPUS=2 SHARE=$share guest 'cat kept; nproc; echo "$((6 * 7))" '\''$HOME'\'' >&2
	echo new >"changed file"; mkdir dir; cp random dir/copy; rm random; sleep 1000 & exit 7' \
	>"$WORK/stdout" 2>"$WORK/stderr"
check_eq "the exit status is the command's" 7 $?
check_eq "standard output is the command's alone" $'in\n2' "$(<"$WORK/stdout")"
check_eq "standard error is too, and quoting survives" "42 \$HOME" "$(<"$WORK/stderr")"
check_eq "a changed file comes back" new "$(<"$share/changed file")"
check "a new file comes back whole, and none is deleted" cmp "$share/random" "$share/dir/copy"
check_eq "an unchanged file is left alone" 2001 "$(date -r "$share/kept" +%Y)"

fails "a panic fails the run and shows the log" 'Kernel panic.*the guest crashed' \
	guest 'echo c >/proc/sysrq-trigger'
fails "so does a warning" 'the kernel warned: .*WARNING: test' \
	guest 'echo "<4>WARNING: test" >/dev/kmsg'
TIMEOUT=2 fails "so does a hang" 'the guest hung' guest 'while :; do :; done'

CPU=z80 fails "an unknown profile is refused" "no CPU profile 'z80'.*cwf" guest true
MODEL=fragment=1 fails "so is an unknown switch of the model" '^pmu: .*fragment' guest true
CPUS=5 fails "five CPUs are refused" 'from 1 to 4' guest true
KERNEL=stok fails "an unknown kernel is refused" 'no kernel image stok' guest true
SHARE=$WORK/none fails "a missing SHARE is refused" 'not a folder' guest true
TOOLS=no-such-tool fails "a missing tool is refused" 'no-such-tool, which is not installed' guest true
fails "a shell without a terminal is refused" 'needs a terminal' guest ''
finish
