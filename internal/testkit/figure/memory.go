package figure

import (
	"fmt"
	"log"
	"os"
	"strings"
)

// Resident is a process's memory now, in MB. It needs Linux.
func Resident(pid int) float64 { return megabytes(pid, "VmRSS") }

// Peak is the most that Resident has been.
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
