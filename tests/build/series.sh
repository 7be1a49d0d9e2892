#!/bin/bash
# make tree, export, series and apply, on a toy kernel in a cache of its own.
# shellcheck source=tests/build/lib.sh
. "$(dirname "$0")/lib.sh"

export XDG_CACHE_HOME="$WORK/my cache" GIT_CONFIG_GLOBAL=$WORK/gitconfig
unset BASE
git config --global user.name 'A Tester'
git config --global user.email tester@example.org
repo="$WORK/my checkout" toy=$WORK/toy events=tools/perf/pmu-events/arch/x86
tree=$repo/build/linux peer=$XDG_CACHE_HOME/arch-pebs/peer/source/$events

m() {
	make -C "$repo" --no-print-directory "$@"
}

commit() {
	git -C "$tree" add -A && git -C "$tree" commit -q "$@"
}

# contents DIR
contents() {
	(cd "$1" && find . -name .git -prune -o -name build -prune -o -type f -print0 | sort -z |
		xargs -0 cksum)
}

make_toy() {
	mkdir -p "$toy"/{kernel,"$events"} "$peer/new"
	printf '%s\n' 'VERSION = 6' 'PATCHLEVEL = 12' 'SUBLEVEL = 1' >"$toy/Makefile"
	seq 20 | tee "$toy"/{Kbuild,kernel/core.c} >"$toy/kernel/other.c"
	printf 'config OLD\n\tbool\n\nendmenu\n' >"$toy/kernel/Kconfig"
	printf 'A THING\nF:\ta\n\nZ THING\nF:\tz\n' >"$toy/MAINTAINERS"
	printf '%s\n' head 1,v1,a,core 3,v1,z,core >"$toy/$events/mapfile.csv"
	printf '%s\n' head 1,v2,a,core 2,v2,new,core >"$peer/mapfile.csv"
	echo '["list data"]' >"$peer/new/cache.json"
	git init -q -b base "$toy" && git -C "$toy" add . && git -C "$toy" commit -qm 'Linux 6.12.1'
	git clone -q --bare "$toy" "$XDG_CACHE_HOME/arch-pebs/linux/source"
	echo toy >"$XDG_CACHE_HOME/arch-pebs/linux/version"
}

write_series() {
	cd "$tree" || exit
	echo driver >kernel/new.c
	install /dev/null kernel/tool.sh
	sed -i 's/^endmenu/config NEW\n\tbool\n\thelp\n\t  One.\n\n\t  Two.\n\n&/' kernel/Kconfig
	sed -i 's/^Z THING/NEW THING\nF:\tnew\n\n&/' MAINTAINERS
	commit -m 'toy: Add the [new] driver' -m 'Because.'
	sed -i 's/^10$/ten/' kernel/core.c
	commit -m 'toy: Call it'
	cp -r "$peer/new" $events
	sed -i '3i 2,v2,new,core' $events/mapfile.csv
	commit -m 'toy: Add a list'
	git config branch.series.description $'The toy series\n\nIts story.'
}

test_round_trip() {
	local before

	check "make tree works under a path with spaces" m tree
	write_series
	before=$(git log --format='%T %an %ad %B')
	check "make export" m export
	check_eq "a new file is stored as source" driver "$(<"$repo/kernel/new.c")"
	check_eq "so are the option and the section" $'config NEW\nNEW THING' \
		"$(head -qn 1 "$repo"/{Kconfig,MAINTAINERS})"
	check_eq "patches/ holds neither them, the event list nor distant lines" "" \
		"$(grep -rE '^\+driver|Two\.|NEW THING|list data|v2|^ 7$' "$repo/patches")"
	cd "$WORK" && rm -rf "$tree"
	m tree 2>/dev/null
	check_eq "make tree brings the same commits back" "$before" \
		"$(git -C "$tree" log --format='%T %an %ad %B')"

	before=$(git -C "$tree" rev-parse HEAD)
	cp -r "$repo/patches" "$repo"/{Kconfig,MAINTAINERS} "$WORK"
	sed -i 's/$/\r/' "$repo"/{patches/*,Kconfig,MAINTAINERS}
	sed -i '1s/^/\xef\xbb\xbf/' "$repo"/{patches/series,Kconfig,MAINTAINERS}
	m tree
	check_eq "CRLF and byte-order marks change nothing" "0 $before" "$? $(git -C "$tree" rev-parse HEAD)"
	echo 'config STRAY' >>"$repo/Kconfig"
	fails "an option that no patch brings is reported" 'option STRAY' m tree
	cp -r "$WORK"/{patches,Kconfig,MAINTAINERS} "$repo"
}

test_edits_survive() {
	local before

	echo edited >"$repo/kernel/new.c"
	echo mine >>"$tree/kernel/other.c"
	touch -d 2001-01-01 "$tree/kernel/core.c"
	git -C "$tree" status >/dev/null
	fails "export refuses uncommitted edits" 'not committed.*other.c' m export
	m tree
	check_eq "tree brings an edit in, keeps one made there and touches nothing else" \
		"edited mine 2001" \
		"$(<"$tree/kernel/new.c") $(tail -n 1 "$tree/kernel/other.c") $(date -r "$tree/kernel/core.c" +%Y)"

	commit -m 'toy: Change the other'
	echo again >"$repo/kernel/new.c"
	before=$(contents "$repo"; git -C "$tree" rev-parse HEAD)
	fails "tree keeps commits that are not exported" 'not exported' m tree
	fails "export keeps edits that are not laid out" 'changed since make tree' m export
	check_eq "and neither changed anything" "$before" "$(contents "$repo"; git -C "$tree" rev-parse HEAD)"
	git -C "$tree" reset -q --hard HEAD^

	echo there >"$tree/kernel/new.c"
	fails "tree keeps an edit to the same file" 'edits to the same files' m tree
	echo edited >"$repo/kernel/new.c"
	commit -m 'toy: Fix the driver'
	fails "export refuses a second commit to a new file" 'enters whole' m export
	git -C "$tree" reset -q --hard HEAD^
}

test_format() {
	check "make series" m series
	check "the cover letter comes first" \
		grep -x 'Subject: \[PATCH 6.12.y 0/3\] The toy series' "$repo/build/series/0000-cover-letter.patch"
	check_eq "with no sign-off and none of our conventions" "" \
		"$(grep -rE 'Signed-off|New-File|Event-List|^\+@' "$repo/build/series")"
	git clone -q "$toy" "$WORK/am"
	git -C "$WORK/am" am -q --empty=drop "$repo"/build/series/*.patch
	check_eq "git am gives the tree" "$(contents "$tree")" "$(contents "$WORK/am")"
	m series SIGNOFF=1 >/dev/null
	check_eq "SIGNOFF=1 adds the user's own" 3 \
		"$(cat "$repo"/build/series/* | grep -cx 'Signed-off-by: A Tester <tester@example.org>')"
	GIT_CONFIG_GLOBAL=/dev/null fails "and needs a name" 'user.name' m series SIGNOFF=1
}

# 6.12.0 has "old" where the series changes line 10. The steps are those of the manual.
test_variants() {
	local cache=$XDG_CACHE_HOME/arch-pebs old=$WORK/old before
	local variant=patches/6.12.0/toy-Call-it.patch

	git clone -q "$toy" "$old"
	sed -i 's/^10$/old/' "$old/kernel/core.c"
	sed -i 's/SUBLEVEL = 1/SUBLEVEL = 0/' "$old/Makefile"
	git -C "$old" commit -qa --amend -m 'Linux 6.12.0'
	git clone -q --bare "$old" "$cache/linux-6.12.0-1/source"
	fails "an older base conflicts" 'toy-Call-it.patch does not apply' m tree BASE=6.12.0-1

	before=$(cat "$repo"/patches/*.patch; git -C "$tree" rev-parse HEAD)
	git -C "$tree" fetch -q "$cache/linux-6.12.0-1/source" base
	git -C "$tree" rebase -q -X theirs --onto FETCH_HEAD base series
	git -C "$tree" branch -f base FETCH_HEAD
	GIT_SEQUENCE_EDITOR='sed -i 2s/pick/reword/' GIT_EDITOR="sed -i '1a \\\\n[A note.]'" \
		git -C "$tree" rebase -q -i base >/dev/null
	mkdir "$repo/patches/6.12.0"
	check "make export on it" m export
	check_eq "stores only what differs" "$variant: [A note.] -10 +ten -old +ten" \
		"$(cd "$repo" && echo patches/6.12.0/*): $(grep -E '^([-+]\w|\[)' "$repo/$variant" | xargs)"
	m tree
	check_eq "the newest base keeps its series" "$before" \
		"$(cat "$repo"/patches/*.patch; git -C "$tree" rev-parse HEAD)"
	m apply LINUX="$old" >/dev/null
	check_eq "the older one gets the variant and its note" "ten [A note.]" \
		"$(sed -n 10p "$old/kernel/core.c") $(git -C "$old" log -1 --format=%b HEAD^)"

	sed -i 's/^+ten$/+TEN/' "$repo/patches/toy-Call-it.patch"
	m tree
	check "export warns when a patch has left its variant behind" \
		grep "warning: $variant" <(m export 2>&1)
	fails "and the older base refuses it" "has changed since.*$variant" m tree BASE=6.12.0-1
}

# test_apply git|plain
test_apply() {
	local dir="$WORK/a $1 \$tree" before

	git clone -q "$toy" "$dir"
	cp -r "$dir" "$dir 2"
	sed -i 's/^10$/conflict/' "$dir 2/kernel/core.c"
	git -C "$dir 2" commit -qam Conflict
	[ "$1" = git ] || rm -rf "$dir/.git" "$dir 2/.git"

	check "apply to a $1 tree" m apply LINUX="$dir"
	fails "a second time it is refused" 'does not apply|already has' m apply LINUX="$dir"
	check_eq "and the tree is right" "$(contents "$tree")" "$(contents "$dir")"
	before=$(contents "$dir 2")
	fails "a conflict names the patch and the file" 'toy-Call-it.patch does not apply.*kernel/core.c' \
		m apply LINUX="$dir 2"
	check_eq "and changes nothing" "$before" "$(contents "$dir 2")"
}

make_toy
copy_commands "$repo"
test_round_trip
test_edits_survive
test_format
test_apply git
test_apply plain
test_variants
sed -i 's/= 12/= 1/' "$toy/Makefile"
fails "another kernel version is refused" 'is Linux 6.1.1; the series is for 6.12.y' m apply LINUX="$toy"
fails "so is a folder that is no kernel" 'not the top of a Linux' m apply LINUX="$WORK"
fails "so is none" 'make apply LINUX=dir' m apply
finish
