package dotnet

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"flightdeck/internal/dotnet/msbuild"
	"flightdeck/internal/store"
)

// receiptVersion changes with the rules for what counts as an input.
const receiptVersion = 1

// receipt is the state of things at a project's last good build.
type receipt struct {
	Toolchain   string
	Environment environment
	Definitions stamps
	Files       stamps

	Ended time.Time
	// Forced says that the build was made from scratch.
	Forced      bool
	Outputs     stamps
	Assets      stamps // what restoring wrote
	Target      Target
	Diagnostics []Diagnostic
}

// change is how things differ from a receipt.
type change struct {
	reason string // "" if they do not
	// redefined says that MSBuild may now evaluate the project differently.
	redefined bool
	// restored says that restoring would change nothing.
	restored bool
	// force says that MSBuild, which goes by modification times, would miss the change.
	force bool
}

func (b Builder) receiptFile(request Request) string {
	key := sha256.Sum256(fmt.Appendln(nil, receiptVersion, request.Project, request.Configuration, request.Framework))
	return filepath.Join(store.WorkspaceCacheDir(b.Root), "builds", fmt.Sprintf("%s-%x", filepath.Base(request.Project), key[:8]))
}

// loadReceipt gives an empty receipt for one that is missing or damaged.
func loadReceipt(file string) (last receipt) {
	data, err := os.ReadFile(file)
	if err != nil || gob.NewDecoder(bytes.NewReader(data)).Decode(&last) != nil {
		return receipt{}
	}
	return last
}

// save ignores failure, which only costs the next launch a run of MSBuild.
func (r receipt) save(file string) {
	var data bytes.Buffer
	if gob.NewEncoder(&data).Encode(r) == nil {
		_ = store.Write(file, data.Bytes())
	}
}

func (b Builder) toolchain() string {
	return fmt.Sprintln(b.SDK.Root, b.SDK.Installed(), b.SolutionDir)
}

func (b Builder) stampInputs(inputs msbuild.Inputs) receipt {
	return receipt{
		Toolchain:   b.toolchain(),
		Environment: currentEnvironment(), Definitions: stampAll(inputs.Definitions), Files: stampFiles(inputs),
	}
}

func (r *receipt) stampOutputs(inputs msbuild.Inputs) {
	r.Outputs, r.Assets = stampAll([]string{r.Target.Assembly}), stamps{}
	if filepath.IsAbs(r.Target.Assembly) {
		_ = filepath.WalkDir(filepath.Dir(r.Target.Assembly)+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && r.delivers(path) {
				r.Outputs[path] = stampOf(path)
			}
			return nil
		})
	}
	for _, project := range inputs.Projects {
		assets := filepath.Join(filepath.Dir(project), "obj", "project.assets.json")
		r.Assets[assets] = stampOf(assets)
	}
}

// delivers reports whether a file in the output folder may be the build's, and
// not the log or database of an earlier run.
func (r *receipt) delivers(output string) bool {
	if !dataFile.MatchString(output) {
		return true
	}
	// A copy keeps its size and modification time, even under another name.
	copied := stampOf(output)
	for input, original := range r.Files {
		if filepath.Base(input) == filepath.Base(output) || (original.Size == copied.Size && original.Modified/int64(time.Second) == copied.Modified/int64(time.Second)) {
			return true
		}
	}
	return false
}

// compare says how now, which has only its inputs stamped, differs from the receipt.
func (r receipt) compare(now receipt, inputs msbuild.Inputs, sdk SDK) change {
	if r.Target.Project == "" {
		return change{reason: "it has not been built here yet", redefined: true}
	}
	c := change{redefined: true, force: r.hidesChange(now)}
	switch definition := r.Definitions.difference(now.Definitions); {
	case definition != "":
		c.reason = filepath.Base(definition) + " has changed"
	case r.Toolchain != now.Toolchain:
		c.reason = "the .NET SDK has changed"
	case inputs.Unprovable != "":
		c.reason = inputs.Unprovable
	case len(now.Files) >= maxStamps:
		c.reason = "it has too many files to check"
	default:
		if name := r.Environment.difference(now.Environment, inputs, sdk); name != "" {
			c.reason = "the environment variable " + name + " has changed"
			break
		}
		c.redefined, c.reason = false, r.changedFile(now)
		c.restored = r.Assets.stale() == "" && !slices.Contains(slices.Collect(maps.Values(r.Assets)), stamp{})
	}
	return c
}

func (r receipt) changedFile(now receipt) string {
	if file := cmp.Or(r.Files.difference(now.Files), r.Outputs.stale(), r.Assets.stale()); file != "" {
		return filepath.Base(file) + " has changed"
	}
	if r.Outputs[r.Target.Assembly] == (stamp{}) {
		return "its assembly is missing"
	}
	return ""
}

// hidesChange reports whether an input changed and yet is no newer than the last
// build's outputs: it was put back from a copy, saved while the compiler ran, or
// is a definition that is gone.
func (r receipt) hidesChange(now receipt) bool {
	ended := r.Ended.UnixNano()
	hidden := func(old, current stamp, compiled bool) bool {
		// A build that rewrites its own inputs would start from scratch every time, were it not for Forced.
		return current != old && current.Modified <= ended && (current.Changed > ended || (compiled && !r.Forced))
	}
	for path, current := range now.Files {
		// MSBuild does notice a file that came or went.
		if old := r.Files[path]; old != (stamp{}) && current != (stamp{}) && hidden(old, current, sourceFile.MatchString(path)) {
			return true
		}
	}
	for path, old := range r.Definitions {
		if current := stampOf(path); hidden(old, current, true) || (current == stamp{} && old != current) {
			return true
		}
	}
	return false
}
