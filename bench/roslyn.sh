#!/bin/sh
# The maps' queries on a generated 200,000-line solution and on one a tenth of its size, beside MSBuildWorkspace.
# FLIGHTDECK_BENCH_SOLUTION names a real solution file to measure as well.
set -eu
exec go run ./bench/roslyn ${FLIGHTDECK_BENCH_SOLUTION:+-real "$FLIGHTDECK_BENCH_SOLUTION"} "$@"
