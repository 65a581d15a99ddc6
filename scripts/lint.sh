#!/bin/sh
# Runs every check that needs no server, the quickest first.
set -eu
cd "$(dirname "$0")/.."

# The Go tools are faster with a larger heap.
export GOGC="${GOGC:-400}" GOMEMLIMIT="${GOMEMLIMIT:-3GiB}"

run() {
	echo "+ $*"
	"$@"
}

check_format() {
	unformatted=$(find . -name '.?*' -prune -o -name node_modules -prune -o -name '*.go' -exec gofmt -l {} +)
	if [ -n "$unformatted" ]; then
		printf 'These files need gofmt -w:\n%s\n' "$unformatted" >&2
		return 1
	fi
}

run buf lint
run scripts/generate.sh --check
run check_format
run node_modules/.bin/eslint .
run node_modules/.bin/tsc
run node_modules/.bin/tsc --project e2e/browser/engines
run go mod tidy -diff
run golangci-lint run --allow-parallel-runners ./...
run go vet ./...
run go run -exec 'env GOOS=windows GOARCH=amd64' ./tools/vet ./...
