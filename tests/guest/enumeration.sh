#!/bin/bash
# CPUs that offer less than usual, contradict themselves, or start with another
# kernel's settings.
# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

# refuses NAME: no precise event opens and no PEBS register is touched, but others work.
refuses() {
	dump "$1" 'pmuctl tally pebs_msr_accesses records >/tmp/before; dump
		pmuctl tally pebs_msr_accesses records | diff /tmp/before -'
	check_eq "$1: only events that are not precise" "EOPNOTSUPP, $SIX_SAMPLES" \
		"$(verdict "$1" level1), $(verdict "$1" imprecise)"
}

APPEND=noarchpebs MODEL=leftovers=running refuses noarchpebs
MODEL='perfmon_ext=0' refuses no-leaf
MODEL='cpuid.0x23.0=0x1f,-,-,-' refuses no-subleaf
MODEL='cpuid.0x23.5=0,0,0,0' refuses no-counters
CPU=guest refuses virtual-machine

CPU=nopmu dump no-pmu
check_eq "no-pmu: no hardware event opens" "" "$(grep samples "$WORK/no-pmu")"

export BRIEF=1
basic='run sampling -t basic_fields -t highest_level_follows_cpuid -t many_batches'

CPU=unknown suite "unknown model" "run sampling; run regs; run branch; run group $E_CORE"
MODEL='cpuid.0x23.5=0xffff,0xff00,0xffff,0xff00 leftovers=running' \
	suite "absent counters, and leftovers" "run sampling -t basic_fields -t many_batches"
MODEL='shadow_stacks=off stale_ssp=on cpuid.0x23.5=0xf0,0,0x7,0 cpuid.0x23.4=-,0x60060300,-,-' \
	suite "no shadow stacks, snapshots or precise distribution" "$basic
	run regs -t ssp_needs_shadow_stacks -t both_sides -t legacy_xmm
	run simd_abi -t classes_follow_cpuid; run schedule -t counter_limits_add_up
	run group -t every_shape -t fixed_counter_leader"

# The E-core has only basic records, and comes online after the P-core.
CPU=ptl CPUS=2 APPEND=maxcpus=1 MODEL='core1.cpuid.0x23.4=0,0,0,0 core1.cpuid.0x23.5=-,0,-,0' \
	dump late-e-core 'echo 1 >/sys/devices/system/cpu/cpu1/online; dump | sed s/^/p-/
	taskset 2 dump; pmuctl set pmi_kernel_delay=30
	taskset 2 privacy_test -t addresses -t call_chains >/dev/null'
check_eq "late-e-core: the P-core keeps all" "$SIX_SAMPLES, $SIX_SAMPLES, $SIX_SAMPLES" \
	"$(verdict late-e-core p-level3), $(verdict late-e-core p-intr), $(verdict late-e-core p-lbr)"
for expected in "level2 $SIX_SAMPLES" "level3 EOPNOTSUPP" "intr EINVAL" "xmm EINVAL" "lbr EOPNOTSUPP"; do
	check_eq "late-e-core: $expected" "${expected#* }" "$(verdict late-e-core "${expected%% *}")"
done

# The machine boots on an E-core that has no PEBS counter.
CPU=ptl CPUS=2 MODEL='boot_core=1 core1.cpuid.0x23.5=0,0,0,0' \
	dump e-core-without 'dump; taskset 2 dump | sed s/^/p-/'
check_eq "e-core-without: only the P-core is precise" "EOPNOTSUPP, $SIX_SAMPLES, $SIX_SAMPLES" \
	"$(verdict e-core-without level2), $(verdict e-core-without imprecise), $(verdict e-core-without p-level3)"
finish
