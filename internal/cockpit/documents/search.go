package documents

import (
	"cmp"
	"context"
	"os"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/store"
	"flightdeck/internal/text"
	"flightdeck/internal/text/search"
)

// MaxHits is the number of matches at which a search stops. Nobody reads more than that.
const MaxHits = 5000

// Search finds matches across the workspace. For a file that is open, it searches the buffer.
func (d *Documents) Search(ctx context.Context, matcher *search.Matcher) ([]search.Hit, error) {
	var hits []search.Hit
	err := d.eachText(ctx, matcher, func(file, content string) bool {
		hits = append(hits, matcher.Hits(file, content, MaxHits-len(hits))...)
		return len(hits) < MaxHits
	})
	return hits, err
}

// ReplaceAll replaces every match in the workspace, as a refactoring.
func (d *Documents) ReplaceAll(ctx context.Context, matcher *search.Matcher, replacement string) (matches, files int, err error) {
	var plan []fileEdits
	unread := d.eachText(ctx, matcher, func(file, content string) bool {
		if len(matcher.Find(content, 1)) == 0 {
			return true
		}
		var document Document
		document, err = d.Load(file)
		if err == nil {
			base := document.Buffer.Current()
			edits := matcher.Replace(base.Text.String(), replacement, cmp.Or(base.Text.EOL(), document.Style.EOL))
			plan, matches = append(plan, fileEdits{document.Buffer, base, edits}), matches+len(edits)
		}
		return err == nil
	})
	err = cmp.Or(err, unread)
	if err != nil {
		return 0, 0, err
	}
	return matches, d.applyAll(plan), nil
}

// eachText visits the text of every file that a search covers. It skips the files that the editor would refuse.
func (d *Documents) eachText(ctx context.Context, matcher *search.Matcher, visit func(file, content string) (more bool)) error {
	folder := d.host.Abs(cmp.Or(matcher.Folder(), "."))
	if info, err := os.Stat(folder); err != nil || !info.IsDir() || !store.Within(d.host.Root, folder) {
		return host.Fail("not_found", "the workspace has no folder %s", matcher.Folder())
	}
	for _, file := range search.Files(ctx, folder) {
		if !matcher.Admits(d.host.Rel(file)) {
			continue
		}
		var disk text.File
		var err error
		if document, open := d.Lookup(file); open {
			disk.Text = document.Text.String()
		} else {
			disk, err = d.readDisk(file)
		}
		if ctx.Err() != nil || err == nil && !matcher.Skips(file, disk.Text) && !visit(file, disk.Text) {
			break
		}
	}
	return ctx.Err()
}
