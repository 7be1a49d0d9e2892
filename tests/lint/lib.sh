# shellcheck shell=bash
# shellcheck source=tests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

# changed_objects SOURCE FROM TO: the x86 kernel's objects whose C file differs.
changed_objects() {
	git -C "$1" diff --name-only --diff-filter=AM "$2" "$3" -- '*.c' :!tools :!scripts :!samples |
		awk '!/^arch\// || /^arch\/x86\// { sub(/c$/, "o"); print }'
}

# warnings_in LOG: sorted, and without line numbers.
warnings_in() {
	grep -E '(warning|error):' "$1" | sed -E 's,^[^:]*(\.\./|build/|stock/)linux/,,' | sort -u |
		sed -E 's/(:[0-9]+)+:/:/' | sort
}

# warnings SOURCE OUTPUT OBJECT...: what W=1 and sparse say.
warnings() {
	local log=$WORK/warnings.log

	[ $# -gt 2 ] || return 0
	{
		configure "$1" "$2" "$GUEST"/{default,full}.config "$TOP/tests/lint/lint.config" &&
			(cd "$2" && rm -f "${@:3}") && kbuild "$1" "$2" W=1 C=2 "${@:3}"
	} >"$log" 2>&1 || { tail -n 40 "$log" >&2; return 1; }
	warnings_in "$log"
}

# no_new_warning SOURCE OUTPUT OBJECT...: none that the stock kernel does not have too.
no_new_warning() {
	local object old=()

	warnings "$@" >"$WORK/ours" || return
	[ -s "$WORK/ours" ] || return 0
	for object in "${@:3}"; do
		[ ! -f "$STOCK/linux/${object%.o}.c" ] || old+=("$object")
	done
	(lock "$STOCK/lint.lock" && warnings "$STOCK/linux" "$STOCK/obj/lint" "${old[@]}") \
		>"$WORK/stock" || return
	! comm -23 "$WORK/ours" "$WORK/stock" | grep .
}
