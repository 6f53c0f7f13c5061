//go:build linux

package coreclr_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"flightdeck/internal/testkit/uitest"
	"flightdeck/internal/testkit/winetest"
)

// wineAdapter names the flightdeck.exe whose adapter the tests are to run under Wine.
const wineAdapter = "FLIGHTDECK_TEST_WINE_ADAPTER"

// portableTests need nothing of Linux but its paths, which Wine reads as paths on the current drive. None evaluates code
// that throws or must be aborted, or stops a thread that spins: docs/platforms.md says why Wine 8 cannot.
var portableTests = []string{
	"TestSeededExpressionsAgreeWithTheProgram", "TestWhereBreakpointsBind", "TestConditionsCountsAndLogs", "TestEveryThreadsHitIsReported",
	"TestCallingLocalFunctions", "TestValuesAreWhatTheProgramHas", "TestSteppingWithoutFilters", "TestDecimalAndEnumResults", "TestAwaits",
	"TestExceptionFilters", "TestMarkedMethodsUnderJustMyCode", "TestMarkedMethodsWithoutJustMyCode", "TestALibraryThatExpectsExceptions",
	"TestAllExceptionsWithoutJustMyCode", "TestFSharp", "TestVisualBasic", "TestDebuggerBreak", "TestWithoutDebugging",
}

func TestTheAdapterUnderWine(t *testing.T) {
	archive := winetest.Package(t)
	uitest.Display(t)
	winetest.Boot(t)()
	exe := filepath.Join(winetest.Unpack(t, archive), "flightdeck.exe")
	if _, log, status := winetest.Run(t, winetest.WithSDK(t), exe, "dap", "<", "NUL"); status != 0 { // compiles the adapter
		t.Fatal(log)
	}
	tests := exec.Command(os.Args[0], "-test.v", "-test.run=^("+strings.Join(portableTests, "|")+")$")
	tests.Env = append(os.Environ(), wineAdapter+"="+exe)
	report, _ := tests.CombinedOutput()
	for _, name := range portableTests {
		if !strings.Contains(string(report), "\n--- PASS: "+name+" ") {
			t.Fatalf("%s has not passed:\n%s", name, report)
		}
	}
}

// underWine gives the command for the adapter on .NET for Windows, or nil if the tests run on Linux's.
func underWine(t testing.TB) *exec.Cmd {
	exe := os.Getenv(wineAdapter)
	if exe == "" {
		return nil
	}
	cmd := exec.Command("wine", exe, "dap")
	cmd.Env = append(os.Environ(), winetest.WithSDK(t)...)
	return cmd
}
