package gitview_test

import (
	"os"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/testkit/repotest"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/viewtest"
	"flightdeck/pfd"
	"flightdeck/pfd/documentsview"
	"flightdeck/pfd/gitview"
	"flightdeck/pfd/solutionview"
	"flightdeck/ui"
	"flightdeck/ui/editor"
)

func TestMain(m *testing.M) {
	repotest.Isolate()
	rig.Main(m)
}

var primaryClick = &desktop.MouseEvent{Button: desktop.MouseButtonPrimary, PointEvent: fyne.PointEvent{Position: fyne.NewPos(99, 5)}}

type desk struct {
	*viewtest.Screen
	t    *testing.T
	c    *cockpit.Cockpit
	repo repotest.Repo
}

func open(t *testing.T, repo repotest.Repo, c *cockpit.Cockpit) desk {
	s := viewtest.PFD(t, c, func(w *pfd.Window) {
		solutionview.Add(w, c.Solution, c.Explorer, c.Documents, c.Build)
		gitview.Add(documentsview.Add(w, c.Documents, c.Preferences), c.Git, c.Documents, c.Preferences)
	})
	s.Await("git's status", func() bool { return c.Git.Get().Known })
	s.AwaitText("There is no C#")
	return desk{s, t, c, repo}
}

func openTrusted(t *testing.T, repo repotest.Repo) desk {
	return open(t, repo, viewtest.TrustedCockpit(t, repo.Dir))
}

func (d desk) awaitStatus(want string) {
	d.t.Helper()
	d.Await("the status "+want, func() bool { return d.repo.Git("status", "--short") == want })
}

func (d desk) edit(file string, line int) {
	d.t.Helper()
	rig.Must(d.t, d.c.Documents.Open(file, line, 1))
	d.Await("the editor", func() bool {
		shown, is := d.Front().Canvas().Focused().(*editor.Editor)
		return is && strings.HasSuffix(shown.View().File(), file) && shown.View().Caret().Line == line
	})
}

func (d desk) buffer(file string) string {
	document, _ := d.c.Documents.Lookup(file)
	return document.Text.String()
}

func (d desk) expect(what, got, want string) {
	d.t.Helper()
	if got != want {
		d.t.Errorf("%s is %q, not %q", what, got, want)
	}
}

func TestPartOfAChangeIsCommittedFromASubfolder(t *testing.T) {
	repo := repotest.New(t, map[string]string{"app/a.txt": "1\r\n2\r\n3\r\n", "top.txt": "1\n"})
	repo.Write("app/a.txt", "zero\r\n1\r\n2\r\nthree\r\n")
	repo.Write("top.txt", "2\n")
	d := open(t, repo, viewtest.TrustedCockpit(t, repo.Path("app")))
	d.AwaitText("a.txt | M")
	d.AwaitText("main")

	d.Press("Ctrl+Shift+G")
	d.AwaitText("M | a.txt | app | + | M | top.txt")
	d.Press("Ctrl+Shift+G", "Enter")
	d.AwaitText("Change 1 of 2 in app/a.txt")
	d.Press("Alt+F5")
	d.AwaitText("Change 2 of 2")
	viewtest.All[*editor.Editor](d.Screen)[0].MouseDown(primaryClick)
	d.Press("Ctrl+A", "Ctrl+C", "Ctrl+End")
	d.expect("the copied left side", fyne.CurrentApp().Clipboard().Content(), "1\n2\n3")
	d.Click("Stage Change")
	d.AwaitText("Change 1 of 1")
	d.AwaitText("STAGED")

	repo.Script(".git/hooks/pre-commit", "echo The linter objects >&2; exit 1")
	d.Press("Ctrl+Shift+G")
	d.Type("Spell three")
	d.Press("Ctrl+Enter")
	d.AwaitText("git commit: The linter objects")
	rig.Must(t, os.Remove(repo.Path(".git/hooks/pre-commit")))
	d.Press("Ctrl+Enter")
	d.AwaitText("Committed")
	d.expect("the commit", repo.Git("show", "HEAD:app/a.txt")+repo.Git("log", "-1", "--format=%s"), "1\r\n2\r\nthree\r\nSpell three\n")
	d.awaitStatus(" M app/a.txt\n M top.txt\n")
	d.Await("an empty message", func() bool { return viewtest.All[*ui.LinesEntry](d.Screen)[0].Text == "" })

	d.edit("a.txt", 4)
	d.Run("git.lineCommit")
	d.AwaitText("Change 1 of 1. Ada")
	d.Run("git.history")
	d.AwaitText("Spell three | Ada")
	d.Answer("Start")
	d.AwaitText(": Start")
}

func TestDiscardingAsksAndCanBeUndone(t *testing.T) {
	repo := repotest.New(t, map[string]string{"a.txt": "1\n2\n3\n", "gone.txt": "1\n"})
	repo.Write("a.txt", "one\n2\n3\n")
	repo.Script("new/run.sh", "true")
	rig.Must(t, os.Symlink("a.txt", repo.Path("link")))
	rig.Must(t, os.Remove(repo.Path("gone.txt")))
	const changed = " M a.txt\n D gone.txt\n?? link\n?? new/\n"
	d := openTrusted(t, repo)
	d.edit("a.txt", 3)
	d.Type("unsaved ")

	d.Run("git.discardAll")
	d.AwaitText("Discard, and delete 2 new files")
	d.Press("Enter")
	d.Press("Ctrl+K", "Ctrl+R")
	d.Answer("Discard 1 change")
	d.AwaitText("Discarded a change to a.txt")
	d.expect("the buffer", d.buffer("a.txt"), "one\n2\n3\n")
	d.expect("the status", repo.Git("status", "--short"), changed)
	d.Press("Ctrl+Z")

	d.Run("git.discardAll")
	d.Answer("Discard")
	d.AwaitText("Discarded the changes to 4 files")
	d.awaitStatus("")
	d.Await("the committed text", func() bool { return d.buffer("a.txt") == "1\n2\n3\n" })

	repo.Write("gone.txt", "later work\n")
	d.Run("git.restore")
	d.Answer("4 files")
	d.AwaitText("Restored 4 files")
	d.expect("the status", repo.Git("status", "--short"), changed)
	d.expect("the file", repo.Read("link"), "one\n2\nunsaved 3\n")
	if info, err := os.Stat(repo.Path("new/run.sh")); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the script came back as %v, %v", info, err)
	}
	d.Click("Undo")
	d.awaitStatus(" M gone.txt\n")
	d.expect("the work after the discard", repo.Read("gone.txt"), "later work\n")
}

func TestAFolderInAFilesPlaceIsNotDiscarded(t *testing.T) {
	repo := repotest.New(t, map[string]string{"a": "1\n", ".gitignore": "*.key\n"})
	rig.Must(t, os.Remove(repo.Path("a")))
	repo.Write("a/my.key", "precious")
	d := openTrusted(t, repo)
	d.Run("git.discardAll")
	d.Answer("Discard")
	d.AwaitText("a is a folder")
	d.expect("the ignored file", repo.Read("a/my.key"), "precious")
}

func TestUnsavedChangesAreStagedAndAStaleHunkIsNot(t *testing.T) {
	repo := repotest.New(t, map[string]string{"a.txt": "1\n2\n3\n"})
	d := openTrusted(t, repo)
	d.edit("a.txt", 1)
	d.Type("x")
	d.Press("Down", "Down")
	d.Type("y")
	d.Press("Ctrl+K", "Ctrl+Alt+S")
	d.Await("the staged hunk", func() bool { return repo.Staged("a.txt") == "1\n2\n3y\n" })
	d.expect("the file on disk", repo.Read("a.txt"), "1\n2\n3\n")

	d.Run("git.compare")
	d.AwaitText("Change 1 of 1")
	d.Click("Discard Change")
	rig.Must(t, d.c.Documents.ApplyEdit(documents.Edit{File: "a.txt", Line: 1, Column: 1, Text: "more "}))
	d.AwaitText("Discard 1 change")
	d.Click("Discard 1 change")
	d.AwaitText("has changed meanwhile")
	d.Run("git.stage")
	d.Await("the staged file", func() bool { return repo.Staged("a.txt") == "more x1\n2\n3y\n" })
}

func TestAPulledConflictIsResolvedAndPushed(t *testing.T) {
	for _, rebase := range []bool{false, true} {
		t.Run(map[bool]string{false: "merge", true: "rebase"}[rebase], func(t *testing.T) {
			repo := repotest.New(t, map[string]string{"a.txt": "1\n2\n"})
			bare := repo.AddRemote()
			d := openTrusted(t, repo)
			d.Run("git.push")
			d.AwaitText("Pushed main")
			other := bare.Clone()
			other.Write("a.txt", "1\ntheirs\n")
			other.Commit("Theirs")
			other.Git("push", "origin", "main", "main:topic")
			repo.Write("a.txt", "1\nmine\n")
			repo.Commit("Mine")
			want, operation := "1\nmine\ntheirs\n", "(merge)"
			if rebase {
				repo.Git("config", "pull.rebase", "true")
				want, operation = "1\ntheirs\nmine\n", "(rebase)"
			}
			d.Run("git.fetch")
			d.AwaitText("main ↓1 ↑1")
			d.Run("git.pull")
			d.AwaitText("pull has left a conflict in a.txt")
			d.AwaitText(operation)
			d.Run("git.abort")
			d.Answer("Abort")
			d.AwaitText("Aborted the")
			d.AwaitNoText(operation)
			d.c.Alerts.Inform("The pull's notice is gone.")
			d.expect("the file after the abort", repo.Read("a.txt"), "1\nmine\n")
			d.Run("git.pull")
			d.AwaitText("pull has left a conflict in a.txt")

			d.edit("a.txt", 1)
			d.Run("git.stage")
			d.AwaitText("a.txt:2: resolve this conflict")
			d.Press("Ctrl+Alt+G")
			d.Answer("both")
			d.Click("Save and stage")
			d.Press("Ctrl+Shift+G")
			d.AwaitText("STAGED")
			d.Press("Ctrl+Enter")
			d.AwaitText("Committed")
			d.Run("git.push")
			d.AwaitText("Pushed main")
			d.expect("the pushed file", bare.Git("show", "main:a.txt"), want)

			d.Click("main")
			d.Answer("origin/topic")
			d.Await("the other branch's text", func() bool { return d.buffer("a.txt") == "1\ntheirs\n" })
			d.expect("the upstream", repo.Git("rev-parse", "--abbrev-ref", "topic@{upstream}"), "origin/topic\n")
		})
	}
}

func TestOneSideOfAConflictIsTakenAndCanBeUndone(t *testing.T) {
	repo := repotest.New(t, map[string]string{"a.txt": "1\n", "b.txt": "1\n"})
	repo.Git("switch", "--create", "topic")
	repo.Write("a.txt", "theirs\n")
	repo.Git("rm", "b.txt")
	repo.Commit("Theirs")
	repo.Git("switch", "main")
	repo.Write("a.txt", "mine\n")
	repo.Write("b.txt", "mine\n")
	repo.Commit("Mine")
	repo.Git("branch", "--set-upstream-to=topic")
	d := openTrusted(t, repo)
	d.Run("git.pull")
	d.awaitStatus("UU a.txt\nUD b.txt\n")
	d.Press("Ctrl+Shift+G")
	d.AwaitText("CONFLICTS")

	d.Choose("a.txt", "Take One Side…")
	d.Answer("current")
	d.AwaitText("Took one side of a.txt")
	d.expect("the file with the current side", repo.Read("a.txt"), "mine\n")
	d.Choose("b.txt", "Take One Side…")
	d.Answer("incoming")
	d.AwaitText("Took one side of b.txt")
	if _, err := os.Stat(repo.Path("b.txt")); err == nil {
		t.Error("the file that the incoming side deleted is still there")
	}
	d.Click("Undo")
	d.AwaitText("Restored")
	d.expect("the restored file", repo.Read("b.txt"), "mine\n")
	d.Choose("a.txt", "Stage")
	d.awaitStatus("UD b.txt\n")
}

func TestAPushThatNeverEndsIsCancelled(t *testing.T) {
	repo := repotest.New(t, map[string]string{"a.txt": "1\n"})
	repo.AddRemote()
	repo.Script(".git/hooks/pre-push", "touch started; tail -f /dev/null")
	d := openTrusted(t, repo)
	d.Run("git.push")
	d.Await("the hook", func() bool { return d.c.Documents.Exists("started") })
	d.Click("Cancel")
	d.AwaitNoText("Pushing")
	d.Run("git.branch")
	d.Answer("my topic")
	d.AwaitText("my-topic")
}

func TestAFolderGetsARepositoryAndItsFirstCommitOnceItIsTrusted(t *testing.T) {
	repo := repotest.At(t, rig.Dir(t, map[string]string{"a.txt": "1\n", "obj/junk": "x"}))
	d := open(t, repo, viewtest.Cockpit(t, repo.Dir))
	d.Press("Ctrl+Shift+G")
	d.Click("Initialize Repository")
	d.AwaitText("U | .gitignore | + | U | a.txt")
	d.Run("git.stageAll")
	d.AwaitText("That would run this folder's code")
	d.Click("Trust folder")
	d.AwaitNoText("Trust folder")
	d.Press("Ctrl+Shift+G")
	d.Type("Start")
	d.Press("Ctrl+Enter")
	d.Answer("Stage 2 files")
	d.AwaitText("No changes")
	d.AwaitText("Committed")
	d.expect("the committed files", repo.Git("ls-tree", "-r", "--name-only", "HEAD"), ".gitignore\na.txt\n")
}

func TestAnIgnoredFileAndASubmodulesFileAreLeftAlone(t *testing.T) {
	repo := repotest.New(t, map[string]string{".gitignore": "secret.txt\n"})
	repo.Git("-c", "protocol.file.allow=always", "submodule", "add", repotest.New(t, map[string]string{"in.txt": "1\n"}).Dir, "sub")
	repo.Commit("Add a submodule")
	repo.Write("secret.txt", "1\n")
	d := openTrusted(t, repo)
	d.edit("secret.txt", 1)
	d.Press("Ctrl+K", "Ctrl+Alt+S")
	d.AwaitText("git lists no change to secret.txt")
	d.edit("sub/in.txt", 1)
	d.Press("Ctrl+K", "Ctrl+R")
	d.AwaitText("belongs to the repository in sub")
	d.Type("x")
	d.Run("git.stage")
	d.AwaitText("git lists no change to sub/in.txt")
	d.expect("the staged files", repo.Git("diff", "--cached", "--name-only"), "")
}
