package link

import (
	"os"
	"path/filepath"
	"slices"

	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/solution"
	"flightdeck/internal/dotnet/msbuild"
	"flightdeck/internal/dotnet/workspace"
)

// WorkspaceOf gives the path to open for a document. It prefers a workspace whose cockpit is open, then one that the
// user has trusted, and then one that was opened lately.
func WorkspaceOf(document string) string {
	above := msbuild.Ancestors(filepath.Dir(document))
	open := slices.DeleteFunc(slices.Clone(above), func(root string) bool { return !isHosted(root) })
	// The cockpit reports these lists if they are damaged.
	trusted, _ := host.TrustedFolders()
	recent, _ := documents.RecentWorkspaces()
	return workspace.Enclosing(document, slices.Concat(open, trusted, recent), solution.ChosenIn)
}

// isHosted reports whether a workspace has the socket of an open cockpit.
func isHosted(root string) bool {
	at, err := addressOf(root)
	if err == nil {
		_, err = os.Stat(at.socket())
	}
	return err == nil
}

// show opens a document in the editor, unless the name is empty.
func (h *Host) show(document string) {
	if document != "" {
		h.Cockpit.Alerts.Notify(h.Cockpit.Documents.Open(document, 0, 0))
	}
}
