package netcoredbgmcp

import (
	"os"
	"strconv"
)

// ProjectRoot is the workspace that the client's environment names, or "".
func ProjectRoot() string { return os.Getenv("NETCOREDBG_PROJECT_ROOT") }

func positiveVariable(name string, byDefault int) int {
	if value, err := strconv.Atoi(os.Getenv(name)); err == nil && value > 0 {
		return value
	}
	return byDefault
}
