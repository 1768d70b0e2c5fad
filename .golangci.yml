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
    # Imports point one way: plugin -> query -> legacy, store, table, cql, geo -> schema -> cassandra, and any -> the pure packages.
    # The compiler refuses cycles, so these rules need only cover the edges that would not make one.
    depguard:
      rules:
        shipped:
          files: ["**/pkg/**", "!$test"]
          deny:
            - { pkg: zerorow/internal, desc: test support is not shipped }
            - { pkg: zerorow/dev, desc: development tools are not shipped }
        below-query:
          files: ["**/pkg/internal/**", "!**/pkg/internal/plugin/**", "!$test"]
          deny:
            - { pkg: zerorow/pkg/internal/plugin, desc: only main uses the Grafana edge }
            - { pkg: zerorow/pkg/internal/engine, desc: only the Grafana edge uses the engine }
        pure:
          files:
            - "**/pkg/internal/{bucket,fault,formula,ingest,loose,series,visibility}/**"
            - "**/pkg/internal/geo/{cql2,curve,feature,shape}/**"
            - "!$test"
          deny:
            - { pkg: os$, desc: a pure package does no I/O }
            - { pkg: github.com/gocql/gocql, desc: a pure package does no I/O }
            - { pkg: zerorow/pkg/internal/cassandra, desc: a pure package does no I/O }
            - { pkg: zerorow/pkg/internal/schema, desc: a pure package does no I/O }
            - { pkg: zerorow/pkg/internal/store, desc: a pure package does no I/O }
            - { pkg: zerorow/pkg/internal/table, desc: a pure package does no I/O }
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
