#!/bin/sh
# Tests one of three groups of packages, which together are all of them, and which
# `make test` runs at once. scripts/lint.sh runs all of go vet, so go test does not repeat its part.
#
#   driving     These drive the binary, servers and browsers. They take longest, and often wait.
#   raced       These share state between goroutines, so they run under the race detector, which needs cgo.
#   computing   The rest only compute, so they fill the others' gaps at the lowest priority.
#
# Usage: scripts/test.sh GROUP
set -eu
cd "$(dirname "$0")/.."
export CGO_ENABLED=0

# These are lists of words, so they are not quoted below.
driving=$(go list ./e2e ./tools/bench)
raced=$(go list ./client/... ./internal/service/catalog/... ./mesh/... ./internal/service/store/... ./internal/testkit/testservers/... ./workers/...)
computing=$(go list ./... | grep -vxF -e "$driving" -e "$raced")

case ${1:-} in
driving) exec go test -vet=off $driving ;;
computing) exec nice -n 19 go test -vet=off $computing ;;
raced)
	compiler=$(go env CC)
	if ! command -v "${compiler%% *}" >/dev/null 2>&1; then
		echo "There is no C compiler ($compiler), so all tests run without the race detector." >&2
		exec go test -vet=off $raced
	fi
	export CGO_ENABLED=1
	nice go build -race $raced
	exec go test -vet=off -race $raced
	;;
*)
	echo "$0: name driving, raced or computing" >&2
	exit 2
	;;
esac
