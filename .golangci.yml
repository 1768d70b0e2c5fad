version: "2"

run:
  build-tags: [mage, slow]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - gocritic
    - intrange
    - makezero
    - modernize
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      # Errors are shown to users, and many begin with a name such as Cassandra.
      checks: [all, -ST1005, -ST1000, -QF1001, -QF1008]
    revive:
      rules:
        - name: context-as-argument
          arguments: [{ allowTypesBefore: "*testing.T,testing.TB" }]
        - name: dot-imports
        - name: error-return
        - name: exported
          arguments: [disableStutteringCheck]
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code
        - name: var-declaration
    # Imports point one way: plugin -> engine -> frames, legacy, store, table, cql, geo -> schema -> cassandra, and any -> the pure packages.
    # The compiler refuses cycles, so these rules need only cover the edges that would not make one.
    depguard:
      rules:
        shipped:
          files: ["**/pkg/**", "!$test"]
          deny:
            - { pkg: zerorow/internal, desc: test support is not shipped }
            - { pkg: zerorow/dev, desc: development tools are not shipped }
        below-engine:
          files: ["**/pkg/internal/**", "!**/pkg/internal/{plugin,engine}/**", "!$test"]
          deny:
            - { pkg: zerorow/pkg/internal/plugin, desc: only main uses the Grafana edge }
            - { pkg: zerorow/pkg/internal/engine, desc: only the Grafana edge uses the engine }
            - { pkg: zerorow/pkg/internal/frames, desc: only the engine makes frames }
        sources:
          files: ["**/pkg/internal/{cassandra,cql,geo,schema,store,table}/**", "!$test"]
          deny:
            - { pkg: zerorow/pkg/internal/query, desc: a source knows nothing of queries }
            - { pkg: zerorow/pkg/internal/eval, desc: a source knows nothing of queries }
            - { pkg: github.com/grafana/grafana-plugin-sdk-go/data, desc: only package frames and the engine know Grafana's frames }
        pure:
          files:
            - "**/pkg/internal/{aggregate,bucket,budget,calendar,eval,fault,formula,ingest,loose,meter,pack,query,report,series,tablespec,track,visibility}/**"
            - "**/pkg/internal/geo/{cql2,curve,feature,selection,shape}/**"
            - "!$test"
          deny:
            - { pkg: os$, desc: a pure package does no I/O }
            - { pkg: github.com/gocql/gocql, desc: a pure package does no I/O }
            - { pkg: github.com/grafana, desc: a pure package does not know Grafana }
            - { pkg: zerorow/pkg/internal/cassandra, desc: a pure package does no I/O }
            - { pkg: zerorow/pkg/internal/cql, desc: a pure package does no I/O }
            - { pkg: zerorow/pkg/internal/geo$, desc: a pure package does no I/O }
            - { pkg: zerorow/pkg/internal/schema, desc: a pure package does no I/O }
            - { pkg: zerorow/pkg/internal/store, desc: a pure package does no I/O }
            - { pkg: zerorow/pkg/internal/table$, desc: a pure package does no I/O }
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [zerorow]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
