package figure

import (
	"fmt"
	"log"
	"os"
	"strings"
)

// Resident returns the memory that a process uses now, in MB. It works only on Linux.
func Resident(pid int) float64 { return megabytes(pid, "VmRSS") }

// Peak returns the highest value that Resident has had.
func Peak(pid int) float64 { return megabytes(pid, "VmHWM") }

func megabytes(pid int, field string) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), field+":")
	var kilobytes float64
	if _, err := fmt.Sscan(rest, &kilobytes); err != nil {
		log.Panicf("process %d has no %s", pid, field) // a zero would meet every limit
	}
	return kilobytes / 1024
}
