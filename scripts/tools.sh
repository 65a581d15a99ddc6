#!/bin/sh
# Makes the named tools available: on PATH if a suitable one is there, and
# otherwise from conda-forge in .tools/bin. The browsers and the benchmark's native
# peers come from Debian instead, and the JavaScript packages from npm.
#
# Usage: scripts/tools.sh [redis] [minio] [buf] [golangci-lint] [deploy] [chromium] [firefox] [npm] [npm-peers] [debian-peers] [coacd]
set -eu

buf_version=1.66.0
golangci_lint_version=2.12.2
coacd_version=1.0.14

cd "$(dirname "$0")/.."
tools=$(pwd)/.tools
PATH=$tools/bin:$PATH

has() { command -v "$1" >/dev/null 2>&1; }
# conda-forge's golangci-lint does not print its version, so its record counts too.
has_version() { has "$1" && { ls "$tools/conda-meta/$1-$2-"* >/dev/null 2>&1 || "$1" --version 2>/dev/null | grep -qwF "$2"; }; }

# from_debian REMEDY PACKAGE... prints the remedy where it cannot install.
from_debian() {
	if ! has apt-get || [ "$(id -u)" != 0 ]; then
		echo "$1" >&2
		exit 1
	fi
	shift
	echo "Installing $* with apt-get" >&2
	apt-get update -qq
	DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends "$@" >/dev/null
}

from_npm() {
	[ "$1/node_modules/.package-lock.json" -nt "$1/package-lock.json" ] || (cd "$1" && npm ci --no-audit --no-fund)
}

# CoACD brings a Python of its own, so it stays out of .tools.
install_coacd() {
	if ! has micromamba; then
		echo "Install micromamba, which fetches CoACD from conda-forge, or give the benchmark -python." >&2
		exit 1
	fi
	micromamba create --yes --quiet --prefix "$PWD/.bench/coacd" --override-channels --channel conda-forge coacd=$coacd_version
}

missing=
for tool; do
	case $tool in
	redis) has redis-server || has valkey-server || missing="$missing valkey-server" ;;
	minio) has minio || missing="$missing minio-server" ;;
	buf) has_version buf $buf_version || missing="$missing buf=$buf_version" ;;
	golangci-lint) has_version golangci-lint $golangci_lint_version || missing="$missing golangci-lint=$golangci_lint_version" ;;
	deploy)
		has docker-compose || missing="$missing docker-compose"
		has kubectl || missing="$missing kubernetes-client"
		;;
	chromium) has "${CHROMIUM:-chromium}" || from_debian "Install Chromium and put it on PATH, or name a Chrome binary in CHROMIUM." chromium ;;
	firefox) has "${FIREFOX:-firefox-esr}" || has firefox || from_debian "Put Firefox on PATH, or name it in FIREFOX." firefox-esr ;;
	npm) from_npm . && chmod +x node_modules/fbx2gltf/bin/*/FBX2glTF ;; # Its package does not mark them as programs.
	npm-peers) from_npm scripts/peers ;;
	debian-peers) { has gltfpack && has vdb_tool; } || from_debian "Put gltfpack and vdb_tool on PATH: Debian has them in gltfpack and libopenvdb-tools." gltfpack libopenvdb-tools ;;
	coacd) [ -x .bench/coacd/bin/coacd ] || install_coacd ;;
	*)
		echo "$0: unknown tool $tool: name redis, minio, buf, golangci-lint, deploy, chromium, firefox, npm, npm-peers, debian-peers or coacd" >&2
		exit 2
		;;
	esac
done
[ -n "$missing" ] || exit 0

if ! has micromamba; then
	echo "Missing:$missing" >&2
	echo "Install micromamba, which fetches them from conda-forge into .tools, or put them on PATH yourself." >&2
	exit 1
fi

verb=create
[ ! -d "$tools/conda-meta" ] || verb=install
echo "Installing$missing into .tools" >&2
# $missing is a list of words, so it is not quoted.
micromamba $verb --yes --quiet --prefix "$tools" --override-channels --channel conda-forge $missing
