#!/bin/bash
# write.sh BASE TIP <COVER-LETTER: store the current git repository's commits BASE..TIP
# in patches/ and the new files. Writes nothing unless they read back as TIP.
# shellcheck source=scripts/series/lib.sh
. "$(dirname "$0")/lib.sh"

base=$1 tip=$2
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT
declare -A brought_by

# Move added options and the added MAINTAINERS section to their own files.
extract_references() {
	OUT=$out awk '
	function store(    file) {
		file = ENVIRON["OUT"] "/" target
		if (!kept++ && (getline line < file) > 0)
			print "" >> file
		print blanks substr($0, 2) >> file
		blanks = ""
	}
	function stop() {
		gsub(/\n/, "+\n", blanks)
		printf "%s", blanks
		close(ENVIRON["OUT"] "/" target)
		target = blanks = kept = ""
	}
	BEGIN { has_section = (getline line < (ENVIRON["OUT"] "/MAINTAINERS")) > 0 }
	/^index / { next }
	/^diff --git / { path = $4 }
	target && !/^\+/ { stop() }
	path ~ /\/Kconfig[^\/]*$/ && /^\+config / { stop(); target = "Kconfig"; print "+@Kconfig " $2 }
	path == "b/MAINTAINERS" && /^\+[A-Z][^:]/ && !has_section++ {
		target = "MAINTAINERS"
		print "+@MAINTAINERS"
	}
	target && $0 == "+" { blanks = blanks "\n"; next }
	target { store(); next }
	{ print }
	END { stop() }'
}

# store_new_file PATH
store_new_file() {
	[[ " ${SERIES_DIRS[*]} " == *" ${1%%/*} "* && $1 =~ ^[[:alnum:]_./+-]+$ ]] ||
		die "\"$subject\" adds '$1'" "A new file needs a plain name under: ${SERIES_DIRS[*]}"
	mkdir -p "$out/${1%/*}"
	git cat-file blob "$commit:$1" >"$out/$1"
	[[ $(git ls-tree "$commit" -- "$1") != 100755* ]] || chmod +x "$out/$1"
	echo "New-File: $1"
}

# is_peer_file PATH: whether the peer has it, and this repository has no file of its own there.
is_peer_file() {
	[ ! -e "$TOP/$1" ] && [ -e "$("$TOP/scripts/fetch.sh" peer)/$1" ]
}

print_patch() {
	local status path changed=() lists=()

	git log -1 --format='From: %an <%ae>%nDate: %aD%nSubject: %s%n%n%b---' "$commit"
	while read -r status path; do
		[ -z "${brought_by[$path]:-}" ] ||
			die "\"$subject\" changes $path, which \"${brought_by[$path]}\" adds" \
				"A new file enters whole: fold the change into that commit."
		if [ "$status" != A ]; then
			changed+=("$path")
			continue
		fi
		brought_by[$path]=$subject
		if [[ $path =~ ^$EVENTS/([^/]*)/ ]] && is_peer_file "$path"; then
			lists+=("Event-List: ${BASH_REMATCH[1]}")
		else
			store_new_file "$path"
		fi
	done < <(git diff-tree -r --no-commit-id --name-status "$commit")
	if [ ${#lists[@]} != 0 ]; then
		printf '%s\n' "${lists[@]}" | uniq
		changed+=("$EVENTS/mapfile.csv" ":!$EVENTS/mapfile.csv")
	fi
	[ ${#changed[@]} = 0 ] ||
		git diff-tree -p -U2 --no-commit-id "$commit" -- "${changed[@]}" | extract_references
}

message_of() {
	sed '/^---$/,$d' "$1"
}

# Keep this repository's series, and store only how the patches in $out differ from it.
reduce_to_variants() {
	local ours theirs

	mv "$out/patches" "$out/old"
	diff "$TOP/patches/series" "$out/old/series" >&2 ||
		die "on $release, the series must have the same patches as on the newest base"
	rsync -r --exclude "/patches/$release/" "$TOP/patches" "$out"
	mv "$out/old/cover-letter" "$out/patches"
	mkdir "$out/patches/$release"
	while read -r ours; do
		theirs=$out/old/${ours##*/}
		{
			message_of "$theirs" | tail -n +"$(($(message_of "$ours" | wc -l) + 1))" | git stripspace
			echo Leave-Out:
			hunks_without "$ours" "$theirs"
			echo Put-In:
			hunks_without "$theirs" "$ours"
		} >"$out/variant"
		[ "$(wc -l <"$out/variant")" = 2 ] || mv "$out/variant" "$out/patches/$release/${ours##*/}"
	done < <(patch_files "$TOP")
	rm -rf "$out/old" "$out/variant"
}

mkdir "$out/patches"
git stripspace >"$out/patches/cover-letter"
: >"$out/patches/series"
[ -z "$(git rev-list --merges "$base..$tip")" ] || die "the series holds a merge; rebase it"
for commit in $(git rev-list --reverse "$base..$tip"); do
	subject=$(git log -1 --format=%s "$commit")
	name=$(git log -1 --format=%f "$commit").patch
	[[ ! $subject =~ ^(fixup|squash|amend)! ]] ||
		die "\"$subject\" is not folded yet" "Run: git -C build/linux rebase -i --autosquash base"
	[ ! -e "$out/patches/$name" ] || die "two commits have the subject \"$subject\""
	print_patch >"$out/patches/$name"
	echo "$name" >>"$out/patches/series"
done

release=$(git cat-file blob "$base:Makefile" | release)
if [ -n "$(variants_for "$TOP" "$release")" ]; then
	reduce_to_variants
else
	rsync -r --include '/*/***' --exclude '*' "$TOP/patches/" "$out/patches"
fi

# The trees and the messages, that is.
again=$("$TOP/scripts/series/read.sh" "$out" "$base")
diff <(git log --format=%T%n%B "$base..$tip") <(git log --format=%T%n%B "$base..$again") >&2 ||
	die "patches/ cannot hold these commits as they are" \
		"A message may have no line that starts a patch (---, diff -), and event lists must be the peer's."

cd "$TOP"
if [ -f patches/series ]; then
	for path in Kconfig MAINTAINERS $(new_files .); do
		[ -e "$out/$path" ] || rm -f "$path"
	done
fi
rsync -rc --delete "$out/patches" .
rsync -rcE "$out/" .
stale_variants . | sed 's/.*/warning: & no longer fits its patch; see docs\/contributing.md/' >&2
