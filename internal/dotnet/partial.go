package dotnet

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/robustio"
)

// maxAlone is the most projects that are built one by one. With more, a single build of all of them is quicker.
const maxAlone = 3

// need is what it takes to bring one project up to date, once the projects that it refers to are up to date.
type need int

const (
	needNothing need = iota
	// needCopies says that the only changes are in assemblies that the project copies but does not compile against.
	needCopies
	needOwnBuild
	needFullBuild
)

// buildChanged builds only the projects that have changed, as Visual Studio does. After an edit inside a method, a
// library's reference assembly is the same, so the projects that refer to the library need only a copy of the new
// code. done is false if a build of all the projects has to follow.
func (j *job) buildChanged(ctx context.Context) (done bool, err error) {
	if j.next.revisionChanged() {
		return false, nil
	}
	j.next.Projects = slices.Clone(j.next.Projects)
	assemblies, built := j.next.assemblyFiles(), 0
	for i, project := range j.next.Projects {
		switch j.need(project, assemblies) {
		case needNothing:
		case needCopies:
			if project.copyChanged() != nil {
				return false, nil // MSBuild will try again, and report what is in the way
			}
		case needOwnBuild:
			if j.batch.adopt(&j.next.Projects[i]) {
				continue
			}
			if !j.worthBuildingAlone(j.next.Projects[i:], maxAlone-built, assemblies) {
				return false, nil
			}
			built++
			contained, err := j.buildAlone(ctx, &j.next.Projects[i])
			if err != nil || !contained {
				return false, err
			}
		case needFullBuild:
			return false, nil
		}
	}
	return true, nil
}

// assemblyFiles holds each project's assembly, symbols and documentation, and the copies of those.
func (r *receipt) assemblyFiles() map[string]bool {
	files := map[string]bool{}
	for _, project := range r.Projects {
		if assembly := project.Facts.Assembly; project.Facts.Shape != "" {
			stem := strings.TrimSuffix(assembly, filepath.Ext(assembly))
			files[assembly], files[stem+".pdb"], files[stem+".xml"] = true, true, true
		}
		for _, copied := range project.Facts.Copies {
			files[copied.To] = files[copied.To] || files[copied.From]
		}
	}
	return files
}

func (j *job) need(project projectReceipt, assemblies map[string]bool) need {
	changed, certain := project.changedFiles(), project.doubt() == ""
	// staysInside accepts the changes that affect only the library's own build. Any other change, such as to a content
	// file, can change the builds of the projects that refer to the library.
	staysInside := func(path string) bool {
		return sourceFile.MatchString(path) || (!project.Files[path].Item && within(path, j.next.Definition.Generated))
	}
	switch {
	case certain && len(changed) == 0:
		return needNothing
	case certain && project.onlyCopies(changed, assemblies):
		return needCopies
	case project.Facts.Entangled:
		return needFullBuild
	case project.Facts.File == j.request.Project, certain && every(changed, staysInside):
		return needOwnBuild
	}
	return needFullBuild
}

func every(paths []string, holds func(string) bool) bool {
	return !slices.ContainsFunc(paths, func(path string) bool { return !holds(path) })
}

// onlyCopies reports whether each changed file is another project's assembly, and no build step reads that assembly or
// its copies.
func (p projectReceipt) onlyCopies(changed []string, assemblies map[string]bool) bool {
	replaced := map[string]bool{}
	for _, copied := range p.Facts.Copies {
		if slices.Contains(changed, copied.From) {
			replaced[copied.To] = true
		}
	}
	unread := func(path string) bool { return !p.Files[path].Read }
	return every(slices.Collect(maps.Keys(replaced)), unread) && every(changed, func(path string) bool {
		return replaced[path] || (assemblies[path] && unread(path) && !p.Files[path].Written && stampOf(path).exists())
	})
}

// copyChanged copies the changed files again as the build did, and updates their stamps.
func (p projectReceipt) copyChanged() error {
	changed := p.changedFiles()
	restamp := func(path string) {
		file := p.Files[path]
		file.Stamp = stampOf(path)
		p.Files[path] = file
	}
	for _, path := range changed {
		restamp(path)
	}
	for _, copied := range p.Facts.Copies {
		if !slices.Contains(changed, copied.From) || copied.From == copied.To {
			continue
		}
		if err := replaceFile(copied.From, copied.To); err != nil {
			return err
		}
		restamp(copied.To)
	}
	return nil
}

// replaceFile copies as MSBuild does. The copy keeps the modification time, and is a new file, so a program that is
// still running keeps the code that it has mapped.
func replaceFile(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	fresh := to + ".new"
	err = errors.Join(os.WriteFile(fresh, content, info.Mode().Perm()), os.Chtimes(fresh, time.Time{}, info.ModTime()))
	if err == nil {
		err = robustio.Rename(fresh, to)
	}
	if err != nil {
		_ = os.Remove(fresh)
	}
	return err
}

// worthBuildingAlone reports whether, as far as is known now, at most limit projects need a build and none needs a full build.
func (j *job) worthBuildingAlone(projects []projectReceipt, limit int, assemblies map[string]bool) bool {
	count := map[need]int{}
	for _, project := range projects {
		count[j.need(project, assemblies)]++
	}
	return count[needFullBuild] == 0 && count[needOwnBuild] <= limit
}

// buildAlone builds one project with the properties that the full build gave it. contained says that this build can
// affect other projects only through files that their receipts already list.
func (j *job) buildAlone(ctx context.Context, project *projectReceipt) (contained bool, err error) {
	old, started := project.Facts, time.Now()
	args := []string{old.File, property("BuildProjectReferences", "false")}
	for name, value := range old.Properties {
		if name != "SharedCompilationId" {
			args = append(args, property(name, value))
		}
	}
	reply, err := j.record(ctx, hostRequest{Arguments: args})
	i := slices.IndexFunc(reply.Projects, func(recorded recordedProject) bool { return recorded.File == old.File })
	if err != nil || i < 0 {
		return false, err
	}
	*project = j.next.stampProject(reply.Projects[i], project.Files, started)
	project.Facts.Properties = old.Properties
	isTop := old.File == j.request.Project
	return !project.Facts.Entangled && (isTop || (project.doubt() == "" && project.Facts.Shape == old.Shape)), nil
}
