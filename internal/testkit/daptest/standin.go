package daptest

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	protocol "github.com/google/go-dap"

	"flightdeck/dap/coreclr"
	"flightdeck/internal/dotnet"
	"flightdeck/internal/proc"
	"flightdeck/internal/testkit/rig"
)

// LateOutputVariable holds a line that the stand-in prints just after it has reported the program's end, as netcoredbg may.
const LateOutputVariable = "FLIGHTDECK_TEST_LATE_OUTPUT"

const lateBy = 5 * time.Millisecond

// StandIn returns the path of a program that behaves like netcoredbg, in a folder of its own. The program starts this
// test binary, which runs our adapter and hides the features that netcoredbg lacks.
func StandIn(t testing.TB) string {
	t.Helper()
	self, err := os.Executable()
	rig.Must(t, err)
	path := filepath.Join(t.TempDir(), "netcoredbg")
	rig.Must(t, os.WriteFile(path, fmt.Appendf(nil, "#!/bin/sh\nexec %q \"$@\"\n", self), 0o700))
	return path
}

func init() {
	if slices.Equal(os.Args[1:], []string{"--interpreter=vscode"}) {
		fmt.Fprintln(os.Stderr, standIn())
		os.Exit(1)
	}
}

func standIn() error {
	sdk, err := dotnet.Find()
	if err != nil {
		return err
	}
	cmd, err := coreclr.Command(context.Background(), sdk, func(string) {})
	if err != nil {
		return err
	}
	_, stdin, stdout, err := proc.Pipes(cmd)
	if err != nil {
		return err
	}
	// Like netcoredbg, the stand-in keeps running after its input has closed.
	go func() { _ = relay(os.Stdin, stdin, ignoreExtras) }()
	return relay(stdout, os.Stdout, hideExtras)
}

func relay(from io.Reader, to io.Writer, alter func(map[string]any)) error {
	for reader := bufio.NewReader(from); ; {
		content, err := protocol.ReadBaseMessage(reader)
		if err != nil {
			return err
		}
		var message map[string]any
		if err := json.Unmarshal(content, &message); err != nil {
			return err
		}
		walk(message, alter)
		content, _ = json.Marshal(message)
		if err := protocol.WriteBaseMessage(to, content); err != nil {
			return err
		}
		if late := os.Getenv(LateOutputVariable); late != "" && message["event"] == "terminated" {
			time.Sleep(lateBy)
			_ = protocol.WriteBaseMessage(to, fmt.Appendf(nil,
				`{"seq": "0", "type": "event", "event": "output", "body": {"category": "stdout", "output": %q}}`, late+"\n"))
		}
	}
}

func walk(value any, alter func(map[string]any)) {
	switch value := value.(type) {
	case map[string]any:
		alter(value)
		for _, member := range value {
			walk(member, alter)
		}
	case []any:
		for _, item := range value {
			walk(item, alter)
		}
	}
}

func ignoreExtras(object map[string]any) {
	for _, key := range []string{"hitCondition", "logMessage", "observe"} {
		delete(object, key)
	}
}

func hideExtras(object map[string]any) {
	const lacking = "hitBreakpointIds memoryReference supportsHitConditionalBreakpoints supportsLogPoints " +
		"supportsFlightdeckObservers supportsFlightdeckRunCode supportsStepInTargetsRequest " +
		"supportsGotoTargetsRequest supportsCompletionsRequest"
	for key := range strings.FieldsSeq(lacking) {
		delete(object, key)
	}
	if count, ok := object["indexedVariables"]; ok {
		object["namedVariables"] = count
		delete(object, "indexedVariables")
	}
	if seq, ok := object["seq"]; ok {
		object["seq"] = fmt.Sprint(seq)
	}
}
