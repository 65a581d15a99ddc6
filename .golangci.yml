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
    - misspell # With no locale set, it accepts UK spelling.
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    # The table of docs/architecture.md. Each rule denies some packages to all but the folders that it names.
    depguard:
      rules:
        client:
          files: ["!$test", "!${base-path}/cmd/**"]
          deny:
            - pkg: github.com/voxkiln/voxkiln/client
        server:
          files: ["!$test", "!${base-path}/cmd/**"]
          deny:
            - pkg: github.com/voxkiln/voxkiln/internal/server
        workers:
          files: ["!$test", "!${base-path}/{cmd,internal/server}/**"]
          deny:
            - pkg: github.com/voxkiln/voxkiln/internal/workers
        catalog:
          files: ["!$test", "!${base-path}/{cmd,internal/{server,workers}}/**"]
          deny:
            - pkg: github.com/voxkiln/voxkiln/internal/catalog
            - pkg: github.com/voxkiln/voxkiln/internal/telemetry
        store:
          files: ["!$test", "!${base-path}/{cmd,internal/{catalog,testservers}}/**"]
          deny:
            - pkg: github.com/voxkiln/voxkiln/internal/store
        pipeline:
          files: ["!$test", "!${base-path}/{cmd,internal/{server,workers}}/**"]
          deny:
            - pkg: github.com/voxkiln/voxkiln/pipeline
        stages:
          files: ["!$test", "!${base-path}/pipeline/**"]
          deny:
            - pkg: github.com/voxkiln/voxkiln/internal/quality
            - pkg: github.com/voxkiln/voxkiln/internal/blocks
            - pkg: github.com/voxkiln/voxkiln/internal/texbake
            - pkg: github.com/voxkiln/voxkiln/internal/remesh
            - pkg: github.com/voxkiln/voxkiln/internal/keyframes
        render:
          files: ["!$test", "!${base-path}/{pipeline,internal/{quality,blocks,texbake}}/**"]
          deny:
            - pkg: github.com/voxkiln/voxkiln/internal/render
            - pkg: github.com/voxkiln/voxkiln/internal/atlas
        shade:
          files: ["!$test", "!${base-path}/{pipeline,internal/{quality,blocks,texbake,render}}/**"]
          deny:
            - pkg: github.com/voxkiln/voxkiln/internal/shade
        formats:
          files: ["!$test", "!${base-path}/{pipeline,internal/{format,shade,server,sample,bench}}/**"]
          deny:
            - pkg: github.com/voxkiln/voxkiln/internal/format
        scene:
          files: ["!$test", "!${base-path}/{pipeline,internal/{quality,blocks,texbake,keyframes,render,shade,format,sample,bench}}/**"]
          deny:
            - pkg: github.com/voxkiln/voxkiln/internal/scene
        voxelize:
          files: ["!$test", "!${base-path}/{pipeline,internal/{blocks,remesh,format,sample,bench}}/**"]
          deny:
            - pkg: github.com/voxkiln/voxkiln/voxelize
        bvh:
          files: ["!$test", "!${base-path}/{pipeline,internal/{texbake,remesh,shade}}/**"]
          deny:
            - pkg: github.com/voxkiln/voxkiln/internal/bvh
        # These go the other way: each denies some packages to the folders that it names.
        no-geometry:
          files: ["!$test", "${base-path}/{cmd,internal/{server,workers,catalog,store,telemetry,outdir,fault,morton}}/**"]
          deny:
            - pkg: github.com/voxkiln/voxkiln/mesh
        leaves:
          files: ["!$test", "${base-path}/{proto,client,internal/{parallel,disjoint,srgb,filename,spelling}}/**"]
          list-mode: lax
          allow: [github.com/voxkiln/voxkiln/proto]
          deny:
            - pkg: github.com/voxkiln/voxkiln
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
