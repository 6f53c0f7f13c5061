package rig

import "os"

// Long reports whether seeded tests should take their long form, as they do under `make test-long`.
func Long() bool { return os.Getenv("FLIGHTDECK_LONG") != "" }
