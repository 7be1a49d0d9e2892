#!/bin/bash
# Apply the series to the kernel tree $LINUX: all of it, or nothing. A git tree gets
# commits, any other gets the files changed.
# shellcheck source=scripts/series/lib.sh
. "$(dirname "$0")/lib.sh"

[ -n "${LINUX:-}" ] || die "name your kernel tree: make apply LINUX=dir"
LINUX=$(expand_tilde "$LINUX")
[ -d "$LINUX" ] || die "LINUX is '$LINUX', which is not a folder"
cd -- "$LINUX"
[ -f Makefile ] && [ -f Kbuild ] || die "'$LINUX' is not the top of a Linux source tree"
version=$(release <Makefile)
[[ $version == 6.12.* ]] || die "'$LINUX' is Linux $version; the series is for 6.12.y"
mapfile -t paths < <(touched_paths "$TOP" | sort -u)

# A packaging repository may hold only debian/.
if [ -e .git ] && [ -n "$(git ls-files Kbuild)" ]; then
	edits=$(git status --short -- "${paths[@]}")
	[ -z "$edits" ] || die "'$LINUX' has uncommitted edits to files of the series" "$edits"
	tip=$("$TOP/scripts/series/read.sh" "$TOP" HEAD)
	git merge -q --ff-only --no-overwrite-ignore "$tip"
else
	GIT_DIR=$(mktemp -d)
	trap 'rm -rf "$GIT_DIR"' EXIT
	export GIT_DIR GIT_WORK_TREE=$PWD
	git init -q
	git ls-files -z --others -- "${paths[@]}" | git update-index -z --add --stdin
	base=$(git commit-tree -m base "$(git write-tree)")
	tip=$("$TOP/scripts/series/read.sh" "$TOP" "$base")
	git read-tree -m -u "$base" "$tip"
fi
echo "Applied $(patch_files "$TOP" | wc -l) patches to Linux $version in $LINUX."
