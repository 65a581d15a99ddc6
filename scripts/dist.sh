#!/bin/sh
# Builds an archive of the checked-out commit for each system into dist, with SHA256SUMS.
# Equal commits and Go versions give equal archives.
#
# Usage: [VERSION=v1.2.3] scripts/dist.sh [OS/ARCH...]
set -eu
cd "$(dirname "$0")/.."

if ! git diff --quiet HEAD; then
	echo "$0: the archives are made of a commit: commit or stash your changes" >&2
	exit 1
fi
version=${VERSION:-$(git describe --tags --always)}
[ $# -gt 0 ] || set -- linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/dist"

# notices prints the licences of Go and of the modules in the binary, which ask to go with it.
notices() {
	{
		echo "Go $(go env GOROOT)"
		go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/voxkiln | LC_ALL=C sort -u
	} | while read -r module dir; do
		for file in "$dir"/LICEN[CS]E* "$dir"/COPYING* "$dir"/NOTICE*; do
			if [ -f "$file" ]; then
				printf '\n==== %s: %s ====\n\n' "$module" "${file##*/}"
				cat "$file"
			fi
		done
	done
}

for target; do
	export CGO_ENABLED=0 GOOS="${target%/*}" GOARCH="${target#*/}"
	name=voxkiln-$version-$GOOS-$GOARCH binary=$work/voxkiln format=tar.gz
	[ "$GOOS" != windows ] || binary=$binary.exe format=zip
	echo "Building $name.$format" >&2
	go build -trimpath -ldflags "-s -w -X main.version=$version" -o "$binary" ./cmd/voxkiln
	notices >"$work/THIRD-PARTY.txt"
	git -c tar.umask=022 archive --prefix "$name/" --add-file "$binary" --add-file "$work/THIRD-PARTY.txt" \
		--output "$work/dist/$name.$format" HEAD README.md CHANGELOG.md docs
done

sums="shasum -a 256"
! command -v sha256sum >/dev/null || sums=sha256sum
(cd "$work/dist" && $sums voxkiln-* >SHA256SUMS)
rm -rf dist
mv "$work/dist" dist
ls dist
