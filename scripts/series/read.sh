#!/bin/bash
# read.sh ROOT BASE: turn ROOT's patches and new files into commits on top of BASE in
# the current git repository, and print the last. Moves no branch and touches no file.
# shellcheck source=scripts/series/lib.sh
. "$(dirname "$0")/lib.sh"

root=$1
base=$(git rev-parse --verify "$2^{commit}")
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
# An index of only the touched files is a hundred times quicker than the kernel's.
export GIT_INDEX_FILE=$tmp/index

# add_file PATH SOURCE
add_file() {
	local mode=100644

	[ -f "$2" ] || die "$name brings $1, which is missing"
	[ -z "$(git ls-files -- "$1")" ] ||
		die "$name brings $1, which the tree already has" "Is the series applied already?"
	[ ! -x "$2" ] || mode=100755
	git update-index --add --cacheinfo "$mode,$(git hash-object -w --no-filters "$2"),$1"
}

# The map file is sorted by the name of the list.
add_event_list() {
	local from file row

	from=$("$TOP/scripts/fetch.sh" peer)/$EVENTS
	row=$(grep ",$1," "$from/mapfile.csv") || die "the peer has no event list $1"
	for file in "$from/$1"/*.json; do
		add_file "$EVENTS/$1/${file##*/}" "$file"
	done
	git cat-file blob ":$EVENTS/mapfile.csv" | LC_ALL=C awk -F, -v list="$1" -v row="$row" \
		'NR > 1 && row && $3 > list { print row; row = "" } { print }' >"$tmp/map"
	git update-index --cacheinfo "100644,$(git hash-object -w "$tmp/map"),$EVENTS/mapfile.csv"
}

expand_references() {
	ROOT=$tmp awk '
	function insert(file, option,    line, on, blanks, found) {
		on = !option
		while ((getline line < file) > 0) {
			if (option && line ~ /^config /)
				on = line == "config " option
			if (!on)
				continue
			if (line == "") {
				blanks = blanks "+\n"
			} else {
				print blanks "+" line
				blanks = ""
				found = 1
			}
		}
		close(file)
		if (!found) {
			print "error: " (option ? "Kconfig lacks \"config " option "\"" : \
				"MAINTAINERS is empty") > "/dev/stderr"
			exit 2
		}
	}
	/^\+@Kconfig / { insert(ENVIRON["ROOT"] "/Kconfig", $2); next }
	/^\+@MAINTAINERS$/ { insert(ENVIRON["ROOT"] "/MAINTAINERS"); next }
	{ print }' "$1"
}

apply_hunks() {
	expand_references "$1" >"$tmp/hunks"
	git apply --cached --recount --allow-empty --whitespace=nowarn "$tmp/hunks" 2>"$tmp/why" ||
		die "$name does not apply" "$(sed 's/^error: /  /' "$tmp/why")" \
			"Nothing was changed. docs/building.md says how to rebase the series."
}

# apply_variant FILE
apply_variant() {
	apply_hunks <(hunks_without "$tmp/diff" <(part Leave-Out "$1"))
	name=${1#"$root/"} apply_hunks <(part Put-In "$1")
	{ echo; part Note "$1"; } >>"$tmp/body"
}

# Stage one patch and print its commit for git fast-import.
import_patch() {
	local before=$tree item author

	name=patches/${1##*/}
	sed 's/\r$//' "$1" | git mailinfo -k "$tmp/body" "$tmp/diff" >"$tmp/head"
	[ -n "$(field Subject "$tmp/head")" ] || die "$name is not a patch"
	if [ -n "$variants" ] && [ -f "$root/patches/$variants/${1##*/}" ]; then
		apply_variant "$root/patches/$variants/${1##*/}"
	else
		apply_hunks "$tmp/diff"
	fi
	for item in $(field New-File "$tmp/diff"); do
		add_file "$item" "$root/$item"
	done
	for item in $(field Event-List "$tmp/diff"); do
		add_event_list "$item"
	done
	tree=$(git write-tree)

	author="$(field Author "$tmp/head") <$(field Email "$tmp/head")> $(field Date "$tmp/head")"
	{ field Subject "$tmp/head"; echo; cat "$tmp/body"; } | git stripspace >"$tmp/message"
	printf 'commit refs/assembled\nauthor %s\ncommitter %s\ndata %d\n' \
		"$author" "$author" "$(wc -c <"$tmp/message")"
	cat "$tmp/message"
	git diff-tree -r "$before" "$tree" |
		awk '{ print $5 == "D" ? "D " $6 : "M " $2 " " $4 " " $6 }'
}

mapfile -t patches < <(patch_files "$root")
for patch in "${patches[@]}"; do
	[ -f "$patch" ] || die "patches/series names ${patch##*/}, which is missing"
done
variants=$(variants_for "$root" "$(git cat-file blob "$base:Makefile" | release)")
if [ -n "$variants" ]; then
	stale=$(stale_variants "$root" "$variants")
	[ -z "$stale" ] || die "a patch has changed since its variant was written" "$stale" \
		"docs/contributing.md says how to bring it up to date."
fi
for file in Kconfig MAINTAINERS; do
	[ ! -f "$root/$file" ] || text "$root/$file" >"$tmp/$file"
done
while read -r option; do
	grep -qwF "+@Kconfig $option" "${patches[@]}" /dev/null ||
		die "no patch brings the option $option of Kconfig" "Add it in build/linux and run make export."
done < <(sed -n 's/^config //p' "$tmp/Kconfig" 2>/dev/null)
mapfile -t paths < <(touched_paths "$root")
git ls-tree -r "$base" -- "${paths[@]}" | git update-index --index-info
tree=$(git write-tree)
{
	printf 'reset refs/assembled\nfrom %s\n' "$base"
	for patch in "${patches[@]}"; do
		import_patch "$patch"
	done
} >"$tmp/stream"
git fast-import --quiet --force --date-format=rfc2822 <"$tmp/stream"
git rev-parse refs/assembled
git update-ref -d refs/assembled
