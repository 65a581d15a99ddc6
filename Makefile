export PATH := $(CURDIR)/.tools/bin:$(PATH)
export CGO_ENABLED := 0

TEST_GROUPS := test-driving test-raced test-computing test-purego test-js

.PHONY: test check $(TEST_GROUPS) chaos bench bench-service build dist compile compile-raced first-lint lint generate tools cluster

# Compiling takes much of a first run. So there is no debug information, and these modules, where tests spend little time, are unoptimised.
UNOPTIMISED := github.com/redis github.com/hibiken github.com/minio/minio-go github.com/prometheus github.com/grpc-ecosystem \
	github.com/santhosh-tekuri github.com/spf13 github.com/tus go.opentelemetry.io go.yaml.in google.golang.org/grpc
test check: export GOFLAGS += -ldflags=-s -gcflags=all=-dwarf=false $(UNOPTIMISED:%='-gcflags=%/...=-dwarf=false -N -l')
test:
	@$(MAKE) --no-print-directory -j 3 first-lint compile-raced
	@$(MAKE) --no-print-directory --keep-going -j 5 $(TEST_GROUPS)

check: lint
	scripts/test.sh unit

$(TEST_GROUPS):
	scripts/test.sh $(@:test-%=%)

# Every later step shares what this compiles while the tools download.
compile:
	GOGC=400 go build ./...

first-lint: tools compile
	scripts/lint.sh

# This takes the cores that downloads and linters leave idle.
compile-raced:
	GOGC=400 nice -n 19 scripts/test.sh compile-raced

SEED ?= 1
BAKES ?= 2000

chaos:
	@scripts/tools.sh redis minio
	go test ./e2e -count 1 -v -timeout 60m -run Chaos -chaos.bakes $(BAKES) -chaos.seed $(SEED)

# A tool that cannot be installed leaves its rows as "not run".
bench:
	@for tool in redis minio npm npm-peers debian-peers coacd; do scripts/tools.sh $$tool >&2 || true; done
	@go build -o bin/ ./cmd/voxkiln ./tools/bench ./tools/bench/inputs
	@bin/bench $(if $(ROWS),-rows $(ROWS)) $(if $(RUNS),-runs $(RUNS)) $(if $(JSON),-json) \
		$(if $(RAW138),-raw138 '$(RAW138)') $(if $(RAW830),-raw830 '$(RAW830)') \
		$(if $(HULLS),-hulls '$(HULLS)') $(BENCH_FLAGS) $(FILES)

bench-service:
	@scripts/tools.sh redis minio
	go test ./e2e -timeout 60m -run '^$$' -bench 'Service(Reexport|Eight)' -benchtime 1x
	go test ./e2e -timeout 60m -run '^$$' -bench ServiceRerun -benchtime 5x
	go test ./e2e -timeout 60m -run '^$$' -bench Library -benchtime 5s
	go test ./e2e -timeout 60m -run '^$$' -bench Search -benchtime 100x

build:
	go build -o bin/ ./cmd/voxkiln

dist:
	scripts/dist.sh $(TARGETS)

lint:
	@scripts/tools.sh buf golangci-lint npm
	scripts/lint.sh

generate:
	@scripts/tools.sh buf
	scripts/generate.sh
	go run ./tools/schemas
	go test ./internal/fault ./proto/... -count 1 -update

tools:
	@scripts/tools.sh redis minio buf golangci-lint deploy chromium firefox npm

cluster: build
	@scripts/tools.sh redis minio
	go build -o bin/ ./deploy/cluster
	@exec bin/cluster $(CLUSTER_FLAGS)
