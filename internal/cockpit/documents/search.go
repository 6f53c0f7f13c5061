package documents

import (
	"cmp"
	"context"

	"flightdeck/internal/text"
	"flightdeck/internal/text/search"
)

// MaxHits is the number of matches at which a search stops. Nobody reads more than that.
const MaxHits = 5000

// Search finds matches across the workspace. For a file that is open, it searches the buffer.
func (d *Documents) Search(ctx context.Context, matcher *search.Matcher) ([]search.Hit, error) {
	var hits []search.Hit
	d.eachText(ctx, func(file, content string) bool {
		hits = append(hits, matcher.Hits(file, content, MaxHits-len(hits))...)
		return len(hits) < MaxHits
	})
	return hits, ctx.Err()
}

// ReplaceAll replaces every match in the workspace, as a refactoring.
func (d *Documents) ReplaceAll(ctx context.Context, matcher *search.Matcher, replacement string) (matches, files int, err error) {
	var plan []fileEdits
	d.eachText(ctx, func(file, content string) bool {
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
	err = cmp.Or(err, ctx.Err())
	if err != nil {
		return 0, 0, err
	}
	return matches, d.applyAll(plan), nil
}

// eachText visits the text of every file in the workspace. It skips the files that the editor would refuse.
func (d *Documents) eachText(ctx context.Context, visit func(file, content string) (more bool)) {
	for _, file := range search.Files(ctx, d.host.Root) {
		var disk text.File
		var err error
		if document, open := d.Lookup(file); open {
			disk.Text = document.Text.String()
		} else {
			disk, err = d.readDisk(file)
		}
		if ctx.Err() != nil || err == nil && !visit(file, disk.Text) {
			return
		}
	}
}
