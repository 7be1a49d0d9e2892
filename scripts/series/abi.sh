#!/bin/bash
# Print what the series changes for modules: the layout of perf's structures, and the
# CRCs of exported symbols. It compares the guest's kernel with the stock one.
# shellcheck source=scripts/kbuild.sh
. "$(dirname "$0")/../kbuild.sh"

export LC_ALL=C
out=$BUILD/abi
structs=perf_event_attr,perf_event,pmu,perf_sample_data,task_struct

# compile FILE.c OPTION...: as Kbuild did in the current folder.
compile() {
	sh -c "$(sed -nE '1s/.* := ccache (gcc) -Wp,-MMD\S* (.*) -c -o \S+ (\S+).*/\1 \2 \3/p' \
		"${1%/*}/.$(basename "$1" .c).o.cmd") \"\$@\"" sh "${@:2}"
}

# No other file can see a type that the series changes.
exporters() {
	cd "$STOCK/obj/default"
	grep -rlE --include='.*.o.cmd' 'include/(asm|linux)/perf_event\.h' . |
		sed -E 's,^\./,,; s,/\.([^/]*)\.o\.cmd$,/\1.c,' |
		(cd "$STOCK/linux" && xargs grep -ls 'EXPORT_.*SYMBOL' || true)
}

# measure OBJECTS NAME
measure() {
	local file

	cd "$1"
	compile kernel/events/callchain.c -g -fno-eliminate-unused-debug-types -c -o "$out/$2.o"
	pahole -C "$structs" "$out/$2.o" | awk '
		/^struct / { name = $2 }
		name == "perf_event" && / ctx; / { print "offsetof(perf_event,ctx)", $(NF - 2) }
		/^\t\/\* size:/ { print "sizeof(" name ")", $3 + 0 }' | sort >"$out/$2.layout"
	for file in "${files[@]}"; do
		compile "$file" -E -D__GENKSYMS__ | "$out/genksyms"
	done | cut -d ' ' -f 2- | sort >"$out/$2.crcs"
}

[ -f "$BUILD/bzImage" ] && [ -f "$BUILD/bzImage-stock" ] ||
	die "both kernels must be built" "Run: make run KERNEL=stock CMD=true"
"$TOP/scripts/packages.sh" dwarves
mkdir -p "$out"
cd "$out"
from=$STOCK/linux/scripts
bison -Wnone -t -d -o parse.tab.c "$from/genksyms/parse.y"
flex -o lex.c "$from/genksyms/lex.l"
gcc -I. -I"$from/genksyms" -I"$from/include" -o genksyms "$from/genksyms/genksyms.c" parse.tab.c lex.c

mapfile -t files < <(exporters)
measure "$STOCK/obj/default" stock
measure "$BUILD/obj/default" ours

cd "$out"
join {stock,ours}.layout | xargs printf '%-28s %6s -> %s\n'
join {stock,ours}.crcs | awk '$2 != $3 { print $1 }' >changed
echo "${#files[@]} files see perf's headers and export $(wc -l <stock.crcs) symbols."
echo "$(wc -l <changed) change their CRC (build/abi/changed), $(join -v 1 {stock,ours}.crcs | wc -l) go," \
	"and $(join -v 2 {stock,ours}.crcs | wc -l) are new."
