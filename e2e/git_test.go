package e2e

import (
	"image"
	"strings"
	"testing"

	"flightdeck/internal/testkit/repotest"
	"flightdeck/internal/testkit/rig"
)

func TestLongPartOfAChangeIsCommitted(t *testing.T) {
	rig.OnlyLong(t)
	repotest.Isolate()
	const file = "src/Shop.Core/Pricing.cs"
	repo := repotest.At(t, rig.Demo(t))
	repo.Git("init", "--initial-branch=main")
	repo.Write(".gitignore", "bin/\nobj/\n")
	repo.Commit("Start")
	committed := repo.Read(file)
	wanted := strings.Replace(committed, "var total = 0m;", "decimal total = 0m;\n        // Prices include no tax.", 1)
	repo.Write(file, wanted+"// Not yet.\n")
	repo.Write("notes.md", "To do\n")

	a := newDesk(t, 2).start(repo.Dir, "--trust")
	a.key("ctrl+p")
	a.typeText("Pricing.cs:19\r")
	a.awaitTone("the code", a.pfd.bounds, "keyword")
	a.palette("Git: Toggle Blame")
	before := a.shot(a.pfd.bounds)
	a.key("ctrl+shift+g")
	a.awaitChange("the Git panel", before)
	a.keep("git-panel")
	a.key("ctrl+shift+g", "Return")
	rightSide := image.Rect(1000, 200, 1270, 560).Add(a.pfd.bounds.Min)
	a.awaitTone("the comparison", rightSide, "keyword")
	a.keep("git-comparison")
	a.key("ctrl+k", "ctrl+alt+s")
	rig.Eventually(t, "the staged hunk", func() bool { return repo.Staged(file) == wanted })
	a.key("ctrl+shift+g")
	a.typeText("Name the type")
	a.keep("git-staged")
	a.key("ctrl+Return")
	rig.Eventually(t, "the commit", func() bool { return repo.Git("show", "HEAD:"+file) == wanted })
	a.quit()
}
