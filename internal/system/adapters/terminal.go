package adapters

import (
	"encoding/json"
	"errors"
	"os/exec"

	"flightdeck/internal/system/launchjson"
)

// Terminal prepares the command that an adapter asks for with runInTerminal. By running it ourselves, we get the
// program's output and exit code directly.
func Terminal(arguments json.RawMessage) (*exec.Cmd, error) {
	var request launchjson.Config
	if err := json.Unmarshal(arguments, &request); err != nil {
		return nil, err
	}
	words := request.List("args")
	if len(words) == 0 {
		return nil, errors.New("runInTerminal names no program")
	}
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir, cmd.Env = request.Text("cwd"), request.Environ()
	return cmd, nil
}
