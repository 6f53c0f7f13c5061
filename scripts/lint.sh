#!/usr/bin/env bash
# Lints and type-checks every language in the repository, tests included.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/env.sh

step() { printf '== %s\n' "$*"; }

step "go vet"
go vet ./...
step "golangci-lint"
golangci-lint run --allow-serial-runners ./...
step "ShellCheck"
shellcheck -x .ci/run scripts/*.sh bench/*.sh

sources() { git ls-files --cached --others --exclude-standard -- "$@"; }
mapfile -t scripts < <(sources '*.js' '*.cjs' '*.mjs')
node_tools=e2e/tsclient/node_modules
step "ESLint"
$node_tools/.bin/eslint --config e2e/tsclient/eslint.config.js "${scripts[@]}"
step "tsc"
$node_tools/.bin/tsc --allowJs --checkJs --noEmit --strict --skipLibCheck --target es2023 --module nodenext --moduleDetection force \
  --typeRoots $node_tools/@types --types node "${scripts[@]}"
step "ruff"
sources '*.py' | xargs -r ruff check --no-cache --quiet
sources '*.py' | xargs -r ruff format --no-cache --quiet --diff
# Each folder is checked by itself, because unrelated programs have modules of the same name.
step "mypy"
sources '*.py' | xargs -r dirname | sort -u | while read -r folder; do
  mypy --strict --no-error-summary --cache-dir "$tools/mypy-cache" "$folder"/*.py
done
step "php -l and PHP_CodeSniffer"
sources '*.php' | xargs -r -n 1 php -l >/dev/null
sources '*.php' | xargs -r phpcs -q --standard=scripts/phpcs.xml
step "javac and Checkstyle"
classes=$(mktemp -d)
sources '*.java' | xargs -r javac --release 11 -Xlint:all,-path,-classfile -Werror -cp "$(echo /usr/share/java/tomcat*-embed-core.jar)" -d "$classes"
rm -r "$classes"
sources '*.java' | xargs -r checkstyle -c scripts/checkstyle.xml

# C# is checked in a copy, since a restore leaves folders that go:embed would pick up.
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
git ls-files -z --cached --others --exclude-standard | tar --null --ignore-failed-read -T - -cf - | tar -xf - -C "$copy"
cd "$copy"
dotnet new sln --name All >/dev/null
find . -name '*.csproj' -print0 | xargs -0 dotnet sln All.sln* add >/dev/null
step "dotnet build, with nullable on and warnings as errors"
dotnet build All.sln* --disable-build-servers -warnaserror -p:Nullable=enable -clp:NoSummary -v:quiet
step "dotnet format"
dotnet format All.sln* --no-restore --verify-no-changes
