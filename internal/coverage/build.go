package coverage

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"flightdeck/internal/store"
	"flightdeck/internal/tracing/tracer"
)

// A build is a test assembly with all that its tests can depend on, at one moment. It never changes.
type build struct {
	// Modules are the digests of the workspace's assemblies, with that of the tests first.
	Modules []digest
	// Context stands for all that can concern any test: the modules' shapes, the libraries, and the data.
	Context digest
	// Data stands for the files that are not compiled into a module, other than the source of unrelated projects.
	Data digest
	// Workspace stands for every file and module.
	Workspace digest
	// Projects are the folders of the projects that the build takes source from.
	Projects map[string]bool
	// Extra are the inputs of the build that a scan leaves out, because git ignores them or they lie elsewhere.
	Extra []string

	modules   []*module
	methods   map[uint64]*method
	classes   map[string]bool // the types that have a constructor
	documents map[string]bool
}

// Build is a test assembly as it was built, ready to be compared with earlier runs and to record a new one.
type Build struct {
	*build
	assembly string
	program  *tracer.TestProgram
	progress func(string)
}

// Request names a test assembly that has just been built.
type Request struct {
	Assembly string
	// Files are the workspace's files from before the build, and Inputs the files that the build took in.
	Files  Files
	Inputs []string
	// Progress is told of slow steps.
	Progress func(string)
}

// Observe reads a test assembly as it is now. Its error says why no coverage can be recorded for the assembly.
func (l *Ledger) Observe(ctx context.Context, request Request) (*Build, error) {
	built, err := tracer.ReadTestProgram(request.Assembly, l.root)
	if err != nil {
		return nil, err
	}
	b := &Build{build: &build{Projects: map[string]bool{}}, assembly: request.Assembly, program: built, progress: request.Progress}
	probed, err := l.findModules(ctx, b)
	if err != nil {
		return nil, err
	}
	b.index()
	files := request.Files
	for _, path := range slices.Concat(l.ownInputs(request.Inputs), slices.Collect(maps.Keys(b.documents))) {
		if _, scanned := files.byPath[path]; !scanned {
			b.Extra = append(b.Extra, path)
		}
		if project := files.get(path).project; project != "" {
			b.Projects[project] = true
		}
	}
	slices.Sort(b.Extra)
	b.Extra = slices.Compact(b.Extra)
	b.Data, b.Workspace = b.dataOf(files), b.workspaceOf(files)
	b.Context = combine(b.Data, l.libraries(filepath.Dir(request.Assembly), probed))
	for _, m := range b.modules {
		b.Context += combine(m.Name, m.Shape)
	}
	l.change(request.Assembly, func(p *program) { p.Build = b.build })
	return b, nil
}

// ownInputs leaves out the inputs of a build that can only reach a test through the assemblies.
func (l *Ledger) ownInputs(inputs []string) []string {
	return slices.DeleteFunc(slices.Clone(inputs), func(path string) bool {
		parts := strings.Split(strings.TrimPrefix(path, l.root), string(filepath.Separator))
		isTool := !store.Within(l.root, path) && slices.Contains([]string{".dll", ".props", ".targets"}, filepath.Ext(path))
		return isTool || slices.Contains(parts, ".git") || slices.Contains(parts, "obj")
	})
}

// findModules gives the paths of the assemblies that have probes. It runs the weaver only for one that is new.
func (l *Ledger) findModules(ctx context.Context, b *Build) (probed []string, err error) {
	assemblies, isNew := b.program.Assemblies(), false
	for _, assembly := range assemblies {
		known, found := l.module(l.scanner.digest(assembly))
		isNew = isNew || !found || known != nil && !known.hasAllSource()
	}
	if isNew {
		covered, err := b.program.Cover(ctx, b.progress)
		if err != nil {
			return nil, err
		}
		if err := l.addModules(assemblies, covered); err != nil {
			return nil, err
		}
	}
	for _, assembly := range assemblies {
		image := l.scanner.digest(assembly)
		if m, _ := l.module(image); m != nil {
			b.Modules, b.modules, probed = append(b.Modules, image), append(b.modules, m), append(probed, assembly)
		}
	}
	if len(probed) == 0 || probed[0] != assemblies[0] {
		return nil, errors.New("it has no portable symbols for source in this workspace")
	}
	return probed, nil
}

func (b *build) index() {
	b.methods, b.classes, b.documents = map[uint64]*method{}, map[string]bool{}, map[string]bool{}
	for _, m := range b.modules {
		for i := range m.Methods {
			found := &m.Methods[i]
			b.methods[found.ID] = found
			if found.Constructs {
				b.classes[found.Type] = true
			}
		}
		for _, d := range m.Documents {
			b.documents[d.Path] = true
		}
	}
}

// dataOf counts any file that a test might read. So it also counts a source file that is not compiled, or not yet.
func (b *build) dataOf(files Files) digest {
	return files.sum(b.Extra, func(path string, described file) bool {
		return !b.documents[path] && (described.project == "" || b.Projects[described.project])
	})
}

func (b *build) workspaceOf(files Files) digest {
	return combine(b.Modules, files.sum(b.Extra, func(string, file) bool { return true }))
}

// libraries stands for the assemblies in the output folder that have no probes, and for the host's settings. Tests
// write other files there, and those that the build copies there count as data.
func (l *Ledger) libraries(folder string, probed []string) (sum digest) {
	// A file that cannot be read cannot be loaded either.
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		isLoaded := slices.ContainsFunc([]string{".dll", ".so", ".dylib", ".deps.json", ".runtimeconfig.json"},
			func(ending string) bool { return strings.HasSuffix(path, ending) })
		switch {
		case err != nil || slices.Contains(probed, path):
		case entry.IsDir() && slices.Contains(toolFolders, entry.Name()):
			return fs.SkipDir
		case isLoaded:
			sum += combine(path, l.scanner.digest(path))
		}
		return nil
	})
	return sum
}

// Inject has a test host record into a folder, which ReadLog then reads. After an error, the launch is as it was.
func (b *Build) Inject(ctx context.Context, host map[string]any, folder string) error {
	covered, err := b.program.Cover(ctx, b.progress)
	if err != nil {
		return err
	}
	return covered.Inject(ctx, host, folder)
}
