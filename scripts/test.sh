#!/bin/sh
# Tests a group of packages. The first three together are all of them, and `make test` runs
# them at once. scripts/lint.sh runs all of go vet, so go test does not repeat its part.
#
#   driving     These drive the binary, servers and browsers. They take longest, and often wait.
#   raced       These share state between goroutines, so they run under the race detector, which needs cgo.
#   computing   The rest only compute, so they fill the others' gaps at the lowest priority.
#   unit        What `make check` runs: the tests that need no server and bake nothing large.
#
# Usage: scripts/test.sh GROUP
set -eu
cd "$(dirname "$0")/.."
export CGO_ENABLED=0

# These are lists of words, so they are not quoted below.
driving=$(go list ./e2e ./tools/bench)
serving=$(go list ./client/... ./internal/service/... ./internal/testkit/testservers/... ./workers/...)
raced="$serving
$(go list ./mesh ./internal/base/parallel)"
computing=$(go list ./... | grep -vxF -e "$driving" -e "$raced")
assembled=$(go list -f '{{if .SFiles}}{{.ImportPath}}{{end}}' ./...)

case ${1:-} in
driving) exec go test -vet=off $driving ;;
computing)
	nice -n 19 go test -vet=off $computing
	[ -z "$assembled" ] || exec nice -n 19 go test -vet=off -tags purego -short $assembled
	;;
unit) exec go test -vet=off -short $(go list ./... | grep -vxF -e "$driving" -e "$serving") ;;
raced)
	compiler=$(go env CC)
	if ! command -v "${compiler%% *}" >/dev/null 2>&1; then
		echo "There is no C compiler ($compiler), so all tests run without the race detector." >&2
		exec go test -vet=off $raced
	fi
	export CGO_ENABLED=1
	nice go build -race $raced
	go test -vet=off -race $raced
	exec go test -vet=off -race ./pipeline -run 'Pinned|Cancelling'
	;;
*)
	echo "$0: name driving, raced, computing or unit" >&2
	exit 2
	;;
esac
