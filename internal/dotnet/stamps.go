package dotnet

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"flightdeck/internal/dotnet/msbuild"
	"flightdeck/internal/store"
)

// maxStamps is where looking at the files stops being quicker than MSBuild.
const maxStamps = 200_000

// stamp identifies a file's content without reading it. The zero stamp stands
// for a file that is not there.
type stamp struct {
	Size, Modified int64
	// Changed is the inode's change time, which unlike Modified no tool can set back.
	Changed int64
}

type stamps map[string]stamp

func stampOf(path string) stamp {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return stamp{}
	case info.IsDir():
		return stamp{Size: -1}
	}
	return stamp{info.Size(), info.ModTime().UnixNano(), changeTime(path, info)}
}

func stampAll(paths []string) stamps {
	all := stamps{}
	for _, path := range paths {
		all[path] = stampOf(path)
	}
	return all
}

// difference names a path whose stamp is not the same in both, or returns "".
func (s stamps) difference(other stamps) (path string) {
	for _, side := range []stamps{s, other} {
		for candidate := range side {
			if s[candidate] != other[candidate] && (path == "" || candidate < path) {
				path = candidate
			}
		}
	}
	return path
}

// stale names a path that is no longer as it was stamped, or returns "".
func (s stamps) stale() string {
	for path, known := range s {
		if stampOf(path) != known {
			return path
		}
	}
	return ""
}

var (
	sourceFile = regexp.MustCompile(`(?i)\.(cs|fs|fsi|vb|resx|razor|cshtml)$`)
	// dataFile matches what programs and editors leave in a project's folder. The
	// SDK's wildcards take such a file in only under wwwroot, or where an item names it.
	dataFile = regexp.MustCompile(`(?i)(\.(log|txt|md|csv|out|tmp|pid|sw[po]|db|sqlite3?)(-(shm|wal|journal))?|~)$`)
)

// walker stamps the files that wildcards take in.
type walker struct {
	inputs msbuild.Inputs
	stamps stamps
	folder map[string]bool // the folders of one tree so far, with symlinks resolved
}

func stampFiles(inputs msbuild.Inputs) stamps {
	w := walker{inputs: inputs, stamps: stampAll(inputs.Files)}
	// A project may lie at the top of a home folder.
	w.inputs.Generated = slices.Concat(inputs.Generated, []string{store.CacheDir(), store.ConfigDir(), store.RuntimeDir()})
	for _, tree := range inputs.Trees {
		w.folder = map[string]bool{}
		w.walk(tree, tree.Dir, false)
	}
	var linked []string
	for path := range w.stamps {
		if strings.EqualFold(filepath.Ext(path), ".resx") {
			linked = append(linked, linkedResources(path)...)
		}
	}
	for _, project := range inputs.Projects {
		linked = append(linked, revisionFiles(filepath.Dir(project))...)
	}
	for _, path := range linked {
		w.stamps[path] = stampOf(path)
	}
	return w.stamps
}

// walk visits dir. In an output folder only sources count.
func (w *walker) walk(tree msbuild.Tree, dir string, output bool) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		path, name, isDir := filepath.Join(dir, entry.Name()), strings.ToLower(entry.Name()), entry.IsDir()
		if len(w.stamps) >= maxStamps {
			return
		}
		if entry.Type()&fs.ModeSymlink != 0 && stampOf(path).Size < 0 {
			resolved := store.Resolve(path)
			if w.folder[resolved] {
				continue
			}
			isDir, w.folder[resolved] = true, true
		}
		switch {
		case isDir && !w.leavesOut(tree, path):
			w.walk(tree, path, output || slices.Contains(w.inputs.Outputs, path))
		case isDir, !strings.HasSuffix(name, tree.Suffix), output && tree.Default && !sourceFile.MatchString(name):
		case !tree.Default || !dataFile.MatchString(name) || store.Within(filepath.Join(tree.Dir, "wwwroot"), path):
			w.stamps[path] = stampOf(path)
		}
	}
}

func (w *walker) leavesOut(tree msbuild.Tree, dir string) bool {
	switch name := filepath.Base(dir); {
	case name == ".git", name == store.SharedFolder, slices.Contains(w.inputs.Generated, dir):
		return true
	case !tree.Default:
		return false
	case strings.HasPrefix(name, "."):
		return name != ".well-known"
	default:
		return tree.Web && name == "node_modules"
	}
}

var resourceLink = regexp.MustCompile(`<value>\s*"?([^;<"]+)"?;\s*System\.`)

// linkedResources lists the files that a .resx takes in.
func linkedResources(resx string) []string {
	text, _ := store.ReadText(resx)
	var files []string
	for _, link := range resourceLink.FindAllSubmatch(text, -1) {
		file, _ := new(msbuild.Reader).Find(filepath.Dir(resx), string(link[1]))
		files = append(files, file)
	}
	return files
}

// revisionFiles lists what says which commit dir is at. The SDK writes that
// commit into each assembly's informational version.
func revisionFiles(dir string) []string {
	pointee := func(file, prefix string) string {
		content, _ := store.Read(file)
		path, _ := strings.CutPrefix(strings.TrimSpace(string(content)), prefix)
		return path
	}
	for _, dir := range msbuild.Ancestors(dir) {
		git := filepath.Join(dir, ".git")
		if stampOf(git) == (stamp{}) {
			continue
		}
		git = msbuild.Join(dir, cmp.Or(pointee(git, "gitdir: "), git)) // a worktree or submodule
		common := msbuild.Join(git, pointee(filepath.Join(git, "commondir"), ""))
		head := filepath.Join(git, "HEAD")
		return []string{
			head, filepath.Join(common, pointee(head, "ref: ")),
			filepath.Join(common, "packed-refs"), filepath.Join(common, "reftable", "tables.list"),
		}
	}
	return nil
}
