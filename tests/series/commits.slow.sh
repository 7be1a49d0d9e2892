#!/bin/bash
# Every commit builds, with no new W=1 or sparse warning. Of the kernel, only the files that
# the series touches are compiled anew: all of it for each changed header would take hours.
# shellcheck source=tests/lint/lib.sh
. "$(dirname "$0")/../lint/lib.sh"

dir=$BUILD/check/commits
source=$dir/linux obj=$dir/obj
declare -A sources=(
	[x86]='. :!tools :!Documentation :!MAINTAINERS :!arch/powerpc'
	[powerpc]='arch/powerpc'
	[perf]='tools :!tools/testing :!tools/perf/Documentation'
	[selftests]='tools/testing'
)
folders=(kernel/events/ arch/x86/events/)
touched=$(changed_objects "$TREE" base HEAD)
mapfile -t others < <(grep -v /events/ <<<"$touched")

# defined FILE...
defined() {
	nm --extern-only --defined-only --just-symbols "$@" | sort -u
}

# The rest of the kernel is that of the whole series.
links() {
	local ours=("${folders[@]/%/built-in.a}" "${others[@]}")

	[ -s "$WORK/rest" ] || (
		lock "$BUILD/obj/full.lock" && cd "$BUILD/obj/full" &&
			comm -23 <(defined vmlinux) <(defined "${ours[@]}")
	) >"$WORK/rest"
	! (cd "$obj/x86" && nm --undefined-only --no-weak --just-symbols "${ours[@]}" |
		grep -vxFf "$WORK/rest" -f <(defined "${ours[@]}")) | sed 's/^/undefined: /' | grep .
}

# A changed header rebuilds only the series' files in perf's folders.
keep_other_objects() (
	cd "$obj/x86" || exit
	for object in "${others[@]}" $(find "${folders[@]}" -name '*.o' 2>/dev/null | grep -vxF "$touched"); do
		[ "$source/${object%.o}.c" -nt "$object" ] || touch -c "$object"
	done
)

# Whole folders, so that their Makefiles count.
build_x86() {
	configure "$source" "$obj/x86" "$GUEST"/{default,full}.config && keep_other_objects &&
		kbuild "$source" "$obj/x86" W=1 C=1 "${folders[@]}" "${others[@]}" && links
}

build_powerpc() {
	kbuild_powerpc "$source" "$obj/powerpc" W=1 C=1 arch/powerpc/perf/
}

build_perf() {
	guest_perf "$source" "$obj/perf" DEBUG=1 EXTRA_CFLAGS=-g0
}

build_selftests() {
	guest_selftests "$source" "$obj/x86" "$WORK/$commit"
}

# changes PART FROM TO
changes() {
	local paths

	read -ra paths <<<"${sources[$1]}"
	git -C "$TREE" diff --raw --no-abbrev "$2" "$3" -- "${paths[@]}"
}

# inputs PART COMMIT
inputs() {
	git -C "$TREE" rev-parse base
	changes "$1" base "$2"
	declare -f "build_$1" warnings_in
	gcc --version
	sparse --version
	case $1 in
	x86) declare -f links && cat "$GUEST"/{default,full}.config ;;
	selftests) git -C "$TREE" diff --raw base "$2" -- '*/uapi/*' ;;
	esac
}

# warnings_at PART COMMIT: sources that have been built before are not built again.
warnings_at() {
	local commit=$2 known

	known=$dir/known/$(inputs "$@" | sha1sum | cut -c -40)
	if [ ! -f "$known" ]; then
		{ second_tree "$dir" "$commit" && "build_$1"; } >"$WORK/log" 2>&1 ||
			{ tail -n 40 "$WORK/log" >&2; return 1; }
		warnings_in "$WORK/log" >"$known.new" && mv "$known.new" "$known"
	fi
	cat "$known"
}

# builds PART COMMIT
builds() {
	: >"$WORK/base"
	case $1 in x86 | powerpc) warnings_at "$1" base >"$WORK/base" || return ;; esac
	warnings_at "$@" >"$WORK/ours" && ! comm -23 "$WORK/ours" "$WORK/base" | grep .
}

mkdir -p "$dir/known"
# The objects of an earlier run would hide their warnings.
rm -rf "${folders[@]/#/$obj/x86/}" "${others[@]/#/$obj/x86/}" "$obj/powerpc/arch/powerpc/perf"

for commit in $(git -C "$TREE" rev-list --reverse base..HEAD); do
	for part in "${!sources[@]}"; do
		[ -z "$(changes "$part" "$commit^" "$commit")" ] ||
			check "$part: $(git -C "$TREE" log -1 --format=%s "$commit")" builds "$part" "$commit"
	done
done
finish
