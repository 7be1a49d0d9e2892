#!/bin/bash
# The check for silicon: its verdicts, and that each answer follows the model's switch.
# shellcheck source=tests/deb/lib.sh
. "$(dirname "$0")/lib.sh"

# shellcheck disable=SC2016
session cwf '
run default env SUDO_UID=1000 pebs-check Branch_test
stat -c "%u %a" pebs-report.* >owner
cp pebs-report.* report
run misspelt pebs-check samplin
(cd /proc && run unwritable pebs-check)
(cd /tmp && run user su nobody -c /selftests/pebs-check)

pmuctl set fragments=all simultaneous=separate threshold_test=gt pebs_status=sticky legacy_pebs=ignored skid=3
run flipped pebs-questions
pmuctl set fragments=off padding=coarse skid=2 skid_unit=instructions skid_events=kept
run skidding pebs-questions

pmuctl set timing=realistic skid_unit=events damage=applicable damage_value=0
rm -r /dev/cpu
run damaged pebs-check branch'

ends default PASSED 0
says default 'CPUID 0x23.5: 000000ff 00000003 00000077 00000001'
says default 'IA32_PERF_CAPABILITIES: 0x23fff'
says default 'record groups: basic memory registers xmm ymm branches counters'
says default 'branch +ok +[1-9][0-9]* passed, 0 failed, 0 skipped'
says owner '1000 600'
check_eq "the report has all that was shown" "" "$(head -n -2 "$WORK/default" | grep -vxFf "$WORK/report")"
check_eq "and each test's result" "$(awk '$1 == "branch" { print $3 }' "$WORK/default")" \
	"$(grep -c '^ok ' "$WORK/report")"

says default 'bytes in a record .*: basic \+0 memory \+0 registers \+0 xmm \+0 branches \+0'
says flipped 'bytes in a record .*: basic \+0 memory \+16 registers \+16 xmm \+32 branches \+16'
says skidding 'bytes in a record .*: basic \+0 memory \+0 registers \+32 xmm \+16 branches \+16'
says default 'two overflows .*: one record .*'
says flipped 'two overflows .*: a record each .*'
says default 'the threshold interrupts: at it .*'
says flipped 'the threshold interrupts: above it .*'
says default '.* overflow bit: is cleared'
says flipped '.* overflow bit: stays set'
says default '.* DS-based PEBS: 0x3f1 faults 0x3f2 faults'
says flipped '.* DS-based PEBS: 0x3f1 reads 0 0x3f2 reads 0'
says default 'skid without it: 1 to 3 events'
says flipped 'skid without it: 3 to 3 events'
says flipped 'skid with precise distribution: 0 to 0 events'
says flipped 'events lost .*: 150 in 50 records'
says skidding 'events lost .*: 0 in 50 records'
says default '.* by modifier: plain 50/50 cmask 50/50 edge 50/50 .*'
says skidding '.* by modifier: plain 50/50 cmask 0/50 edge 0/50 .*'
says default 'kernel addresses .*: 0 of [1-9][0-9]* records'
says skidding 'kernel addresses .*: [1-9][0-9]* of [0-9]* records'

ends damaged FAILED 1
says damaged 'branch +FAILED +[0-9]+ passed, 1 failed, 0 skipped'
says damaged 'the threshold interrupts: not tried, needs /dev/cpu/0/msr'
ends user 'NOT TESTED: the tests need root' 4
says misspelt "pebs-check: 'samplin' is no test or option"
says unwritable 'pebs-check: run it in a directory where it can write its report'

CPU=guest session guest 'run vm pebs-check'
ends vm 'NOT TESTED: this virtual machine has no architectural PEBS; try its host' 4
finish
