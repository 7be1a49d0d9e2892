# shellcheck shell=bash
# Debian 13's mawk as a workload, and the chains that perf shows.

# shellcheck source=tests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

export SHARE=$WORK/share
mkdir -p "$SHARE/debian"
ln -s /usr /lib "$WORK"
debian=$("$TOP/scripts/fetch.sh" mawk)
cp "$debian"/usr/bin/mawk "$debian"/usr/lib/x86_64-linux-gnu/{ld-linux-x86-64.so.2,lib[cm].so.6} \
	"$SHARE/debian"

# Each awk call is a C call of mawk's interpreter.
echo 'function f(n, i) { if (n) f(n - 1); else while (i < 100000) i++ } BEGIN { f(20) }' \
	>"$SHARE/nested.awk"

# samples NAME FIELDS: a line for each sample, its frames separated by "|".
samples() {
	"$BUILD/perf" script -i "$SHARE/$1.data" --symfs "$WORK" --no-inline -F "$2" |
		awk -v RS= '{ gsub(/\n[ \t]*/, "|"); print }'
}

# deep_chains NAME: how many samples have all 21 calls of f(), from one address,
# and end in libc or in the _start that called it.
deep_chains() {
	samples "$1" ip,dso | perl -ne '
		next unless m{^[^|]*\|?[^|]*/mawk\)};
		$all++;
		$deep++ if m{(\|[0-9a-f]+ \(\S*/mawk\))\1{19}(?!\1).*/libc\.so\.6\)(\|\S+ \(\S*/mawk\))?$};
		END { printf "%d %d\n", 100 * $deep / ($all || 1), $all }'
}

# expect NAME LOW HIGH "PERCENT SAMPLES"
expect() {
	local percent count

	read -r percent count <<<"$4"
	comment "$percent% of $count samples"
	check "$1" test "$count" -ge 200 -a "$percent" -ge "$2" -a "$percent" -le "$3"
}
