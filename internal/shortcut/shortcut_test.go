package shortcut_test

import (
	"os/exec"
	"strings"
	"testing"
)

func TestNothingSlowIsLoadedFirst(t *testing.T) {
	imports, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	if err != nil || !strings.Contains(string(imports), "flightdeck/dap/coreclr\n") {
		t.Fatalf("go list printed %q: %v", imports, err)
	}
	for name := range strings.FieldsSeq(string(imports)) {
		if name == "net/http" || strings.HasPrefix(name, "fyne.io/") {
			t.Errorf("the shortcut waits for %s", name)
		}
	}
}
