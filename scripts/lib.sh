# shellcheck shell=bash disable=SC2034
# Paths and helpers that every script here shares.

set -euo pipefail

TOP=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
BUILD=$TOP/build
TREE=$BUILD/linux
CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/arch-pebs
JOBS=${JOBS:-$(nproc)}

# The caller's make variables (CMD, CONFIG, ...) must not reach Kbuild.
unset MAKEFLAGS MAKELEVEL MAKEOVERRIDES MFLAGS

die() {
	printf 'error: %s\n' "$1" >&2
	shift
	[ $# = 0 ] || printf '%s\n' "$@" >&2
	exit 2
}

# lock FILE: wait until no other process works on what FILE guards.
lock() {
	mkdir -p "$(dirname "$1")"
	exec {lock_fd}>"$1"
	flock "$lock_fd"
}

unlock() {
	exec {lock_fd}>&-
}

# stage NAME TEXT COMMAND...: print one progress line and log to build/log/NAME.log.
stage() {
	local log=$BUILD/log/$1.log start=$SECONDS status

	mkdir -p "$BUILD/log"
	printf '  %-14s %s ... ' "$1" "$2" >&2
	shift 2
	# Not "if (...)": a tested subshell would ignore set -e.
	set +e
	(set -e; "$@") >"$log" 2>&1 </dev/null
	status=$?
	set -e
	if [ $status != 0 ]; then
		{
			echo failed
			# In a parallel build, the cause may lie far above the end.
			grep -a -m 5 -A 3 -E ': (fatal )?error: |undefined reference' "$log" || true
			tail -n 12 "$log"
			echo "The whole log is $log"
		} >&2
		exit $status
	fi
	echo "$((SECONDS - start)) s" >&2
}

# git as the series' author, whatever the user's own git settings are.
project_git() {
	GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 \
		command git -c gc.auto=0 \
		-c user.name='The arch-PEBS backport project' -c user.email=arch-pebs@example.org "$@"
}

host_release() {
	sed -n 's/^VERSION_CODENAME=//p' /etc/os-release
}

# mirror PATTERN: the machine's first mirror for a suite that matches PATTERN.
mirror() {
	apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)' |
		awk -v suite="^($1)\$" '$1 ~ suite && !seen++ { print $2 }'
}

# text FILE: without the byte-order mark and the blanks at line ends that editors add.
text() {
	sed '1s/^\xef\xbb\xbf//; s/[[:space:]]*$//' "$1" | awk 1
}

# The shell leaves "make VARIABLE=~/dir" alone when it is quoted, or is not bash.
expand_tilde() {
	printf '%s\n' "${1/#\~\//$HOME/}"
}
