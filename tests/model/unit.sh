#!/bin/bash
# The model by itself, under ASan and UBSan: the unit tests, then profiles and switches as text.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

here=$TOP/tests/model
profiles=$TOP/emulator/profiles
flags=(-std=gnu23 -g -Wall -Wextra -Werror "-fsanitize=address,undefined" -fno-sanitize-recover=all
	-I "$TOP/emulator/pmu")

build() {
	gcc "${flags[@]}" -c "$TOP"/emulator/pmu/*.c &&
		gcc "${flags[@]}" -Wno-unused-parameter -c "$here/rig.c" &&
		gcc "${flags[@]}" -o unit ./*.o "$here"/{main,*_test}.c &&
		gcc "${flags[@]}" -o describe ./*.o "$here/describe.c"
}

# describe PROFILE [SWITCHES]
describe() {
	./describe "$@" 2>&1 | paste -sd '|'
}

# refused NAME MESSAGE SWITCHES
refused() {
	check_eq "$1" "pmu: switches: $2" "$(describe "$profiles/cwf.profile" "$3")"
}

cd "$WORK" || exit
check "the model builds without a warning" build || finish
env -C "$profiles" "$WORK/unit" 2>unit.log | relay unit
check "no sanitizer report" awk '!/^pmu: / { print; bad = 1 } END { exit bad }' unit.log

for profile in "$profiles"/*.profile; do
	check "${profile##*/} loads" ./describe "$profile"
done

ptl='c06c3 280 40000004 3ff 851089|c06c3 280 20000004 ff 851089'
check_eq "a profile gives its values" "$ptl" "$(describe "$profiles/ptl.profile")"

ln -s "$profiles/cores" cores
printf '\xef\xbb\xbf# Mine\r\n\r\n\tCores = Cougar-Cove ,Darkmont # two\r\nSIGNATURE=0XC06C3 ' >typed.profile
check_eq "case, spaces, CRLF and a byte order mark change nothing" "$ptl" "$(describe typed.profile)"
check_eq "switches override the profile, and 010 is ten" \
	'a 280 40000004 3ff 851089|a 280 20000004 3 851089' \
	"$(describe typed.profile ' Signature = 010  core1.cpuid.0x23.5 = 3, -, -, -')"

refused "an unknown switch" "skidd=1: unknown key (docs/emulator.md lists them)" skidd=1
refused "a switch without a value" "fragments: expected KEY=VALUE" fragments
refused "a wrong word" "fragments=yes: expected off|varied|all|nulls" fragments=yes
refused "a negative number" "seed=-1: expected a number" seed=-1
for range in -1 3..1 1.. ..3 1..2..3; do
	refused "the range $range" "skid=$range: expected a number, or MIN..MAX with MIN <= MAX" "skid=$range"
done
refused "an unknown timing" "timing=fast: expected realistic|exact" timing=fast
refused "a one-off interrupt at boot" "pmi_at=5: can be set only at run time" pmi_at=5
refused "commas between switches" "seed=1,pmi_delay=2: expected a number" "seed=1, pmi_delay=2"
refused "a core that is not there" "core1.perfmon_ext=0: the profile has no such type of core" \
	core1.perfmon_ext=0

printf 'cores = darkmont\nsignature = zz\n' >bad.profile
check_eq "an error names its line" "pmu: bad.profile:2: signature=zz: expected a number" \
	"$(describe bad.profile)"
iconv -t UTF-16 "$profiles/cwf.profile" >wide.profile
check_eq "UTF-16 is refused" "pmu: wide.profile:1: not ASCII or UTF-8 text" "$(describe wide.profile)"
: >empty.profile
check_eq "an empty profile" "pmu: empty.profile: a profile needs the keys cores and signature" \
	"$(describe empty.profile)"

undocumented=$(sed -n 's/^\tX(\([a-z0-9_]*\),.*/\1/p' "$TOP/emulator/pmu/settings.h" |
	while read -r name; do grep -q "\`${name}[\`=]" "$TOP/docs/emulator.md" || echo "$name"; done)
check_eq "the manual has every switch" "" "$undocumented"
finish
