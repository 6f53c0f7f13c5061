#!/usr/bin/env bash
# Lints and type-checks every language in the repository, tests included.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/env.sh

node_tools=e2e/tsclient/node_modules

step() { printf '== %s\n' "$*"; }
sources() { git ls-files --cached --others --exclude-standard -- "$@"; }

# unless_passed LANGUAGE PATTERN...: runs lint_LANGUAGE, unless it has passed in this checkout on the same files and scripts.
unless_passed() {
  local stamp=".tools/linted/$1" digest
  digest=$(sources "${@:2}" 'scripts/*' | while read -r file; do [ ! -f "$file" ] || sha256sum "$file"; done | sha256sum)
  if [ "$(cat "$stamp" 2>/dev/null)" = "$digest" ]; then
    step "$1 is unchanged since it passed"
    return
  fi
  "lint_$1"
  mkdir -p "$(dirname "$stamp")"
  echo "$digest" >"$stamp"
}

lint_go() {
  step "golangci-lint, which includes go vet"
  golangci-lint run --allow-serial-runners ./...
}

lint_shell() {
  step "ShellCheck"
  shellcheck -x .ci/run scripts/*.sh bench/*.sh
}

lint_javascript() {
  local scripts
  mapfile -t scripts < <(sources '*.js' '*.cjs' '*.mjs')
  step "ESLint"
  $node_tools/.bin/eslint --config e2e/tsclient/eslint.config.js "${scripts[@]}"
  step "tsc"
  $node_tools/.bin/tsc --allowJs --checkJs --noEmit --strict --skipLibCheck --target es2023 --module nodenext \
    --moduleDetection force --typeRoots $node_tools/@types --types node "${scripts[@]}"
}

lint_python() {
  step "ruff"
  sources '*.py' | xargs -r ruff check --no-cache --quiet
  sources '*.py' | xargs -r ruff format --no-cache --quiet --diff
  # Each folder is checked by itself, because unrelated programs have modules of the same name.
  step "mypy"
  sources '*.py' | xargs -r dirname | sort -u | while read -r folder; do
    mypy --strict --no-error-summary --cache-dir "$tools/mypy-cache" "$folder"/*.py
  done
}

lint_php() {
  step "php -l and PHP_CodeSniffer"
  sources '*.php' | xargs -r -n 1 php -l >/dev/null
  sources '*.php' | xargs -r phpcs -q --standard=scripts/phpcs.xml
}

lint_java() {
  local classes
  step "javac and Checkstyle"
  classes=$(mktemp -d)
  sources '*.java' | xargs -r javac --release 11 -Xlint:all,-path,-classfile -Werror \
    -cp "$(echo /usr/share/java/tomcat*-embed-core.jar)" -d "$classes"
  rm -r "$classes"
  sources '*.java' | xargs -r checkstyle -c scripts/checkstyle.xml
}

# C# is checked in a copy, because a restore leaves folders that go:embed would pick up.
lint_csharp() (
  copy=$(mktemp -d)
  trap 'rm -rf "$copy"' EXIT
  git ls-files -z --cached --others --exclude-standard | tar --null --ignore-failed-read -T - -cf - | tar -xf - -C "$copy"
  cd "$copy"
  # The build reports what the analyzers find, so the formatter only has to check the layout.
  step "dotnet format"
  dotnet format whitespace --folder --verify-no-changes
  dotnet new sln --name All >/dev/null
  find . -name '*.csproj' -print0 | xargs -0 dotnet sln All.sln* add >/dev/null
  step "dotnet build, with nullable on and warnings as errors"
  # One compiler server is much quicker than a compiler for each project. Its own name keeps it apart from any other.
  server="$DOTNET_ROOT/sdk/$(dotnet --version)/Roslyn/bincore/VBCSCompiler.dll"
  trap 'dotnet "$server" -pipename:"lint$$" -shutdown; rm -rf "$copy"' EXIT
  dotnet build All.sln* -m:1 -warnaserror -p:Nullable=enable -clp:NoSummary -v:quiet -p:SharedCompilationId="lint$$"
)

unless_passed go '*.go' go.mod .golangci.yml
unless_passed shell '*.sh' .ci/run
unless_passed javascript '*.js' '*.cjs' '*.mjs' e2e/tsclient/package-lock.json
unless_passed python '*.py' ruff.toml
unless_passed php '*.php'
unless_passed java '*.java'
unless_passed csharp '*.cs' '*.csproj' '*.razor' '*.props' '*.targets' '*.editorconfig'
