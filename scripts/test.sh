#!/bin/sh
# Tests every package once. The named ones run under the race detector, which
# needs cgo; the rest run as the product is built, without it. scripts/lint.sh runs
# all of go vet, so go test does not repeat its part.
#
# Usage: scripts/test.sh PACKAGE...
set -eu
cd "$(dirname "$0")/.."
export CGO_ENABLED=0

compiler=$(go env CC)
if ! command -v "${compiler%% *}" >/dev/null 2>&1; then
	echo "There is no C compiler ($compiler), so all tests run without the race detector." >&2
	exec go test -vet=off ./...
fi

raced=$(go list "$@")
others=$(go list ./... | grep -vxF "$raced")
status=0
# $others and $raced are lists of words, so they are not quoted.
# The second build fills the time in which the first tests wait for their servers.
CGO_ENABLED=1 nice go build -race $raced &
go test -vet=off $others || status=1
wait
CGO_ENABLED=1 go test -vet=off -race $raced || status=1
exit $status
