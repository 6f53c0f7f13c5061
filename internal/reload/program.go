// Package reload puts edits into running .NET programs.
//
// The Roslyn server compiles each edit into deltas. Under Flightdeck's debugger, the adapter applies them and moves the
// running methods to their new code. Without a debugger, a small agent inside the program applies them. Either way that
// agent then calls the frameworks' update handlers.
//
// A Program has one goroutine that records its build as it starts, and one for each edit whose handlers must wait until
// the program runs again. Close ends them.
package reload

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/dotnet/workspace"
	"flightdeck/internal/store"
	"flightdeck/internal/system/launchjson"
	"flightdeck/internal/tracing/tracer"
	"flightdeck/manager/roslyn"
)

const (
	oldestRuntime = 8
	// abandonedAfter is the age at which a program's folder is taken for that of a Flightdeck that was killed.
	abandonedAfter = 7 * 24 * time.Hour
	// endPatience bounds the wait for a server that is busy or gone.
	endPatience = 2 * time.Second
)

// Launch is a program that is about to start.
type Launch struct {
	// Config is changed so that the program accepts edits.
	Config launchjson.Config
	// Assembly and Project are the program's own, where the caller knows them.
	Assembly, Project string
	Debugged          bool
	// Unavailable, if set, says why the program can take no edit. It is still compared with its source.
	Unavailable string
}

// Program is one run of a program. Its methods may be called from any goroutine.
type Program struct {
	// Woven says that the program runs copies with probes, which an edited method loses.
	Woven bool
	// Editable says that the program has started in a way that lets it take edits.
	Editable bool

	compiler *roslyn.Client
	sources  *Sources
	projects []workspace.Project
	agent    agent

	ctx      context.Context
	cancel   context.CancelFunc
	running  sync.WaitGroup
	recorded chan struct{} // closed once the build has been recorded

	// turn is held for each request to the compiler, and guards the fields below it.
	turn        chan struct{}
	unavailable string
	folder      string
	request     roslyn.EditRequest
	asked       bool
	built       snapshot

	mu sync.Mutex
	// applied is the source that the program runs, and tried what the last Apply has seen. To change them takes the turn too.
	applied, tried snapshot
	// yield cancels the background work that holds the turn.
	yield context.CancelFunc
}

// Open gets a program ready for edits. It returns at once, and gives nil for a program of none of the projects.
func Open(launch Launch, compiler *roslyn.Client, sources *Sources) *Program {
	config := launch.Config
	app := dotnet.Inspect(cmp.Or(launch.Assembly, tracer.MainAssembly(config)))
	assemblies, woven := tracer.Assemblies(config, app.Assembly)
	p := &Program{
		Woven: woven, compiler: compiler, sources: sources, unavailable: launch.Unavailable,
		projects: projectsOf(sources.projects(), launch.Project, app.Assembly, assemblies),
		recorded: make(chan struct{}), turn: make(chan struct{}, 1), yield: func() {},
		request: roslyn.EditRequest{Started: time.Now(), Capabilities: capabilities(app.RuntimeMajor)},
	}
	switch {
	case len(p.projects) == 0:
		return nil
	case p.unavailable != "":
	case app.RuntimeMajor != 0 && app.RuntimeMajor < oldestRuntime:
		p.unavailable = fmt.Sprintf("Hot reload needs .NET %d or later, and the program is built for %d.", oldestRuntime, app.RuntimeMajor)
	case launch.Debugged:
		config["flightdeckEdits"] = true
	default:
		config.DefaultEnv("DOTNET_MODIFIABLE_ASSEMBLIES", "debug")
	}
	p.Editable = p.unavailable == ""
	p.agent.temporary = cmp.Or(config.Env()["TMPDIR"], os.TempDir())
	p.ctx, p.cancel = context.WithCancel(context.Background())
	p.running.Go(func() {
		defer close(p.recorded)
		p.record(app.Assembly, assemblies)
	})
	return p
}

// capabilities lists the kinds of edit that a runtime allows.
func capabilities(runtime int) []string {
	kinds := strings.Fields(`Baseline AddMethodToExistingType AddStaticFieldToExistingType AddInstanceFieldToExistingType
		NewTypeDefinition ChangeCustomAttributes UpdateParameters GenericUpdateMethod GenericAddMethodToExistingType
		GenericAddFieldToExistingType AddExplicitInterfaceImplementation`)
	if runtime >= 10 {
		kinds = append(kinds, "AddFieldRva")
	}
	return kinds
}

// projectsOf picks the projects that a program is built from.
func projectsOf(all []workspace.Project, project, program string, assemblies []string) (own []workspace.Project) {
	var add func(file string)
	add = func(file string) {
		isIt := func(p workspace.Project) bool { return p.File == file }
		if i := slices.IndexFunc(all, isIt); i >= 0 && !slices.ContainsFunc(own, isIt) {
			own = append(own, all[i])
			for _, reference := range all[i].Linked() {
				add(reference)
			}
		}
	}
	add(project)
	for _, p := range all {
		isItsAssembly := func(file string) bool { return stem(file) == stem(p.File) }
		if slices.ContainsFunc(assemblies, isItsAssembly) || !p.FileBased() && store.Within(filepath.Join(p.Dir(), "bin"), program) {
			add(p.File)
		}
	}
	return own
}

func stem(file string) string { return strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)) }

// record keeps the source and the assemblies as they are now, since edits and builds will overwrite both.
func (p *Program) record(program string, assemblies []string) {
	p.built = p.sources.scan(p.ctx)
	p.applied, p.tried = p.built, p.built
	if p.unavailable != "" {
		return
	}
	err := p.makeFolder()
	if err == nil {
		p.request.Program, p.agent.folder = filepath.Base(p.folder), p.folder
		err = p.adopt(append(assemblies, p.plugIns(filepath.Dir(program))...))
	}
	if err != nil {
		p.unavailable = fmt.Sprintf("Hot reload could not keep a copy of the program: %v.", err)
	}
}

func (p *Program) makeFolder() (err error) {
	parent := filepath.Join(store.CacheDir(), "reload")
	if err := store.MakeDir(parent); err != nil {
		return err
	}
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = store.RemoveAll(filepath.Join(parent, entry.Name()))
		}
	}
	p.folder, err = os.MkdirTemp(parent, "")
	return err
}

// plugIns finds the projects' assemblies in and below the program's folder, which it may load by their paths.
func (p *Program) plugIns(folder string) (found []string) {
	const depth = 3
	names := map[string]bool{}
	for _, project := range p.sources.projects() {
		names[stem(project.File)+".dll"] = true
	}
	_ = fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && strings.Count(path, "/") >= depth-1:
			return fs.SkipDir
		case names[entry.Name()]:
			found = append(found, filepath.Join(folder, path))
		}
		return nil
	})
	return found
}

// adopt copies the assemblies whose names are new, with their symbols.
func (p *Program) adopt(assemblies []string) error {
	for _, assembly := range assemblies {
		kept := filepath.Join(p.folder, filepath.Base(assembly))
		if slices.Contains(p.request.Assemblies, kept) {
			continue
		}
		for _, extension := range []string{filepath.Ext(assembly), ".pdb"} {
			name := stem(assembly) + extension
			content, err := os.ReadFile(filepath.Join(filepath.Dir(assembly), name))
			if err == nil {
				err = os.WriteFile(filepath.Join(p.folder, name), content, 0o600)
			}
			if err != nil && !errors.Is(err, fs.ErrNotExist) { // the symbols may be embedded
				return err
			}
		}
		p.request.Assemblies = append(p.request.Assemblies, kept)
	}
	return nil
}

// Owns reports whether a file is source in the folder of one of the program's projects.
func (p *Program) Owns(file string) bool {
	return IsSource(file) && slices.ContainsFunc(p.projects, func(project workspace.Project) bool {
		return file == project.File || !project.FileBased() && store.Within(project.Dir(), file)
	})
}

// Close forgets a program that has ended.
func (p *Program) Close() {
	p.cancel()
	p.turn <- struct{}{}
	defer p.release()
	p.running.Wait()
	if p.asked {
		ctx, cancel := context.WithTimeout(context.Background(), endPatience)
		defer cancel()
		_ = p.compiler.EndEdits(ctx, p.request.Program)
	}
	if p.folder != "" {
		_ = store.RemoveAll(p.folder)
	}
}

// take waits for the turn.
func (p *Program) take(ctx context.Context) error {
	select {
	case <-p.recorded:
	case <-ctx.Done():
		return ctx.Err()
	}
	select {
	case p.turn <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	if p.ctx.Err() != nil {
		p.release()
	}
	return p.ctx.Err()
}

func (p *Program) release() { <-p.turn }
