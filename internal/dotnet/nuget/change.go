package nuget

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"flightdeck/internal/store"
	"flightdeck/internal/text"
)

// Change is a series of edits to project files, which can be taken back together.
type Change struct {
	client Client
	// before and after hold each edited file as the change found it and as it left it.
	before, after map[string][]byte
}

// Begin starts a Change.
func (c Client) Begin() *Change { return &Change{c, map[string][]byte{}, map[string][]byte{}} }

// Contents reads those of the files that exist.
func Contents(files []string) map[string][]byte {
	contents := map[string][]byte{}
	for _, file := range files {
		if data, err := store.Read(file); err == nil {
			contents[file] = data
		}
	}
	return contents
}

func (c *Change) write(file string, old, data []byte) error {
	if c.before[file] == nil {
		c.before[file] = old
	}
	c.after[file] = data
	return store.Write(file, data)
}

// Undo takes the edits back, except in a file that someone else has edited since.
func (c *Change) Undo() (err error) {
	for file, before := range c.before {
		err = errors.Join(err, store.Update(file, func(now []byte) ([]byte, error) {
			if !bytes.Equal(now, c.after[file]) && !bytes.Equal(now, before) {
				return nil, fmt.Errorf("%s was edited meanwhile, so it is left as it is", file)
			}
			return before, nil
		}))
	}
	return err
}

// run lets dotnet edit a project. It then gives the edited files their line ends, encoding and spacing back, which
// dotnet changes throughout. The file named by frozen gets all of its text back.
func (c *Change) run(ctx context.Context, project, frozen string, args ...string) error {
	before := Contents(Definitions([]string{project}))
	_, err := c.client.run(ctx, args...)
	for file, old := range before {
		now, _ := os.ReadFile(file)
		if bytes.Equal(now, old) {
			continue
		}
		if file == frozen {
			now = old
		}
		err = errors.Join(err, c.write(file, old, keepForm(old, now)))
	}
	return err
}

// Add makes a project refer to a version of a package. If the package has a central version, that is changed.
func (c *Change) Add(ctx context.Context, project, id, version string) error {
	if err := errors.Join(checkID(id), checkVersion(version)); err != nil {
		return err
	}
	// dotnet would replace a property that holds the central version with the number.
	declared := readDeclarations(Definitions([]string{project}))
	central := declared.central[strings.ToLower(id)]
	isWanted := func(p place) bool { return sameRequest(strings.Trim(p.text, "[]"), version) }
	if central != "" && !slices.ContainsFunc(declared.placesOf(id), isWanted) {
		if err := c.SetVersions([]Update{{Package{ID: id, Projects: []string{project}}, version}}); err != nil {
			return err
		}
	}
	return c.run(ctx, project, central, "add", project, "package", id, "--version", version)
}

// Remove takes a project's reference to a package away. A central version stays, since other solutions may use it.
func (c *Change) Remove(ctx context.Context, project, id string) error {
	if err := checkID(id); err != nil {
		return err
	}
	return c.run(ctx, project, "", "remove", project, "package", id)
}

// Update names the version that a package is to have in its projects.
type Update struct {
	Package Package
	Version string
}

// SetVersions rewrites versions where they are written: in a project, in an imported or the central file, or in the
// property that one of those names. dotnet's own command does only the first and the third, and drops the property.
// Of several versions under conditions, only the one that the package has now is changed.
func (c *Change) SetVersions(updates []Update) error {
	wanted := map[value]string{}
	for _, update := range updates {
		if err := checkVersion(update.Version); err != nil {
			return err
		}
		for _, project := range update.Package.Projects {
			places, err := placesToChange(project, update.Package)
			if err != nil {
				return err
			}
			for _, p := range places {
				// Packages that share a property go to the newest version that all of them have reached.
				if other := wanted[p.value]; other == "" || Compare(update.Version, other) < 0 {
					wanted[p.value] = update.Version
				}
			}
		}
	}
	edits := map[string][]text.Edit{}
	for v, version := range wanted {
		if pin := plainRequest(v.text); strings.HasPrefix(pin, "[") && !strings.Contains(pin, ",") {
			version = "[" + version + "]"
		}
		edits[v.file] = append(edits[v.file], text.Edit{Start: v.start, End: v.end, Text: version})
	}
	for file, inFile := range edits {
		if err := c.edit(file, text.Ordered(inFile)); err != nil {
			return err
		}
	}
	return nil
}

func placesToChange(project string, p Package) ([]place, error) {
	all := readDeclarations(Definitions([]string{project})).placesOf(p.ID)
	matching := slices.DeleteFunc(slices.Clone(all), func(o place) bool { return !sameRequest(o.request(), p.Requested) })
	switch {
	case len(matching) > 0:
		return preferOwn(project, matching), nil
	case len(all) == 0:
		return nil, fmt.Errorf("no file of %s gives the version of %s; an SDK or another package may do so", filepath.Base(project), p.ID)
	case len(all) == 1 && !strings.ContainsAny(all[0].text, "$@%<"):
		return all, nil
	}
	content, _ := text.ReadFile(all[0].file)
	return nil, &store.Problem{
		File: all[0].file, Line: text.New(content.Text).LineAt(all[0].start),
		Message: "the version of " + p.ID + " is computed or depends on a condition, so change it here",
	}
}

func (c *Change) edit(file string, edits text.Edits) error {
	old, err := store.Read(file)
	if err != nil {
		return err
	}
	content, encoding, err := text.Decode(old)
	if err != nil {
		return err
	}
	data, err := encoding.Encode(text.New(content).Apply(edits))
	if err != nil {
		return err
	}
	return c.write(file, old, data)
}
