#!/bin/bash
# Write the commits of build/linux back, unless that would discard work here.
# shellcheck source=scripts/series/lib.sh
. "$(dirname "$0")/lib.sh"

[ -d "$TREE" ] || die "there is no build/linux to export; make tree creates it"
lock "$BUILD/tree.lock"
cd "$TREE"
[ "$(git branch --show-current)" = series ] ||
	die "build/linux is not on the branch 'series'" "Finish the rebase, or switch back to it."
edits=$(git status --short)
[ -z "$edits" ] || die "build/linux has edits that are not committed" "$edits"

base=$(git merge-base base series) || die "in build/linux, 'series' does not start from 'base'"
agreed_base=$(git rev-list --max-parents=0 $AGREED)
[ "$("$TOP/scripts/series/read.sh" "$TOP" "$agreed_base")" = "$(git rev-parse $AGREED)" ] &&
	[ "$(cover_letter_here)" = "$(git config branch.series.agreedDescription || true)" ] ||
	die "this repository's files have changed since make tree" \
		"Exporting would overwrite them. Run make tree; if build/linux has changed too," \
		"set them aside (git stash), export, then bring them back."

cover_letter_of_tree | "$TOP/scripts/series/write.sh" "$base" series
git reset -q --soft "$("$TOP/scripts/series/read.sh" "$TOP" "$base")"
git update-ref $AGREED HEAD
git config branch.series.agreedDescription "$(cover_letter_of_tree | git stripspace)"
echo "Exported $(git rev-list --count "$base..series") commits; git status shows what changed."
