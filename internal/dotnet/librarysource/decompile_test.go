//go:build unix

package librarysource

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"flightdeck/internal/testkit/rig"
)

func TestATypeIsShownAlthoughOneOfItsMethodsFails(t *testing.T) {
	// Like ilspycmd, the stand-in exits with the same code after a partial result and after none.
	const script = `#!/bin/sh
[ "$2" = --type=Radio.Tuner ] && echo "class Tuner { }"
echo "Error decompiling" >&2
exit 70
`
	dir := t.TempDir()
	rig.Must(t, os.WriteFile(filepath.Join(dir, "ilspycmd"), []byte(script), 0o700))
	t.Setenv("PATH", dir)
	t.Setenv(CacheVariable, t.TempDir())
	typeNeed := func(name string) Need {
		return Need{Kind: Decompiled, ID: strings.Repeat("a", 32), Name: name + ".cs", Assembly: "/Radio.dll", Type: name}
	}
	rig.Must(t, Fetcher{}.Fetch(t.Context(), typeNeed("Radio.Tuner")))
	if got := cached(t, typeNeed("Radio.Tuner")); !strings.HasSuffix(got, "class Tuner { }\n") {
		t.Errorf("the cache has %q", got)
	}
	fails(t, Fetcher{}.Fetch(t.Context(), typeNeed("Radio.Missing")), "Error decompiling")
}
