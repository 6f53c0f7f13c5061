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
step "the headless build, for each platform"
for os in linux windows darwin; do
  CGO_ENABLED=0 GOOS=$os go build -tags headless -o /dev/null ./cmd/flightdeck
done
step "ShellCheck"
shellcheck -x .ci/run scripts/*.sh bench/*.sh
step "ESLint"
(cd e2e/tsclient && npx --no-install eslint .)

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
