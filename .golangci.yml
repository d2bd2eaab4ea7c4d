version: "2"

linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, gocritic, misspell, nilerr, revive, unconvert, unparam]
  exclusions:
    presets: [std-error-handling]
  settings:
    revive:
      rules:
        - name: exported
    # Imports point down. A pkg that ends in $ is that package alone; any other is a prefix.
    depguard:
      rules:
        front-ends:
          files:
            - "**/internal/cli/**"
            - "**/internal/tui/**"
            - "**/internal/web/**"
            - "**/internal/mcp/**"
            - "!$test"
          deny:
            - { pkg: cdg/internal/engine, desc: &through-api a front end goes through api }
            - { pkg: cdg/internal/store, desc: *through-api }
            - { pkg: cdg/internal/stage, desc: *through-api }
            - { pkg: cdg/internal/workspace, desc: *through-api }
            - { pkg: cdg/internal/git, desc: *through-api }
        below-front-ends:
          files:
            - "**/internal/**"
            - "!**/internal/cli/**"
            - "!**/internal/tui/**"
            - "!**/internal/web/**"
            - "!**/internal/mcp/**"
            - "!**/testkit/**"
            - "!$test"
          deny:
            - { pkg: cdg/internal/cli, desc: &top nothing below a front end knows of it }
            - { pkg: cdg/internal/tui, desc: *top }
            - { pkg: cdg/internal/web, desc: *top }
            - { pkg: cdg/internal/mcp, desc: *top }
        below-api:
          files:
            - "**/internal/**"
            - "!**/internal/cli/**"
            - "!**/internal/tui/**"
            - "!**/internal/web/**"
            - "!**/internal/mcp/**"
            - "!**/internal/api/**"
            - "!**/internal/words/**"
            - "!**/testkit/**"
            - "!$test"
          deny:
            - { pkg: cdg/internal/api, desc: only front ends call api }
        below-engine:
          files:
            - "**/internal/**"
            - "!**/internal/api/**"
            - "!**/internal/engine/**"
            - "!**/testkit/**"
            - "!$test"
          deny:
            - { pkg: cdg/internal/engine, desc: only api calls the engine }
        pure-rules:
          files: ["**/internal/run/**", "!$test"]
          deny:
            - { pkg: os$, desc: &pure run has no disk and no process }
            - { pkg: os/, desc: *pure }
            - { pkg: cdg/internal/proc, desc: *pure }
            - { pkg: cdg/internal/store, desc: *pure }
            - { pkg: cdg/internal/stage, desc: *pure }
            - { pkg: cdg/internal/git, desc: *pure }
        temporal:
          files: [$all, "!**/internal/worker/**", "!**/cmd/cdg-worker/**"]
          deny:
            - { pkg: go.temporal.io, desc: &no-slower "only cdg-worker links Temporal, so that cdg starts no slower" }
            - { pkg: cdg/internal/worker, desc: *no-slower }
        processes:
          files:
            - $all
            - "!**/internal/proc/**"
            - "!**/internal/git/**"
            - "!**/bench/**"
            - "!**/testkit/**"
            - "!$test"
          deny:
            - { pkg: os/exec, desc: only proc and git start processes }

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
