version: "2"
run:
  timeout: 15m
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
          files: ["$all", "!**/ui/**", "!**/pfd/**", "!**/mfd/**", "!**/cmd/**"]
          deny:
            - {pkg: fyne.io, desc: "only ui, pfd, mfd and cmd know Fyne"}
            - {pkg: github.com/go-gl, desc: "only ui, pfd, mfd and cmd know the window system"}
            - {pkg: flightdeck/ui, desc: "the model knows no widget"}
        windows:
          files: ["$all", "!**/cmd/**", "!$test"]
          deny:
            - {pkg: flightdeck/pfd, desc: "only cmd puts the windows together"}
            - {pkg: flightdeck/mfd, desc: "only cmd puts the windows together"}
        agent:
          files: ["$all", "!**/cmd/**", "!**/internal/agent/**", "!**/bench/**", "!$test"]
          deny:
            - {pkg: flightdeck/internal/agent, desc: "only cmd starts the agent server"}
        cockpit:
          files: ["$all", "!**/cmd/**", "!**/ui/**", "!**/pfd/**", "!**/mfd/**", "!**/internal/agent/**", "!**/bench/**", "!$test"]
          deny:
            - {pkg: flightdeck/internal/cockpit, desc: "the packages below the cockpit do not know it"}
        foundations:
          files: ["**/internal/proc/**", "**/internal/store/**", "**/internal/text/**", "**/internal/graph/**", "**/internal/dotnet/**", "**/internal/dotnet/workspace/**", "!$test"]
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
