package ledger_test

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"flightdeck/internal/cockpit/hypotheses/ledger"
	"flightdeck/internal/testkit/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

const clean = `{
  "version": 1,
  "tool": 12345678901234567890,
  "hypotheses": [
    {
      "id": "a",
      "owner": "qa",
      "text": "é < 1",
      "status": "open",
      "probes": [
        {
          "file": "src/A.cs",
          "line": 3,
          "colour": "red",
          "condition": "x > 1"
        }
      ]
    }
  ]
}
`

func fileWith(t *testing.T, content string) ledger.File {
	file := ledger.In(t.TempDir())
	rig.Write(t, string(file), content)
	return file
}

func TestSavedFormsReadAlike(t *testing.T) {
	want := []ledger.Hypothesis{
		{ID: "a", Text: "é < 1", Status: ledger.Open, Probes: []ledger.Probe{{File: "src/A.cs", Line: 3, Condition: "x > 1"}}},
	}
	for _, change := range [][]string{
		{}, {"{\n  \"v", "\ufeff{\n  \"v"}, {"\n", "\r\n"}, {"é", "\xe9"}, {`"x > 1"`, `"x > 1", // why`}, {
			"]\n}\n", "]\n} // end",
		},
		{`"text"`, `"Text"`, `"open"`, `"Open"`, `"line"`, `"Line"`}, {`: 3,`, `: "3",`, `: 1,`, `: 1.0,`}, {
			"src/", `src\\`,
		}, {`"status": "open",`, ""},
	} {
		got, err := fileWith(t, strings.NewReplacer(change...).Replace(clean)).Load()
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%q: %v %s", change, err, diff)
		}
	}
}

func TestChangesKeepWhatIsUnknown(t *testing.T) {
	file := fileWith(t, clean)
	rig.Must(t, file.Update("a", func(h ledger.Hypothesis) ledger.Change {
		moved := h.Probes[0]
		moved.Line = 9
		return ledger.Change{Status: new(ledger.Confirmed), Probes: &[]ledger.Probe{moved}}
	}))
	id, err := file.Add("another", nil)
	rig.Must(t, err)
	rig.Must(t, file.Remove(id))
	want := strings.NewReplacer(`"open"`, `"confirmed"`, `"line": 3`, `"line": 9`).Replace(clean)
	if diff := cmp.Diff(want, rig.Read(t, string(file))); diff != "" {
		t.Fatal(diff)
	}

	file = fileWith(t, "// ours\n"+clean)
	_, err = file.Add("another", nil)
	if list, _ := file.Load(); err != nil || len(list) != 2 || !strings.HasPrefix(rig.Read(t, string(file)), "// ours") {
		t.Fatalf("%v: %s", err, rig.Read(t, string(file)))
	}
}

func TestAFaultyFileIsNamedAndLeft(t *testing.T) {
	for _, c := range [][3]string{
		{`"version": 1`, `"version": 2`, ":2: version 2 is newer"},
		{`"open"`, `"maybe"`, `:9: status "maybe" is not`},
		{`"line": 3`, `"line": 0`, ":11: a probe needs a line"},
		{`"line": 3`, `"line": "x"`, ":10: probes holds the wrong kind"},
		{`"id": "a",`, ``, ":5: a hypothesis needs an id"},
		{`"qa",`, `"qa"`, ":8: not valid JSON: invalid character"},
		{`"qa"`, strings.Repeat("[", 100_000), ":7: is nested too deeply"},
		{`      "owner"`, "<<<<<<< HEAD\n" + `      "owner"`, ":7: not valid JSON: it holds a merge conflict marker"},
	} {
		content := strings.Replace(clean, c[0], c[1], 1)
		file := fileWith(t, content)
		if _, err := file.Add("x", nil); !strings.Contains(fmt.Sprint(err), "debug-hypotheses.json"+c[2]) ||
			rig.Read(t, string(file)) != content {
			t.Errorf("want %s, got %v", c[2], err)
		}
	}
}

func TestWritersAtOnceLoseNothing(t *testing.T) {
	file := ledger.In(t.TempDir())
	var writers sync.WaitGroup
	for n := range 16 {
		writers.Go(func() {
			if _, err := file.Add(strconv.Itoa(n), nil); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if list, err := file.Load(); len(list) != 16 {
		t.Fatalf("%v, %v", list, err)
	}
}

func TestEvidencePrefersMatches(t *testing.T) {
	probe := ledger.Probe{File: "A.cs", Line: 1, Condition: "i == 50", Watch: []string{"i"}}
	var evidence ledger.Evidence
	for i := range 100 {
		evidence = evidence.Hit(probe, []ledger.Result{{Value: strconv.FormatBool(i == 50)}, {Value: strconv.Itoa(i)}})
	}
	evidence = evidence.Hit(probe, []ledger.Result{{Value: "3"}, {Error: "no i"}})
	if evidence.Count != (ledger.Count{Hits: 101, Matches: 1, Errors: 1}) || len(evidence.Samples) != 5 ||
		evidence.Samples[0].Values["i"] != "50" || !strings.Contains(evidence.Error, "not true or false") {
		t.Fatalf("%+v", evidence)
	}
}

// Whatever reads must still read, with one more hypothesis, after a change.
func FuzzFile(f *testing.F) {
	for _, seed := range []string{clean, "", "{}", `{"hypotheses":null}`, `{"hypotheses":[{"id":1,"probes":null},],/**/}`} {
		f.Add([]byte(seed))
	}
	file := ledger.File(f.TempDir() + "/h.json")
	f.Fuzz(func(t *testing.T, content []byte) {
		rig.Must(t, os.WriteFile(string(file), content, 0o600))
		before, err := file.Load()
		if _, addErr := file.Add("x", nil); (err == nil) != (addErr == nil) {
			t.Fatalf("reading gave %v, changing %v", err, addErr)
		}
		if after, afterErr := file.Load(); err == nil && (afterErr != nil || !cmp.Equal(before, after[:len(after)-1])) {
			t.Fatalf("%v became %v, %v", before, after, afterErr)
		}
	})
}
