version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - lll
    - misspell # With no locale set, it accepts UK spelling.
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    # The layers of docs/architecture.md. Each rule lists all that its folders may import of this module.
    depguard:
      rules:
        leaves:
          files: ["!$test", "${base-path}/{proto,client,studio,internal/base}/**"]
          list-mode: lax
          deny: &module [{pkg: github.com/voxkiln/voxkiln}]
          allow:
            - github.com/voxkiln/voxkiln/proto
            - github.com/voxkiln/voxkiln/internal/base/
        settings:
          files: ["!$test", "${base-path}/internal/{fault,recipe,outdir}/**"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/voxkiln/voxkiln/proto
            - github.com/voxkiln/voxkiln/internal/base/
            - github.com/voxkiln/voxkiln/internal/fault
        kernels:
          files: ["!$test", "${base-path}/{mesh,voxelize}/**"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/voxkiln/voxkiln/internal/base/
            - github.com/voxkiln/voxkiln/mesh
            - github.com/voxkiln/voxkiln/voxelize/internal/
        imaging:
          files: ["!$test", "${base-path}/internal/imaging/**"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/voxkiln/voxkiln/proto
            - github.com/voxkiln/voxkiln/internal/base/
            - github.com/voxkiln/voxkiln/internal/fault
            - github.com/voxkiln/voxkiln/internal/imaging
        scene:
          files: ["!$test", "${base-path}/internal/scene/**"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/voxkiln/voxkiln/internal/base/
            - github.com/voxkiln/voxkiln/internal/fault
            - github.com/voxkiln/voxkiln/internal/imaging$
            - github.com/voxkiln/voxkiln/mesh
        geom:
          files: ["!$test", "${base-path}/internal/geom/**"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/voxkiln/voxkiln/internal/base/
            - github.com/voxkiln/voxkiln/mesh
            - github.com/voxkiln/voxkiln/voxelize
            - github.com/voxkiln/voxkiln/internal/scene
            - github.com/voxkiln/voxkiln/internal/geom/
        format:
          files: ["!$test", "${base-path}/internal/{format,sample}/**"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/voxkiln/voxkiln/proto
            - github.com/voxkiln/voxkiln/internal/base/
            - github.com/voxkiln/voxkiln/internal/fault
            - github.com/voxkiln/voxkiln/internal/recipe
            - github.com/voxkiln/voxkiln/mesh
            - github.com/voxkiln/voxkiln/voxelize
            - github.com/voxkiln/voxkiln/internal/imaging
            - github.com/voxkiln/voxkiln/internal/scene
            - github.com/voxkiln/voxkiln/internal/format
        look:
          files: ["!$test", "${base-path}/internal/look/**"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/voxkiln/voxkiln/proto
            - github.com/voxkiln/voxkiln/internal/base/
            - github.com/voxkiln/voxkiln/internal/fault
            - github.com/voxkiln/voxkiln/internal/recipe
            - github.com/voxkiln/voxkiln/mesh
            - github.com/voxkiln/voxkiln/voxelize
            - github.com/voxkiln/voxkiln/internal/imaging
            - github.com/voxkiln/voxkiln/internal/scene
            - github.com/voxkiln/voxkiln/internal/geom/
            - github.com/voxkiln/voxkiln/internal/look/
        stages:
          files: ["!$test", "${base-path}/pipeline/internal/**"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/voxkiln/voxkiln/proto
            - github.com/voxkiln/voxkiln/internal/base/
            - github.com/voxkiln/voxkiln/internal/fault
            - github.com/voxkiln/voxkiln/internal/recipe
            - github.com/voxkiln/voxkiln/mesh
            - github.com/voxkiln/voxkiln/voxelize
            - github.com/voxkiln/voxkiln/internal/imaging
            - github.com/voxkiln/voxkiln/internal/scene
            - github.com/voxkiln/voxkiln/internal/format
            - github.com/voxkiln/voxkiln/internal/geom/
            - github.com/voxkiln/voxkiln/internal/look/
            - github.com/voxkiln/voxkiln/pipeline/internal/artifact
            - github.com/voxkiln/voxkiln/pipeline/internal/budget
            - github.com/voxkiln/voxkiln/pipeline/internal/gate
            - github.com/voxkiln/voxkiln/pipeline/internal/levels
            - github.com/voxkiln/voxkiln/pipeline/internal/join
            - github.com/voxkiln/voxkiln/pipeline/internal/parts
            - github.com/voxkiln/voxkiln/pipeline/internal/progress
        pipeline:
          files: ["!$test", "${base-path}/pipeline/*.go"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/voxkiln/voxkiln/proto
            - github.com/voxkiln/voxkiln/internal/base/
            - github.com/voxkiln/voxkiln/internal/fault
            - github.com/voxkiln/voxkiln/internal/recipe
            - github.com/voxkiln/voxkiln/mesh
            - github.com/voxkiln/voxkiln/voxelize
            - github.com/voxkiln/voxkiln/internal/imaging
            - github.com/voxkiln/voxkiln/internal/scene
            - github.com/voxkiln/voxkiln/internal/format
            - github.com/voxkiln/voxkiln/internal/look/
            - github.com/voxkiln/voxkiln/pipeline/internal/
        report:
          files: ["!$test", "${base-path}/internal/report/**"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/voxkiln/voxkiln/proto
            - github.com/voxkiln/voxkiln/internal/base/
        project:
          files: ["!$test", "${base-path}/internal/project/**"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/voxkiln/voxkiln/proto
            - github.com/voxkiln/voxkiln/internal/base/
            - github.com/voxkiln/voxkiln/internal/fault
            - github.com/voxkiln/voxkiln/internal/recipe
            - github.com/voxkiln/voxkiln/internal/outdir
            - github.com/voxkiln/voxkiln/internal/format/formats
            - github.com/voxkiln/voxkiln/pipeline$
            - github.com/voxkiln/voxkiln/internal/project
            - github.com/voxkiln/voxkiln/client
        storage:
          files: ["!$test", "${base-path}/internal/service/{store,search,catalog,telemetry,launch}/**"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/voxkiln/voxkiln/proto
            - github.com/voxkiln/voxkiln/internal/base/
            - github.com/voxkiln/voxkiln/internal/service/store
            - github.com/voxkiln/voxkiln/internal/service/search
        webhook:
          files: ["!$test", "${base-path}/internal/service/webhook/**"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/voxkiln/voxkiln/internal/service/catalog
            - github.com/voxkiln/voxkiln/internal/service/telemetry
        workers:
          files: ["!$test", "${base-path}/workers/*.go", "${base-path}/workers/internal/**"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/voxkiln/voxkiln/proto
            - github.com/voxkiln/voxkiln/internal/base/
            - github.com/voxkiln/voxkiln/internal/fault
            - github.com/voxkiln/voxkiln/internal/recipe
            - github.com/voxkiln/voxkiln/internal/service/catalog
            - github.com/voxkiln/voxkiln/internal/service/telemetry
            - github.com/voxkiln/voxkiln/workers/internal/
        child:
          files: ["!$test", "${base-path}/workers/child/**"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/voxkiln/voxkiln/proto
            - github.com/voxkiln/voxkiln/internal/base/
            - github.com/voxkiln/voxkiln/internal/fault
            - github.com/voxkiln/voxkiln/internal/recipe
            - github.com/voxkiln/voxkiln/workers/internal/
            - github.com/voxkiln/voxkiln/pipeline
        server:
          files: ["!$test", "${base-path}/internal/service/server/**"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/voxkiln/voxkiln/proto
            - github.com/voxkiln/voxkiln/internal/base/
            - github.com/voxkiln/voxkiln/internal/fault
            - github.com/voxkiln/voxkiln/internal/recipe
            - github.com/voxkiln/voxkiln/internal/format/formats
            - github.com/voxkiln/voxkiln/internal/service/catalog
            - github.com/voxkiln/voxkiln/internal/service/search
            - github.com/voxkiln/voxkiln/internal/service/telemetry
            - github.com/voxkiln/voxkiln/workers$
            - github.com/voxkiln/voxkiln/studio
        cmd:
          files: ["!$test", "${base-path}/cmd/**"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/voxkiln/voxkiln/proto
            - github.com/voxkiln/voxkiln/internal/base/
            - github.com/voxkiln/voxkiln/internal/fault
            - github.com/voxkiln/voxkiln/internal/recipe
            - github.com/voxkiln/voxkiln/internal/outdir
            - github.com/voxkiln/voxkiln/internal/project
            - github.com/voxkiln/voxkiln/internal/report
            - github.com/voxkiln/voxkiln/internal/sample
            - github.com/voxkiln/voxkiln/schemas
            - github.com/voxkiln/voxkiln/internal/format/formats
            - github.com/voxkiln/voxkiln/internal/service/
            - github.com/voxkiln/voxkiln/workers
            - github.com/voxkiln/voxkiln/pipeline
            - github.com/voxkiln/voxkiln/client
    lll:
      line-length: 140
      tab-width: 4
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      # Unchecked Close, Remove and printing. Code that writes a file checks its Close.
      - std-error-handling

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
