package preferences

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/store"
	"flightdeck/internal/text/snippet"
)

// followSnippets publishes the workspace's snippets, then the person's, and then the built-in ones. Of two with one
// prefix, the first is expanded.
func (p *Preferences) followSnippets() {
	shared, own := p.host.Abs(".vscode"), filepath.Join(store.ConfigDir(), "snippets")
	changed := host.NewWakeup()
	changed.Signal()
	p.host.Go(func(ctx context.Context) error {
		for _, folder := range []string{shared, own} {
			p.host.OnClose(p.host.Watcher.Dir(folder, func([]string) { changed.Signal() }))
		}
		for changed.Wait(ctx, host.Never) {
			first, sharedErr := readSnippets(shared, false)
			second, ownErr := readSnippets(own, true)
			p.host.Alerts.Report("snippets", errors.Join(sharedErr, ownErr))
			p.snippets.Set(append(append(first, second...), snippet.BuiltIn()...))
		}
		return nil
	})
}

// readSnippets reads the .code-snippets files of a folder, and with byLanguage its .json files too. A faulty file does
// not keep the others from being read.
func readSnippets(folder string, byLanguage bool) (all []snippet.Snippet, fault error) {
	entries, _ := os.ReadDir(folder) // most people have no such folder
	for _, entry := range entries {
		file := filepath.Join(folder, entry.Name())
		if extension := filepath.Ext(file); extension != ".code-snippets" && (extension != ".json" || !byLanguage) {
			continue
		}
		content, err := store.ReadText(file)
		if err == nil {
			var found []snippet.Snippet
			found, err = snippet.Parse(file, content)
			all = append(all, found...)
		}
		fault = errors.Join(fault, err)
	}
	return all, fault
}
