# shellcheck shell=bash
# The call-chain workload, for the demo and the tests. Source scripts/lib.sh first.

# build_recursive DIR
build_recursive() {
	gcc -std=gnu23 -O2 -g -fomit-frame-pointer -Wall -Wextra -o "$1/recursive" "$TOP/emulator/guest/recursive.c"
	gcc -std=gnu23 -O2 -Wall -Wextra -shared -fPIC -o "$1/shstk.so" "$TOP/emulator/guest/shstk.c"
}

# flame_graph DIR NAME TITLE: draw DIR/NAME.data, which the guest recorded, as DIR/NAME.svg.
flame_graph() {
	local guest_root

	guest_root=$(mktemp -d)
	ln -s "$(realpath -- "$1")" "$guest_root/share"
	ln -s /usr /lib "$guest_root"
	"$BUILD/perf" report -i "$1/$2.data" --symfs "$guest_root" --stdio -q --no-children \
		--comms recursive --sort comm -g folded,0,caller,count |
		sed -En 's/0x[0-9a-f]+|\b0\b/[unknown]/g; s/^([0-9]+) (.*)/recursive;\2 \1/p' |
		perl /usr/share/perl5/Devel/NYTProf/flamegraph.pl --hash --width 900 --title "$3" \
			>"$1/$2.svg"
	rm -r "$guest_root"
}
