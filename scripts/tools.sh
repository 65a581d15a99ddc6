#!/bin/sh
# Makes the named tools available: on PATH if a suitable one is there, and
# otherwise from conda-forge in .tools/bin.
#
# Usage: scripts/tools.sh [redis] [minio] [buf] [golangci-lint]
set -eu

buf_version=1.66.0
golangci_lint_version=2.12.2

tools=$(cd "$(dirname "$0")/.." && pwd)/.tools
PATH=$tools/bin:$PATH

has() { command -v "$1" >/dev/null 2>&1; }
has_version() { has "$1" && "$1" --version 2>/dev/null | grep -qwF "$2"; }

missing=
for tool; do
	case $tool in
	redis) has redis-server || has valkey-server || missing="$missing valkey-server" ;;
	minio) has minio || missing="$missing minio-server" ;;
	buf) has_version buf $buf_version || missing="$missing buf=$buf_version" ;;
	golangci-lint) has_version golangci-lint $golangci_lint_version || missing="$missing golangci-lint=$golangci_lint_version" ;;
	*)
		echo "$0: unknown tool $tool: name redis, minio, buf or golangci-lint" >&2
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
