#!/bin/bash
# Lay the series out as commits in build/linux, unless that would discard work there.
# shellcheck source=scripts/series/lib.sh
. "$(dirname "$0")/lib.sh"

clone() {
	rm -rf "$TREE.part"
	git -c checkout.workers=0 clone -q --no-tags "$source" "$TREE.part"
	git -C "$TREE.part" config gc.auto 0
	git -C "$TREE.part" checkout -q -b series
	git -C "$TREE.part" update-ref $AGREED HEAD
	mv "$TREE.part" "$TREE"
}

conflict() {
	die "both this repository and build/linux have changed: $1" \
		"Nothing was discarded. Set one side aside (git stash), run make tree or make export," \
		"then bring it back."
}

update_commits() {
	local base new

	base=$(git -C "$source" rev-parse base)
	git cat-file -e "$base" 2>/dev/null || git fetch -q "$source" base
	new=$("$TOP/scripts/series/read.sh" "$TOP" "$base")
	[ "$new" != "$(git rev-parse $AGREED)" ] || return 0

	if [ "$new" != "$(git rev-parse HEAD)" ]; then
		[ "$(git rev-parse HEAD series | uniq)" = "$(git rev-parse $AGREED)" ] ||
			conflict "build/linux has commits that are not exported"
		git checkout -q --no-overwrite-ignore -B series "$new" ||
			conflict "build/linux has edits to the same files"
	fi
	git update-ref refs/heads/base "$base"
	git update-ref $AGREED "$new"
}

update_cover_letter() {
	local ours agreed

	ours=$(cover_letter_here)
	agreed=$(git config branch.series.agreedDescription || true)
	[ "$ours" != "$agreed" ] || return 0
	case $(cover_letter_of_tree) in
	"$agreed" | "$ours") ;;
	*) conflict "the cover letter" ;;
	esac
	git config branch.series.description "$ours"
	git config branch.series.agreedDescription "$ours"
}

source=$("$TOP/scripts/fetch.sh" "linux${BASE:+=$BASE}")
lock "$BUILD/tree.lock"
[ -d "$TREE" ] || stage checkout "$(cat "$source/../version")" clone
cd "$TREE"
update_commits
update_cover_letter

cd "$TOP"
find "${SERIES_DIRS[@]}" -type f 2>/dev/null | grep -vxFf <(touched_paths .) |
	sed 's/.*/warning: no patch brings &; commit it in build\/linux and run make export/' >&2 || true
