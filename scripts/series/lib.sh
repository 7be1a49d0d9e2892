# shellcheck shell=bash disable=SC2034
# What the scripts that convert between patches/ and git commits share.
#
# A file in patches/ is a mail with these additions, which docs/building.md explains:
#
#	New-File: PATH		the commit brings this repository's PATH
#	Event-List: NAME	the commit brings the peer's event list NAME
#	+@Kconfig NAME		stands for option NAME of ./Kconfig
#	+@MAINTAINERS		stands for ./MAINTAINERS
#
# patches/VERSION/NAME says how the patch NAME differs on an older base: a note for its
# message, "Leave-Out:" and hunks of the patch, "Put-In:" and other hunks.

# shellcheck source=scripts/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

SERIES_DIRS=(arch include kernel tools Documentation)
EVENTS=tools/perf/pmu-events/arch/x86
# In build/linux: the commit that last agreed with this repository's files.
AGREED=refs/agreed

git() {
	project_git "$@"
}

# field NAME FILE...: the values of the lines "NAME: value".
field() {
	sed -n "s/^$1: //p" "${@:2}" </dev/null
}

# patch_files ROOT: the paths of ROOT's patches, in order.
patch_files() {
	local name

	while read -r name; do
		[[ -z $name || $name == '#'* ]] || echo "$1/patches/$name"
	done < <(text "$1/patches/series")
}

# variant_files ROOT
variant_files() {
	find "$1/patches" -mindepth 2 -name '*.patch'
}

# release: that of the kernel Makefile on standard input.
release() {
	sed -nE 's/^(VERSION|PATCHLEVEL|SUBLEVEL) = ([0-9]+).*/\2/p' | paste -sd.
}

# variants_for ROOT RELEASE: the first folder for that release or a later one, if any.
variants_for() {
	{ echo "$2 "; find "$1/patches" -mindepth 1 -type d -printf '%f later\n'; } | sort -s -V -k 1,1 |
		awk 'found && !printed++ { print $1 } NF == 1 { found = 1 }'
}

# part NAME VARIANT: its Leave-Out, its Put-In or its Note.
part() {
	sed 's/\r$//' "$2" | awk -v name="$1:" '
		/^(Leave-Out|Put-In):$/ { now = $0; next }
		(now ? now : "Note:") == name'
}

# hunks_without DIFF OTHER: the hunks that OTHER does not have too, wherever they stand.
hunks_without() {
	awk '
	function end_hunk() {
		if (body != "" && !in_diff) {
			other[path body]++
		} else if (body != "" && other[path body]-- <= 0) {
			printf "%s%s\n%s", header, range, body
			header = ""
		}
		body = range = ""
	}
	/^diff --git / { end_hunk(); in_diff = FILENAME == ARGV[2]; path = $0; header = "" }
	/^@@ / { end_hunk(); range = $0; next }
	FNR == 1 && !/^diff --git / { end_hunk() }
	range { body = body $0 "\n"; next }
	{ header = header $0 "\n" }
	END { end_hunk() }' "$2" "$1"
}

# stale_variants ROOT [RELEASE]: those whose patch is gone, or lacks a hunk that they leave out.
stale_variants() {
	local variant patch

	while read -r variant; do
		patch=$1/patches/${variant##*/}
		[ -f "$patch" ] && [ -z "$(hunks_without <(part Leave-Out "$variant") <(sed 's/\r$//' "$patch"))" ] ||
			echo "${variant#"$1/"}"
	done < <(variant_files "$1" | grep -F "/patches/${2:+$2/}")
}

# touched_paths ROOT: every kernel path that ROOT's series changes or adds.
touched_paths() {
	echo Makefile
	{ patch_files "$1"; variant_files "$1"; } | xargs -r -d '\n' sed -n -e 's/\r$//' \
		-e 's,^diff --git a/\(.*\) b/.*,\1,p' \
		-e 's/^New-File: //p' -e "s,^Event-List: \(.*\),$EVENTS/\1\n$EVENTS/mapfile.csv,p"
}

cover_letter_here() {
	text "$TOP/patches/cover-letter" | git stripspace
}

cover_letter_of_tree() {
	git -C "$TREE" config branch.series.description || true
}

# new_files ROOT
new_files() {
	patch_files "$1" | xargs -r -d '\n' sed -n 's/\r$//; s/^New-File: //p'
}
