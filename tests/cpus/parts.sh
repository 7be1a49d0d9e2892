#!/bin/bash
# Each part's PMUs: their names in sysfs, their tables, and what they count.
# shellcheck source=tests/cpus/lib.sh
. "$(dirname "$0")/lib.sh"

COMMON='caps/branch_counter_nr:4 caps/branch_counter_width:2 caps/branches:32 caps/max_precise:3
	format/event:config:0-7 format/umask:config:8-15,40-47 format/edge:config:18 format/pc:config:19
	format/inv:config:23 format/cmask:config:24-31 format/eq:config:36'
E_CORE='format/ldlat:config1:0-15 format/snoop_rsp:config1:0-63
	events/mem-loads:event=0xd0,umask=0x5,ldlat=3 events/mem-stores:event=0xd0,umask=0x6
	events/topdown-retiring:event=0xc2,umask=0x02 events/topdown-bad-spec:event=0x73,umask=0x0
	events/topdown-fe-bound:event=0x9c,umask=0x01 events/topdown-be-bound:event=0xa4,umask=0x02'
P_CORE='format/ldlat:config1:0-15 format/frontend:config1:0-23
	events/mem-loads:event=0xcd,umask=0x1,ldlat=3 events/mem-stores:event=0xcd,umask=0x2
	events/slots:event=0x00,umask=0x4
	events/topdown-retiring:event=0x00,umask=0x80 events/topdown-bad-spec:event=0x00,umask=0x81
	events/topdown-fe-bound:event=0x00,umask=0x82 events/topdown-be-bound:event=0x00,umask=0x83
	events/topdown-heavy-ops:event=0x00,umask=0x84 events/topdown-br-mispredict:event=0x00,umask=0x85
	events/topdown-fetch-lat:event=0x00,umask=0x86 events/topdown-mem-bound:event=0x00,umask=0x87'
ACR=format/acr_mask:config2:0-63
CLEAR=format/metrics_clear:config1:0
OFFCORE=format/offcore_rsp:config1:0-63
OMR=format/offmodule_rsp:config1:0-63

# pmu PMU NAME FILES...: what sysfs shows of a PMU, but for the architectural events.
pmu() {
	tr -s ' \t' '\n' <<<"caps/pmu_name:$2 ${*:3}" | sed "s,^,$1/,"
}

# part LABEL BOOT-WORDS COMMAND <EXPECTED: boot, compare sysfs and run COMMAND's tests.
# SysRq-p reads the PMU's registers, and a faulting access fails the run.
part() {
	local expected

	expected=$(sort)
	rm -f "$SHARE"/{sysfs,tap}
	DMESG=$WORK/dmesg check "$1: runs clean" guest "(cd /sys/devices && grep -s '' cpu*/cpus cpu*/caps/* \
		cpu*/format/* cpu*/events/mem-* cpu*/events/slots cpu*/events/topdown-*) | tr -d '\000' >sysfs
		($3) >tap 2>&1; echo p >/proc/sysrq-trigger"
	check "$1: the boot line" grep -E "Performance Events: .*$2" "$WORK/dmesg"
	check "$1: sysfs" diff <(echo "$expected") <(sort "$SHARE/sysfs")
	relay "$1" <"$SHARE/tap"
}

for name in events source acr bts generic; do
	compile ${name}_test
done
TABLES=$(on_each_core_type "sh -c './events_test; ./source_test'")
UNKNOWN=$(on_each_core_type './generic_test -T precise_events_are_refused')
REFUSED='./generic_test -t counts -t precise_events_are_refused'

pmu cpu darkmont "$COMMON" "$E_CORE" $OFFCORE $ACR |
	CPU=cwf part cwf 'Darkmont events,.* Architectural PEBS' "$TABLES; ./acr_test; ./bts_test
		pmuctl set timing=exact; ARCH_PEBS_SKID=0 ./acr_test -t a_counter_group_samples_a_reloaded_count"

panther_lake() {
	pmu cpu_core pantherlake_hybrid cpus:0 "$COMMON" "$P_CORE" $OFFCORE $CLEAR
	pmu cpu_atom pantherlake_hybrid cpus:1 "$COMMON" "$E_CORE" $OFFCORE $ACR
}
PTL='Pantherlake Hybrid events,.* Architectural PEBS'
panther_lake | CPU=ptl CPUS=2 part ptl "$PTL" \
	"$TABLES; taskset -c 0 ./bts_test; taskset -c 1 ./acr_test -t samples_only_where_the_ratio_is_high"
panther_lake | CPU=wcl CPUS=2 part wcl "$PTL" "$(on_each_core_type './events_test -t constraints')"

pmu cpu panthercove "$COMMON" "$P_CORE" $OMR $ACR $CLEAR |
	CPU=dmr part dmr 'Panthercove events,.* Architectural PEBS' "$TABLES"

{
	pmu cpu_core novalake_hybrid cpus:0 "$COMMON" "$P_CORE" $OMR $ACR $CLEAR
	pmu cpu_atom novalake_hybrid cpus:1 "$COMMON" "$E_CORE" $OMR $ACR
} | CPU=nvl CPUS=2 part nvl 'Novalake Hybrid events,.* Architectural PEBS' "$TABLES"

GENERIC='generic architected perfmon,.* Architectural PEBS'
pmu cpu generic_arch_v5+ "$COMMON" $ACR | CPU=unknown part "unknown model" "$GENERIC" "$UNKNOWN"

{
	pmu cpu_core generic_arch_v5+ cpus:0 "$COMMON"
	pmu cpu_atom generic_arch_v5+ cpus:1 "$COMMON" $ACR
} | CPU=ptl CPUS=2 MODEL=signature=0xf06a0 part "unknown hybrid model" "$GENERIC" "$UNKNOWN"

pmu cpu generic_arch_v2+ caps/max_precise:0 format/event:config:0-7 format/umask:config:8-15 \
	format/edge:config:18 format/pc:config:19 format/any:config:21 format/inv:config:23 \
	format/cmask:config:24-31 |
	CPU=guest MODEL=signature=0xc06c3 part "guest on Panther Lake" 'generic architected perfmon' "$REFUSED"

CPU=ds MODEL='signature=0x400f10 cpuid.0x1c=-,-,7,-' check "a guest on Diamond Rapids with DS-based PEBS" \
	guest './generic_test -t instructions_with_a_weight'
finish
