#!/bin/bash
# fetch.sh NAME|linux=VERSION
#
# Unpack a source from Debian into the cache and print its folder. apt runs on
# a private state folder, so the system's own sources stay as they are.
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

state=$CACHE/apt suite=trixie version=
apt_options=(-q -o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=-
	-o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state" -o Dir::State::Status=/dev/null
	-o Dir::Etc::PreferencesParts=- -o APT::Default-Release= -o APT::Architectures=amd64
	-o Acquire::Retries=2 -o "APT::Sandbox::User=$(id -un)")

# update SUITE
update() {
	local main security key='[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]'

	main=$(mirror 'bookworm|trixie|(old)?stable')
	security=$(mirror '(bookworm|trixie|(old)?stable)-security')
	[ -n "$main" ] || die "apt's settings name no mirror of Debian 12 or 13"
	mkdir -p "$state/lists/partial"
	{
		echo "deb $key $main $1 main"
		echo "deb-src $key $main trixie main"
		echo "deb $key $main trixie-backports main"
		[ -z "$security" ] || echo "deb $key $security trixie-security main"
	} >"$state/sources.list"
	apt-get "${apt_options[@]}" update --error-on=any ||
		die "cannot read the package lists at $main" \
			"Check the network and apt's proxy settings, then run the command again."
}

# unpack_kernel PACKAGE[=VERSION]
unpack_kernel() {
	local name=${1%=*}

	apt-get "${apt_options[@]}" download "$1"
	dpkg-deb --fsys-tarfile ./*.deb | tar -xO "./usr/src/$name.tar.xz" | xz -d -T0 |
		tar -x --no-same-owner
	mv "$name" source
	dpkg-deb --show --showformat '${Package} ${Version}\n' ./*.deb >version
}

# The base becomes a bare git repository with one commit.
fetch_linux() {
	unpack_kernel "linux-source-6.12${1:+=$1}"
	project_git init -q --bare -b base git
	(
		cd source
		export GIT_DIR=../git GIT_WORK_TREE=.
		# Debian ignores everything, which would hide a new file from git status.
		sed -i '/^# Debian packaging/,$d' .gitignore
		# Files above the threshold stream into one pack, which is far quicker.
		project_git -c core.bigFileThreshold=1 -c pack.compression=1 add -f .
		GIT_AUTHOR_DATE=$(date -Rr Makefile) GIT_COMMITTER_DATE=$(date -Rr Makefile) \
			project_git commit -q -m "Linux $(make -s kernelversion)"
	)
	rm -r source
	mv git source
}

fetch_peer() {
	unpack_kernel "$(apt-cache "${apt_options[@]}" pkgnames linux-source- | sort -V | tail -n 1)"
}

fetch_bochs() {
	apt-get "${apt_options[@]}" source --download-only bochs
	dpkg-source -x ./*.dsc source
	basename ./*.dsc .dsc | tr _ ' ' >version
}

# Debian 12's QEMU has no BHRB. Take Debian 13's, with every library that it needs.
fetch_qemu() {
	apt-get "${apt_options[@]}" -o "Dir::Cache::Archives=$PWD" -y install --download-only \
		--no-install-recommends qemu-system-ppc
	printf '%s\0' ./*.deb | xargs -0 -I{} dpkg-deb -x {} source
	dpkg-deb --show --showformat '${Package} ${Version}\n' ./qemu-system-ppc_*.deb >version
}

# A program as Debian 13 builds it, with its C library.
fetch_mawk() {
	apt-get "${apt_options[@]}" download mawk/trixie libc6/trixie
	printf '%s\0' ./*.deb | xargs -0 -I{} dpkg-deb -x {} source
}

# Installing it would remove the machine's own busybox.
fetch_busybox() {
	apt-get "${apt_options[@]}" download "busybox-static/$suite"
	dpkg-deb -x ./*.deb source
	dpkg-deb --show --showformat '${Package} ${Version}\n' ./*.deb >version
}

# The folder appears only when whole, so an interrupted fetch starts again.
fetch() {
	update "$suite"
	rm -rf "$dir.part"
	mkdir "$dir.part"
	cd "$dir.part"
	"fetch_${1%%=*}" "$version"
	find . -maxdepth 1 -type f ! -name version -delete
	mv "$dir.part" "$dir"
}

case ${1:-} in
linux | peer | bochs | qemu | mawk) ;;
busybox) suite=$(host_release) ;;
linux=*)
	version=${1#*=}
	[[ $version =~ ^6\.12\.[0-9]+-[[:alnum:].+~]+$ ]] ||
		die "BASE is '$version', not a Debian version such as 6.12.123-1"
	;;
*) die "usage: fetch.sh linux|peer|bochs|busybox|qemu|mawk|linux=VERSION" ;;
esac
dir=$CACHE/${1/=/-}
if [ ! -d "$dir" ]; then
	lock "$CACHE/lock"
	[ -d "$dir" ] || stage "fetch-${1/=/-}" "downloading and unpacking the source" fetch "$1"
fi
echo "$dir/source"
