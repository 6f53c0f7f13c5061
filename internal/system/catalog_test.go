package system_test

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"flightdeck/internal/dotnet/workspace"
	"flightdeck/internal/store"
	"flightdeck/internal/system"
	"flightdeck/internal/testkit/rig"
	"flightdeck/profiles"
)

var update = flag.Bool("update", false, "write the golden files anew")

func TestMain(m *testing.M) { rig.Main(m) }

func load(dir string, added ...string) system.Catalog {
	solution := workspace.Load(dir, "")
	return system.Load(solution, profiles.Store{Solution: solution}.Load(profiles.Catalog{}), added, system.Catalog{})
}

// listing has a line for each service, canvas and fault.
func listing(dir string, catalog system.Catalog) string {
	var text strings.Builder
	line := json.NewEncoder(&text)
	line.SetEscapeHTML(false)
	for _, d := range catalog.Definitions {
		s := d.Describe(system.Settings{})
		_ = line.Encode([]any{
			s.Name, s.Type, s.Request, s.Cwd, s.Program, s.Args, s.Env, s.ReadyPattern, s.Host, s.Problems, s.Notes,
		})
	}
	for _, c := range catalog.Suggested {
		_ = line.Encode([]any{c.Name, c.Names(), c.Edges})
	}
	for _, problem := range catalog.Problems {
		text.WriteString(problem.Error() + "\n")
	}
	return strings.ReplaceAll(text.String(), dir, "ROOT")
}

func TestListingInEveryEncodingAndLineEnding(t *testing.T) {
	const archive = "testdata/listing.txtar"
	files := txtar.Parse([]byte(rig.Read(t, archive)))
	want, dir := &files.Files[len(files.Files)-1], rig.Dir(t, nil)
	for _, file := range files.Files {
		rig.Write(t, filepath.Join(dir, file.Name), string(file.Data))
	}
	for name, saved := range map[string]encoding.Encoding{
		"plain": unicode.UTF8, "BOM": unicode.UTF8BOM, "1252": charmap.Windows1252,
		"UTF-16": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "UTF-16BE": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		for _, end := range []string{"\n", "\r\n", "\r"} {
			for _, file := range files.Files {
				if strings.HasSuffix(file.Name, "launch.json") || strings.HasSuffix(file.Name, ".env") {
					content, _ := saved.NewEncoder().String(strings.ReplaceAll(string(file.Data), "\n", end))
					rig.Must(t, os.WriteFile(filepath.Join(dir, file.Name), []byte(content), 0o600))
				}
			}
			got := listing(dir, load(dir, filepath.Join(dir, "nested")))
			if *update {
				want.Data = []byte(got)
				rig.Write(t, archive, string(txtar.Format(files)))
			}
			if diff := cmp.Diff(string(want.Data), got); diff != "" {
				t.Fatalf("as %s with %q:\n%s", name, end, diff)
			}
		}
	}
}

func TestRealFilesListOrNameTheirFault(t *testing.T) {
	corpus, _ := filepath.Glob(rig.Repo("..", "shared", "corpus", "launch", "*.json"))
	faults := map[string]bool{"Azure+bicep+1.json": true, "microsoft+debugpy+1.json": true}
	request := regexp.MustCompile(`(?m)^\s*"request"\s*:`)
	for _, file := range append(corpus, rig.Repo("assets", "demo", ".vscode", "launch.json")) {
		text, err := store.ReadText(file)
		rig.Must(t, err)
		catalog := load(rig.Dir(t, map[string]string{".vscode/launch.json": rig.Read(t, file)}))
		if broken := faults[filepath.Base(file)]; broken != (catalog.Fault != nil) || broken && catalog.Fault.Line == 0 {
			t.Errorf("%s: %v", file, catalog.Fault)
		} else if want := len(request.FindAll(text, -1)); !broken && len(catalog.Definitions) != want {
			t.Errorf("%s has %d configurations, and %d are listed", file, want, len(catalog.Definitions))
		}
	}
}

func FuzzLaunchJSON(f *testing.F) {
	f.Add(`{"configurations": [{"name": "a", "type": "coreclr", "args": {}, "env": [], "envFile": [1], "projectPath": 2}, 3], "compounds": [{"configurations": [{}]}]}`)
	f.Add(`{"configurations": {"name": 1}, "flightdeck": {"a": {"startsAfter": "a"}}}`)
	dir := rig.Dir(f, map[string]string{".vscode/launch.json": ""})
	f.Fuzz(func(t *testing.T, text string) {
		rig.Must(t, os.WriteFile(filepath.Join(dir, ".vscode", "launch.json"), []byte(text), 0o600))
		catalog := load(dir)
		listing(dir, catalog)
		if fault := catalog.Fault; fault != nil && (fault.Line < 1 || len(catalog.Definitions) > 0) {
			t.Errorf("%v, with %d services", fault, len(catalog.Definitions))
		}
	})
}
