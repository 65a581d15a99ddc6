#!/bin/sh
# Tests every package once. The named ones run under the race detector, which
# needs cgo; the rest run as the product is built, without it.
#
# Usage: scripts/test.sh PACKAGE...
set -eu
cd "$(dirname "$0")/.."
export CGO_ENABLED=0

compiler=$(go env CC)
if ! command -v "${compiler%% *}" >/dev/null 2>&1; then
	echo "There is no C compiler ($compiler), so all tests run without the race detector." >&2
	exec go test ./...
fi

raced=$(go list "$@")
others=$(go list ./... | grep -vxF "$raced")
status=0
# $others and $raced are lists of words, so they are not quoted.
go test $others || status=1
CGO_ENABLED=1 go test -race $raced || status=1
exit $status
