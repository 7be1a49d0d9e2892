# SPDX-License-Identifier: GPL-2.0
#
# Check "perf script -F iregs" or "-F uregs" of the regloop workload, recorded
# with DX and whichever other registers. The variables:
#
#   qwords	how many vector and mask qwords each sample must have
#   ssp		if set, each sample must have SSP
#   period	if set, the event is precise and counts branches with this period
#   samples	how many samples of the loop there must be, at least

function fail(what) {
	printf "sample %d: %s: %.300s\n", NR, what, $0
	failed = 1
	exit 1
}

function number(hex,    i, n) {
	for (i = 3; i <= length(hex); i++)
		n = n * 16 + index("0123456789abcdef", substr(hex, i, 1)) - 1
	return n
}

function check_qword(name, value,    part, want) {
	split(name, part, /[][]+/)
	if (part[1] == "OPMASK")
		want = sprintf("0xb0%02x", part[2])
	else if (part[2] + part[3] > 0)
		want = sprintf("0xa5%02x%02x", part[2], part[3])
	else if (!period && number(value) == number(reg["AX"]) + 1)
		want = value	# interrupted between the two updates
	else
		want = reg["AX"]
	if (value != want)
		fail(name " is " value ", not " want)
}

/ DX:0x5eed5eed / {
	split("", reg)
	found = 0
	for (i = 1; i <= NF; i++) {
		split($i, pair, ":")
		reg[pair[1]] = pair[2] ""
		if (index(pair[1], "[")) {
			check_qword(pair[1], pair[2] "")
			found++
		}
	}
	if (found != qwords + 0)
		fail(found " vector and mask qwords, not " qwords + 0)
	if (ssp && (!("SSP" in reg) || reg["SSP"] != reg["BX"]))
		fail("SSP is not what RDSSP gave")
	if (period && reg["IP"] != reg["CX"])
		fail("IP is not the branch")
	if (period && seen && left - number(reg["AX"]) != period)
		fail("not one period after the last")
	left = number(reg["AX"])
	seen++
}

END {
	if (!failed && seen < samples) {
		printf "%d samples in the loop, not %d\n", seen, samples
		exit 1
	}
}
