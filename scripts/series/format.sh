#!/bin/bash
# Write the commits of build/linux to build/series with git format-patch.
# shellcheck source=scripts/series/lib.sh
. "$(dirname "$0")/lib.sh"

cd "$TREE"
signoff=${SIGNOFF:-0}
case ${signoff,,} in
1 | y | yes | true)
	name=$(command git -C "$TOP" config user.name) &&
		email=$(command git -C "$TOP" config user.email) ||
		die "SIGNOFF needs your name and address" "Set user.name and user.email with git config."
	options=(--signoff)
	;;
0 | n | no | false)
	name=$(git log -1 --format=%an series)
	email=$(git log -1 --format=%ae series)
	options=()
	;;
*) die "SIGNOFF is '$SIGNOFF', not 1 or 0" ;;
esac

rm -rf "$BUILD/series"
git -c "user.name=$name" -c "user.email=$email" format-patch -q "${options[@]}" \
	--cover-letter --cover-from-description=subject --subject-prefix='PATCH 6.12.y' \
	--signature="base: $(git log -1 --format=%s base)" -o "$BUILD/series" base..series
echo "$(git rev-list --count base..series) patches and a cover letter are in build/series. To apply them:"
echo "  git am --empty=drop ${BUILD@Q}/series/*.patch"
