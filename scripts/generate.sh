#!/bin/sh
# Generates the Go code of the schema. With --check it changes nothing, and
# fails if the files in the tree, committed or not, are not what it would write.
set -eu
cd "$(dirname "$0")/.."

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
buf generate --output "$work/generated"

if [ "${1:-}" != --check ]; then
	find proto -name '*.pb.go' -exec rm {} +
	cp -R "$work/generated/proto" .
	exit
fi

find proto -name '*.pb.go' | while read -r file; do
	mkdir -p "$work/tree/$(dirname "$file")"
	cp "$file" "$work/tree/$file"
done
if ! (cd "$work" && diff -ru tree generated); then
	echo "The generated code does not match the .proto files: run 'make generate'." >&2
	exit 1
fi
