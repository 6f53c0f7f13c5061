package changes

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/language"
	"flightdeck/internal/git/baseline"
	"flightdeck/internal/store"
	"flightdeck/internal/store/charset"
	"flightdeck/internal/text"
	"flightdeck/manager/roslyn"
)

// sources are the files that differ from the base at one moment, by absolute path.
type sources struct {
	base  baseline.Baseline
	files map[string]*source
}

// source is one file that differs. Only the files that Roslyn needs have their texts read at once.
type source struct {
	baseline.File
	exists        bool
	stamp         string // changes with the present content
	before, after *string
}

func (s *source) change() string {
	switch {
	case s.Object == "":
		return Added
	case !s.exists:
		return Removed
	}
	return Modified
}

// isCompiled reports whether Roslyn is told of the file. It learns from project files which project a deleted file was in.
func (s *source) isCompiled() bool {
	return !s.Special && (language.CanAnalyse(s.Path) || strings.EqualFold(filepath.Ext(s.Path), ".csproj") && s.change() != Modified)
}

// readSources finds the files that differ from a revision, unsaved buffers included.
func (c *Changes) readSources(ctx context.Context, revision string) (sources, error) {
	base, err := baseline.Open(ctx, c.host.Root, revision)
	if err != nil {
		return sources{}, err
	}
	unsaved := map[string]documents.Document{}
	for _, document := range c.documents.Get() {
		if document.Dirty && !document.Generated {
			unsaved[document.File] = document
		}
	}
	differing, err := base.Differing(ctx, slices.Collect(maps.Keys(unsaved)))
	if err != nil {
		return sources{}, err
	}
	s := sources{base, map[string]*source{}}
	for _, file := range host.Without(differing, func(file baseline.File) bool { return isBuildOutput(base.Top, file.Path) }) {
		s.files[file.Path] = &source{File: file}
		if info, err := os.Lstat(file.Path); err == nil && (file.Special || !info.IsDir()) {
			s.files[file.Path].exists, s.files[file.Path].stamp = true, fmt.Sprint(info.Size(), info.ModTime().UnixNano())
		}
	}
	for path, document := range unsaved {
		if s.files[path] == nil && document.Gone && store.Within(base.Top, path) {
			s.files[path] = &source{File: baseline.File{Path: path}}
		}
		if file := s.files[path]; file != nil {
			file.exists = true
		}
	}
	var needed []*source
	for path, file := range s.files {
		if _, isUnsaved := unsaved[path]; file.isCompiled() || isUnsaved && !file.Special {
			needed = append(needed, file)
		}
	}
	err = c.readTexts(ctx, base, needed)
	maps.DeleteFunc(s.files, func(_ string, file *source) bool { // an edit was undone, or only the encoding differs
		return file.before != nil && file.after != nil && *file.before == *file.after
	})
	return s, err
}

// isBuildOutput knows the folders that a build writes, for a repository that does not ignore them.
func isBuildOutput(top, path string) bool {
	for dir := filepath.Dir(path); len(dir) > len(top); dir = filepath.Dir(dir) {
		if name := filepath.Base(dir); name == "obj" || name == "bin" {
			if _, err := os.Stat(filepath.Join(filepath.Dir(dir), "obj")); err == nil {
				return true
			}
		}
	}
	return false
}

// readTexts reads both versions of some files, with their line ends made alike. It marks a file that is no text as special.
func (c *Changes) readTexts(ctx context.Context, base baseline.Baseline, files []*source) error {
	var objects []string
	for _, file := range files {
		if file.Object != "" {
			objects = append(objects, file.Object)
		}
	}
	contents, err := base.Read(ctx, objects)
	if err != nil {
		return err
	}
	for _, file := range files {
		var now documents.Document
		var before string
		var nowErr, beforeErr error
		if file.exists {
			now, nowErr = c.readNow(file.Path)
			file.after = new(now.Text.String())
		}
		if file.Object != "" {
			before, beforeErr = decodeLike(contents[0], now.Encoding.Charset)
			file.before, contents = new(withLineEnds(before, now.Text.EOL())), contents[1:]
		}
		if nowErr != nil || beforeErr != nil {
			file.Special, file.before, file.after = true, nil, nil
		} else if file.after != nil {
			file.stamp = text.Digest([]byte(*file.after))
		}
	}
	return nil
}

// readNow prefers the disk to a buffer without edits, which may not have followed another program's write yet.
func (c *Changes) readNow(path string) (documents.Document, error) {
	document, err := c.documents.Read(path)
	if document.Version == 0 || document.Dirty {
		return document, err
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return document, err
	}
	content, err := decodeLike(data, document.Encoding.Charset)
	document.Text = text.New(content)
	return document, err
}

// decodeLike reads bytes that are not Unicode in the charset that the present file is read in, which the person may have chosen.
func decodeLike(data []byte, present charset.Name) (string, error) {
	content, encoding, err := text.Decode(data)
	if encoding.Charset == charset.Windows1252 && present != "" && !strings.HasPrefix(string(present), "UTF") {
		content, _, err = text.DecodeAs(data, present)
	}
	return content, err
}

// withLineEnds converts the line ends of a text that git has stored with others than the working tree has.
func withLineEnds(content, eol string) string {
	if own := text.New(content).EOL(); eol != "" && own != "" && own != eol {
		return strings.NewReplacer("\r\n", eol, "\n", eol, "\r", eol).Replace(content)
	}
	return content
}

// compiled lists the files that Roslyn is told of, in the order of their paths.
func (s sources) compiled() []roslyn.FileVersions {
	files := []roslyn.FileVersions{}
	for _, path := range slices.Sorted(maps.Keys(s.files)) {
		if file := s.files[path]; file.isCompiled() {
			files = append(files, roslyn.FileVersions{File: path, Before: file.before, After: file.after})
		}
	}
	return files
}

// key is the same for sources with the same content.
func (s sources) key() string {
	var all []byte
	for _, path := range slices.Sorted(maps.Keys(s.files)) {
		all = fmt.Appendln(all, path, s.files[path].Object, s.files[path].stamp)
	}
	return text.Digest(all)
}
