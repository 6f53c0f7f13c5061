package trash

import (
	"context"
	"fmt"
	"os/exec"
	"strings"

	"flightdeck/internal/proc"
)

// script asks the system's file manager class, which needs no leave to control the Finder.
const script = `function run(paths) {
  const failure = $();
  if (!$.NSFileManager.defaultManager.trashItemAtURLResultingItemURLError($.NSURL.fileURLWithPath(paths[0]), null, failure)) {
    throw failure.localizedDescription.js;
  }
}`

func move(path string) error {
	var said strings.Builder
	cmd := exec.Command("/usr/bin/osascript", "-l", "JavaScript", "-e", script, path)
	cmd.Stderr = &said
	if err := proc.Run(context.Background(), cmd); err != nil {
		return fmt.Errorf("%s (%w)", strings.TrimSpace(said.String()), err)
	}
	return nil
}
