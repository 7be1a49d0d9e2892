#!/bin/sh
# What "make demo" runs in the guest.
set -e

show() {
	printf '\n$ %s\n' "$*" >&3
	"$@"
}

exec 3>&1 2>&1
dmesg | grep -o 'Performance Events.*'

show perf record -o branches.data -e branches:p -Iax,bx,ip,ssp,xmm0 -b -c 10000 ./demo calls
show perf script -i branches.data -S spin -F ip,sym,iregs >/tmp/registers
echo "(equal samples are counted, and only the low half of XMM0 is shown)"
sed 's/ XMM\[0\]\[0\]\([^ ]*\).*/ XMM0\1/; s/  */ /g' /tmp/registers | uniq -c
show perf report -i branches.data --stdio -q --sort symbol_from,symbol_to >/tmp/report
grep -m 3 -F '[.]' /tmp/report

show perf mem record -o memory.data -t load --ldlat 3 -U -c 1009 ./demo memory
show perf mem report -i memory.data --stdio --sort mem,sym -n --percent-limit 1 >/tmp/report
grep -vE '^#? *$|^# \(|Lost|To display' /tmp/report

# The same program, which has no frame pointers, with a shadow stack and without.
show perf record -o shadow-stack.data -g -e instructions:upp -c 20011 \
	env LD_PRELOAD=./shstk.so ./recursive 8 100000
show perf record -o frame-pointers.data -g -e instructions:upp -c 20011 ./recursive 8 100000

show perf record -o floats.data -e instructions:upp -c 2003 -Ixmm ./demo floats
show perf report -i floats.data --stdio -q -n --sort symoff,fp_class >/tmp/report
echo "(only floating-point arithmetic is shown)"
grep -E 'normal' /tmp/report

# Debian's own sqlite3. Its library has no debug information, but exports its symbols.
show perf record -o sqlite3.data -e cycles:upp -c 10007 sqlite3 :memory: '.read squares.sql'
show perf report -i sqlite3.data --stdio -q -n --sort sym,dso >/tmp/report
head -n 3 /tmp/report
show perf annotate -i sqlite3.data --stdio -s "$(awk '{ print $4; exit }' /tmp/report)" >/tmp/listing
echo "(only the instructions around the hottest one are shown)"
hottest=$(awk '$2 == ":" && $1 + 0 > max { max = $1 + 0; line = NR } END { print line }' /tmp/listing)
sed -n "1,2p; $((hottest - 8)),$((hottest + 8))p" /tmp/listing
