version: "2"
run:
  timeout: 30m
linters:
  default: standard
  enable: [depguard, errorlint, misspell, nolintlint, revive, unconvert, usestdlibvars]
  settings:
    misspell:
      ignore-rules: [cancelled]
    # Imports point down the picture in docs/architecture.md.
    depguard:
      rules:
        fyne:
          files: ["$all", "!**/ui/**", "!**/pfd/**", "!**/mfd/**", "!**/cmd/**", "!**/bench/**", "!**/internal/testkit/viewtest/**", "!$test"]
          deny:
            - {pkg: fyne.io, desc: "only ui, pfd, mfd and cmd know Fyne"}
            - {pkg: github.com/go-gl, desc: "only ui, pfd, mfd and cmd know the window system"}
            - {pkg: flightdeck/ui, desc: "the model knows no widget"}
        windows:
          files: ["$all", "!**/cmd/**", "!**/pfd/**", "!**/mfd/**", "!**/bench/**", "!**/internal/testkit/viewtest/**", "!$test"]
          deny:
            - {pkg: flightdeck/pfd, desc: "only cmd puts the windows together"}
            - {pkg: flightdeck/mfd, desc: "only cmd puts the windows together"}
        pfd:
          files: ["**/pfd/**"]
          deny:
            - {pkg: flightdeck/mfd, desc: "the two windows do not know each other"}
        mfd:
          files: ["**/mfd/**"]
          deny:
            - {pkg: flightdeck/pfd, desc: "the two windows do not know each other"}
        views:
          files: ["**/pfd/**", "**/mfd/**", "**/ui/shell/**", "!$test"]
          deny:
            - {pkg: flightdeck/internal/cockpit$, desc: "a view names the features that it needs"}
            - {pkg: os, desc: "a view runs no program and reads no disk"}
            - {pkg: io/fs, desc: "a view reads no disk"}
            - {pkg: flightdeck/internal/proc, desc: "a view runs no program"}
            - {pkg: flightdeck/internal/git, desc: "a view runs no program"}
            - {pkg: flightdeck/internal/dotnet$, desc: "a view runs no program"}
        view-storage:
          files: ["**/pfd/**", "**/mfd/**", "!$test"]
          deny:
            - {pkg: flightdeck/internal/store, desc: "a view reads no disk"}
        shell:
          files: ["**/ui/shell/**", "!$test"]
          list-mode: lax
          allow: [flightdeck/internal/cockpit/host, flightdeck/internal/cockpit/preferences]
          deny:
            - {pkg: flightdeck/internal/cockpit, desc: "the shell knows the host and the preferences, and no other feature"}
        widgets:
          files: ["**/ui/**", "!**/ui/shell/**", "!$test"]
          deny:
            - {pkg: flightdeck/ui/shell, desc: "a widget does not know the shell"}
            - {pkg: flightdeck/internal/cockpit, desc: "a widget knows no model"}
            - {pkg: flightdeck/dap, desc: "a widget knows no model"}
            - {pkg: flightdeck/manager, desc: "a widget knows no model"}
            - {pkg: flightdeck/profiles, desc: "a widget knows no model"}
        agent:
          files: ["$all", "!**/cmd/**", "!**/internal/agent/**", "!**/internal/testkit/**", "!**/bench/**", "!$test"]
          deny:
            - {pkg: flightdeck/internal/agent, desc: "only cmd starts the agent server"}
        engines:
          files:
            - $all
            - "!**/cmd/**"
            - "!**/ui/**"
            - "!**/pfd/**"
            - "!**/mfd/**"
            - "!**/bench/**"
            - "!**/internal/agent/**"
            - "!**/internal/cockpit/**"
            - "!**/internal/testkit/**"
            - "!$test"
          deny:
            - {pkg: flightdeck/internal/cockpit, desc: "an engine knows nothing of the cockpit"}
        test-support:
          files: ["$all", "!**/internal/testkit/**", "!**/bench/**", "!$test"]
          deny:
            - {pkg: flightdeck/internal/testkit, desc: "only tests and benchmarks use test support"}
        features:
          files: ["**/internal/cockpit/*/**", "!$test"]
          deny:
            - {pkg: flightdeck/internal/cockpit$, desc: "a feature's constructor names the features that it needs"}
        # A feature may import its own row and the rows below it. A feature that is in no row here is in the top row.
        row-of-host:
          files: ["**/internal/cockpit/host/**", "!$test"]
          list-mode: lax
          allow:
            - flightdeck/internal/cockpit/host
          deny: &higher-rows
            - {pkg: flightdeck/internal/cockpit/, desc: "a feature knows only its own row and the rows below it"}
        row-of-documents:
          files: ["**/internal/cockpit/agents/**", "**/internal/cockpit/documents/**", "**/internal/cockpit/libraries/**", "**/internal/cockpit/libraries/**", "**/internal/cockpit/preferences/**", "**/internal/cockpit/workspaces/**", "!$test"]
          list-mode: lax
          allow:
            - flightdeck/internal/cockpit/host
            - flightdeck/internal/cockpit/libraries
            - flightdeck/internal/cockpit/agents
            - flightdeck/internal/cockpit/documents
            - flightdeck/internal/cockpit/libraries
            - flightdeck/internal/cockpit/preferences
            - flightdeck/internal/cockpit/workspaces
          deny: *higher-rows
        row-of-solution:
          files: ["**/internal/cockpit/solution/**", "**/internal/cockpit/explorer/**", "**/internal/cockpit/launchprofiles/**", "!$test"]
          list-mode: lax
          allow:
            - flightdeck/internal/cockpit/host
            - flightdeck/internal/cockpit/libraries
            - flightdeck/internal/cockpit/agents
            - flightdeck/internal/cockpit/documents
            - flightdeck/internal/cockpit/libraries
            - flightdeck/internal/cockpit/preferences
            - flightdeck/internal/cockpit/workspaces
            - flightdeck/internal/cockpit/solution
            - flightdeck/internal/cockpit/explorer
            - flightdeck/internal/cockpit/launchprofiles
          deny: *higher-rows
        row-of-debug:
          files: ["**/internal/cockpit/build/**", "**/internal/cockpit/debug/**", "**/internal/cockpit/language/**", "!$test"]
          list-mode: lax
          allow:
            - flightdeck/internal/cockpit/host
            - flightdeck/internal/cockpit/libraries
            - flightdeck/internal/cockpit/agents
            - flightdeck/internal/cockpit/documents
            - flightdeck/internal/cockpit/libraries
            - flightdeck/internal/cockpit/preferences
            - flightdeck/internal/cockpit/workspaces
            - flightdeck/internal/cockpit/solution
            - flightdeck/internal/cockpit/explorer
            - flightdeck/internal/cockpit/launchprofiles
            - flightdeck/internal/cockpit/build
            - flightdeck/internal/cockpit/debug
            - flightdeck/internal/cockpit/language
          deny: *higher-rows
        row-of-run:
          files: ["**/internal/cockpit/run/**", "!$test"]
          list-mode: lax
          allow:
            - flightdeck/internal/cockpit/host
            - flightdeck/internal/cockpit/libraries
            - flightdeck/internal/cockpit/agents
            - flightdeck/internal/cockpit/documents
            - flightdeck/internal/cockpit/libraries
            - flightdeck/internal/cockpit/preferences
            - flightdeck/internal/cockpit/workspaces
            - flightdeck/internal/cockpit/solution
            - flightdeck/internal/cockpit/explorer
            - flightdeck/internal/cockpit/launchprofiles
            - flightdeck/internal/cockpit/build
            - flightdeck/internal/cockpit/debug
            - flightdeck/internal/cockpit/language
            - flightdeck/internal/cockpit/run
          deny: *higher-rows
        row-of-services:
          files: ["**/internal/cockpit/services/**", "**/internal/cockpit/tests/**", "!$test"]
          list-mode: lax
          allow:
            - flightdeck/internal/cockpit/host
            - flightdeck/internal/cockpit/libraries
            - flightdeck/internal/cockpit/agents
            - flightdeck/internal/cockpit/documents
            - flightdeck/internal/cockpit/libraries
            - flightdeck/internal/cockpit/preferences
            - flightdeck/internal/cockpit/workspaces
            - flightdeck/internal/cockpit/solution
            - flightdeck/internal/cockpit/explorer
            - flightdeck/internal/cockpit/launchprofiles
            - flightdeck/internal/cockpit/build
            - flightdeck/internal/cockpit/debug
            - flightdeck/internal/cockpit/language
            - flightdeck/internal/cockpit/run
            - flightdeck/internal/cockpit/services
            - flightdeck/internal/cockpit/tests
          deny: *higher-rows
        row-of-hops:
          files: ["**/internal/cockpit/hops/**", "**/internal/cockpit/coverage/**", "!$test"]
          list-mode: lax
          allow:
            - flightdeck/internal/cockpit/host
            - flightdeck/internal/cockpit/libraries
            - flightdeck/internal/cockpit/agents
            - flightdeck/internal/cockpit/documents
            - flightdeck/internal/cockpit/libraries
            - flightdeck/internal/cockpit/preferences
            - flightdeck/internal/cockpit/workspaces
            - flightdeck/internal/cockpit/solution
            - flightdeck/internal/cockpit/explorer
            - flightdeck/internal/cockpit/launchprofiles
            - flightdeck/internal/cockpit/build
            - flightdeck/internal/cockpit/debug
            - flightdeck/internal/cockpit/language
            - flightdeck/internal/cockpit/run
            - flightdeck/internal/cockpit/services
            - flightdeck/internal/cockpit/tests
            - flightdeck/internal/cockpit/hops
            - flightdeck/internal/cockpit/coverage
          deny: *higher-rows
        foundations:
          files: ["**/internal/proc/**", "**/internal/secret/**", "**/internal/store/**", "**/internal/text/**", "**/internal/graph/**", "**/internal/dotnet/**", "!$test"]
          deny:
            - {pkg: flightdeck/dap, desc: "a foundation knows no feature"}
            - {pkg: flightdeck/manager, desc: "a foundation knows no feature"}
            - {pkg: flightdeck/profiles, desc: "a foundation knows no feature"}
  exclusions:
    paths: [node_modules]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
