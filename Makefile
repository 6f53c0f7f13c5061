# Each target installs what it needs. See docs/development.md.
.PHONY: build run test lint bench

build:
	@scripts/provision.sh build
	go build -o bin/flightdeck ./cmd/flightdeck
	@bin/flightdeck setup --quiet

run: build
	bin/flightdeck demo

lint: build
	@scripts/provision.sh test
	@scripts/lint.sh

test: lint
	@scripts/test.sh

bench: build
	@scripts/provision.sh test
	@scripts/bench.sh $(AREA)
