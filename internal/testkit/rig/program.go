package rig

import (
	"log"
	"os"
	"os/exec"
	"sync"
)

// Program is the flightdeck binary under test: FLIGHTDECK_BIN, or else one that
// is built now. Call it before Main, which hides the user's Go settings.
var Program = sync.OnceValue(func() string {
	if program := os.Getenv("FLIGHTDECK_BIN"); program != "" {
		return program
	}
	program := Repo("bin", "flightdeck")
	if output, err := exec.Command("go", "build", "-o", program, Repo("cmd", "flightdeck")).CombinedOutput(); err != nil {
		log.Fatalf("%v\n%s", err, output)
	}
	return program
})
