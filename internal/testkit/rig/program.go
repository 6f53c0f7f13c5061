package rig

import (
	"log"
	"os"
	"os/exec"
	"sync"
)

// Program returns the flightdeck binary under test. That is FLIGHTDECK_BIN, or else a binary that is built now. Call
// Program before Main, because Main hides the user's Go settings.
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
