# Each target installs what it needs. See docs/development.md.
.PHONY: build run tools portable race lint check test-program test-packages test test-long test-late test-windows bench package

build:
	@scripts/provision.sh build
	go build -o bin/flightdeck ./cmd/flightdeck
	@bin/flightdeck setup --quiet

run: build
	bin/flightdeck demo

tools: build
	@scripts/provision.sh test

# The whole build for macOS is left to test-long. These packages hold all the code that is its own.
portable:
	@echo "== the headless build for Windows, and the code for macOS"
	@CGO_ENABLED=0 GOOS=windows go build -tags headless -o /dev/null ./cmd/flightdeck
	@CGO_ENABLED=0 GOOS=darwin go build ./internal/proc ./internal/store/trash

race: portable
	@go build -race -tags ci -o /dev/null ./cmd/flightdeck

lint: tools
	@scripts/lint.sh

check: lint
	@scripts/test.sh quick

test-long: export FLIGHTDECK_LONG = 1
test-long: tools
	@CGO_ENABLED=0 GOOS=darwin go build -tags headless -o /dev/null ./cmd/flightdeck
	@scripts/test.sh long

test-late: tools
	@scripts/test.sh late $(ONLY)

test-windows: tools
	@scripts/provision.sh windows
	@scripts/test.sh windows

test-program: tools
	@scripts/test.sh program

test-packages: tools
	@scripts/test.sh packages

# In two lanes, since OpenGL's bindings and the real windows each keep only one core busy.
test:
	@scripts/provision.sh build
	@$(MAKE) --no-print-directory -j2 race test-program lint test-packages

bench: tools
	@scripts/bench.sh $(AREA)

package: build
	@scripts/provision.sh package $(ONLY)
	@scripts/package.sh $(ONLY)
