package repository

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"flightdeck/internal/store/charset"
	"flightdeck/internal/testkit/repotest"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/text"
)

func TestMain(m *testing.M) {
	repotest.Isolate()
	rig.Main(m)
}

func trusted(t *testing.T, repo repotest.Repo) Repository {
	r, err := Open(t.Context(), repo.Dir)
	rig.Must(t, err)
	r.Trusted = true
	return r
}

func statusOf(t *testing.T, r Repository) Status {
	t.Helper()
	status, err := r.Status(t.Context())
	rig.Must(t, err)
	return status
}

func compared(t *testing.T, r Repository, subject Subject) *Comparison {
	t.Helper()
	c, err := r.Compare(t.Context(), subject, Reading{})
	rig.Must(t, err)
	return c
}

func expect[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %#v, not %#v", what, got, want)
	}
}

func TestEveryNameMeansOneFile(t *testing.T) {
	t.Parallel()
	names := []string{"*", "--all", ":(top)x", ":!a", "[ab]", `"q"`, "a b\tc", "d/é€", "line\nbreak", `back\slash`, "\xff"}
	files := map[string]string{"a": "1\n", "b": "1\n"}
	for _, name := range names {
		files[name] = "1\n2\n3\n"
	}
	repo := repotest.New(t, files)
	r, ctx := trusted(t, repo), t.Context()
	repo.Write("a", "staged\n")
	repo.Git("add", "a")
	repo.Write("b", "unstaged\n")
	for _, name := range names {
		repo.Write(name, "one\n2\nthree\n")
		c := compared(t, r, Subject{Path: name})
		rig.Must(t, r.MoveHunks(ctx, c, c.Hunks[:1]))
		expect(t, "the staged "+name, compared(t, r, Subject{Path: name, Staged: true}).New, "one\n2\n3\n")
		rig.Must(t, r.Stage(ctx, []string{name}))
		expect(t, "the staged "+name, repo.Staged(name), "one\n2\nthree\n")
		blamed, err := r.Blame(ctx, name, []byte("one\n2\n"), 4)
		rig.Must(t, err)
		expect(t, "the blamed path", blamed.Path, name)
		history, err := r.History(ctx, name)
		rig.Must(t, err)
		expect(t, "the history", fmt.Sprint(len(history), history[0].Path), fmt.Sprint(1, name))
		rig.Must(t, r.Unstage(ctx, []string{name}))
		expect(t, "the number of unstaged changes", len(statusOf(t, r).Unstaged), 2)
		rig.Must(t, r.Discard(ctx, []string{name}))
		expect(t, "the status after "+name, repo.Git("status", "--short"), "M  a\n M b\n")
	}
}

// style is a way in which a file is stored and checked out.
type style struct {
	name, attributes, autocrlf string
	// end is the working file's line end. With late, the settings are made after the first commit.
	end      string
	encoding text.Encoding
	late     bool
}

var (
	utf8   = text.Encoding{Charset: charset.UTF8}
	utf16  = text.Encoding{Charset: charset.UTF16LE, BOM: true}
	styles = []style{
		{name: "LF", end: "\n", encoding: utf8},
		{name: "CRLF", end: "\r\n", encoding: utf8},
		{name: "CR", end: "\r", encoding: utf8, autocrlf: "true"},
		{name: "autocrlf", autocrlf: "true", end: "\r\n", encoding: utf8},
		{name: "autocrlf with LF on disk", autocrlf: "true", end: "\n", encoding: utf8},
		{name: "autocrlf input", autocrlf: "input", end: "\r\n", encoding: utf8},
		{name: "autocrlf with CRLF committed", autocrlf: "true", end: "\r\n", encoding: utf8, late: true},
		{name: "text=auto with a BOM", attributes: "f text=auto", end: "\r\n", encoding: text.Encoding{Charset: charset.UTF8, BOM: true}},
		{name: "eol=crlf", attributes: "f eol=crlf", end: "\r\n", encoding: utf8},
		{name: "-text", attributes: "f -text", autocrlf: "true", end: "\r\n", encoding: utf8},
		{name: "Windows-1252", end: "\r\n", encoding: text.Encoding{Charset: charset.Windows1252}},
		{name: "UTF-16", autocrlf: "true", end: "\r\n", encoding: utf16},
		{name: "working-tree-encoding", attributes: "f text working-tree-encoding=UTF-16LE-BOM eol=crlf", end: "\r\n", encoding: utf16},
		{name: "a filter", attributes: "f filter=rot", end: "\n", encoding: utf8},
	}
)

// The oracle is git add: staging a hunk must store what git stores for a file that has only that hunk's edit.
func TestSeededHunksAreStagedAsGitWouldStageThem(t *testing.T) {
	rounds := 1
	if rig.Long() {
		rounds = 25
	}
	for number, s := range styles {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			for round := range rounds {
				checkHunks(t, s, rand.New(rand.NewPCG(uint64(number), uint64(round))))
			}
		})
	}
}

func checkHunks(t *testing.T, s style, random *rand.Rand) {
	const places = 3
	kinds, ended := random.Perm(places), random.IntN(2) == 0
	// file has an edit at each chosen place: at the first line, in the middle and at the last line.
	file := func(edited func(place int) bool) string {
		var lines []string
		for place := range places {
			if place > 0 {
				lines = append(lines, fmt.Sprint("a", place), fmt.Sprint("b", place))
			}
			line := fmt.Sprint("line ", place)
			if !edited(place) {
				lines = append(lines, line)
			} else {
				lines = append(lines, [][]string{{line + " é"}, {line, "né" + line}, nil}[kinds[place]]...)
			}
		}
		content := strings.Join(lines, s.end)
		if ended {
			content += s.end
		}
		data, err := s.encoding.Encode(text.New(content))
		rig.Must(t, err)
		return string(data)
	}
	repo := repotest.New(t, nil)
	configure := func() {
		repo.Write(".git/info/attributes", s.attributes+"\n")
		repo.Write(".git/config", repo.Read(".git/config")+"[filter \"rot\"]\nclean = tr a-z n-za-m\nsmudge = tr a-z n-za-m\n")
		if s.autocrlf != "" {
			repo.Git("config", "core.autocrlf", s.autocrlf)
		}
	}
	if !s.late {
		configure()
	}
	repo.Write("f", file(func(int) bool { return false }))
	repo.Commit("Start")
	if s.late {
		configure()
	}
	stored := func(content string) string {
		repo.Write("f", content)
		repo.Git("add", "f")
		defer repo.Git("reset", "--quiet")
		return repo.Staged("f")
	}
	chosen := random.IntN(places)
	all, others := file(func(int) bool { return true }), file(func(place int) bool { return place != chosen })
	wantOne, wantOthers := stored(file(func(place int) bool { return place == chosen })), stored(others)
	repo.Write("f", all)

	r := trusted(t, repo)
	c := compared(t, r, Subject{Path: "f"})
	if len(c.Hunks) != places {
		t.Fatalf("%q has the hunks %v", all, c.Hunks)
	}
	reverted, err := c.Reverted(c.Hunks[chosen:][:1])
	rig.Must(t, err)
	expect(t, "the reverted file", string(reverted), others)
	rig.Must(t, r.MoveHunks(t.Context(), c, c.Hunks[chosen:][:1]))
	expect(t, "the index with one hunk", repo.Staged("f"), wantOne)
	expect(t, "the file on disk", repo.Read("f"), all)

	repo.Git("add", "f")
	expect(t, "the number of hunks once staged", len(compared(t, r, Subject{Path: "f"}).Hunks), 0)
	c = compared(t, r, Subject{Path: "f", Staged: true})
	rig.Must(t, r.MoveHunks(t.Context(), c, c.Hunks[chosen:][:1]))
	expect(t, "the index without one hunk", repo.Staged("f"), wantOthers)
}

func TestAnUntrustedRepositoryRunsNothing(t *testing.T) {
	t.Parallel()
	inner := repotest.New(t, map[string]string{"s": "1\n", ".gitattributes": "* filter=inner\n"})
	repo := repotest.New(t, map[string]string{
		"a": "1\n", "b": "1\n", "c": "1\n", ".gitattributes": "a filter=x=y diff=d\nb filter=long\nc filter=\n",
	})
	repo.Git("-c", "protocol.file.allow=always", "submodule", "add", inner.Dir, "sub")
	repo.Commit("Add a submodule")
	marks := t.TempDir()
	program := func(name string) string { return "touch '" + filepath.Join(marks, name) + "'; cat" }
	repo.Write(".git/included", "[filter \"\"]\nclean = \""+program("nameless")+"\"\n")
	for _, key := range []string{"filter.x=y.clean", "filter.x=y.smudge", "diff.d.textconv", "diff.external", "core.pager"} {
		repo.Git("config", key, program(key))
	}
	repo.Git("config", "filter.long.process", "touch '"+filepath.Join(marks, "process")+"'")
	repo.Git("config", "filter.x=y.required", "true")
	repo.Git("config", "include.path", "included")
	repo.Git("-C", "sub", "config", "filter.inner.clean", program("submodule"))
	repo.Git("config", "submodule.sub.ignore", "none")
	repo.Script(".git/hooks/post-index-change", program("hook"))
	repo.Script(".git/monitor", "touch '"+filepath.Join(marks, "monitor")+"'")
	repo.Git("config", "core.fsmonitor", repo.Path(".git/monitor"))
	for _, name := range []string{"a", "b", "c", "sub/s"} {
		repo.Write(name, "2\n")
	}

	r, ctx := trusted(t, repo), t.Context()
	look := func() {
		statusOf(t, r)
		for _, name := range []string{"a", "c"} {
			compared(t, r, Subject{Path: name})
			_, err := r.History(ctx, name)
			rig.Must(t, err)
			_, err = r.Blame(ctx, name, []byte("1\n"), 0)
			rig.Must(t, err)
		}
		_, err := r.Branches(ctx)
		rig.Must(t, err)
	}
	ran := func() (names []string) {
		entries, err := os.ReadDir(marks)
		rig.Must(t, err)
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
		return names
	}
	r.Trusted = false
	look()
	expect(t, "the number of changes", len(statusOf(t, r).Unstaged), 3)
	for _, err := range []error{r.Stage(ctx, []string{"a"}), r.Discard(ctx, []string{"a"}), r.Commit(ctx, "x"), r.Fetch(ctx)} {
		expect(t, "the error of a change", err, ErrUntrusted)
	}
	if names := ran(); len(names) > 0 {
		t.Fatalf("these programs ran: %q", names)
	}

	repo.Git("config", "--unset", "filter.long.process")
	r.Trusted = true
	look()
	for _, name := range []string{"filter.x=y.clean", "filter.x=y.smudge", "submodule"} {
		if !slices.Contains(ran(), name) {
			t.Errorf("%s does not run even with trust, so the test proves nothing about it", name)
		}
	}
}

func TestBeforeTheFirstCommit(t *testing.T) {
	t.Parallel()
	repo := repotest.New(t, nil)
	repo.Write("d/a", "1\n")
	repo.Write("b", "1\n")
	r, ctx := trusted(t, repo), t.Context()
	expect(t, "the head", statusOf(t, r).Head, Head{Branch: "main"})
	rig.Must(t, r.Stage(ctx, []string{"b", "d/a"}))
	expect(t, "the staged text", compared(t, r, Subject{Path: "b", Staged: true}).New, "1\n")
	rig.Must(t, r.Unstage(ctx, nil))
	rig.Must(t, r.Unstage(ctx, []string{"d/a"}))
	rig.Must(t, r.Discard(ctx, []string{"d/a"}))
	if _, err := os.Stat(repo.Path("d")); err == nil {
		t.Error("the emptied folder is left")
	}
	rig.Must(t, r.Commit(ctx, "#12 Start\n\n--amend"))
	expect(t, "the commit", repo.Git("log", "--format=%B", "--name-only"), "#12 Start\n\n--amend\n\n\nb\n")
	expect(t, "the first commit's hunks", len(compared(t, r, Subject{Path: "b", Commit: statusOf(t, r).Commit}).Hunks), 1)
}

func TestHistoryAndBlameFollowARename(t *testing.T) {
	t.Parallel()
	repo := repotest.New(t, map[string]string{"old": "1\r\n2\r\n3\r\n4\r\n5\r\n6\r\n"})
	repo.Git("mv", "old", "new")
	r, ctx := trusted(t, repo), t.Context()
	expect(t, "the rename", statusOf(t, r).Staged[0], Change{"new", "old", Renamed})
	repo.Write("new", "1\r\n2\r\n3\r\n4\r\n5\r\nx\r\n")
	repo.Commit("Rename")
	history, err := r.History(ctx, "new")
	rig.Must(t, err)
	var lines []string
	for _, c := range history {
		lines = append(lines, fmt.Sprint(c.Subject, ":", c.From, ">", c.Path, ":", c.Author))
	}
	expect(t, "the history", strings.Join(lines, " "), "Rename:old>new:Ada Start:>old:Ada")
	for offset, want := range map[int]Commit{0: {}, 3: history[1], 18: history[0]} {
		blamed, err := r.Blame(ctx, "new", []byte("0\r\n"+repo.Read("new")), offset)
		rig.Must(t, err)
		expect(t, "the blame", blamed, want)
	}
}

func TestFilesWithoutLinesAreStagedWhole(t *testing.T) {
	t.Parallel()
	repo := repotest.New(t, map[string]string{"binary": "\x00\x01", "large": "1\n", "link": "1\n", "gone": "1\n"})
	repo.Write("binary", "\x00\x02")
	repo.Write("large", strings.Repeat("1\n", MaxCompared))
	rig.Must(t, errors.Join(os.Remove(repo.Path("gone")), os.Remove(repo.Path("link")), os.Symlink("large", repo.Path("link"))))
	r := trusted(t, repo)
	for _, change := range statusOf(t, r).Unstaged {
		c := compared(t, r, Subject{Path: change.Path})
		expect(t, "the error for "+change.Path, r.MoveHunks(t.Context(), c, c.Hunks), errWhole)
	}
	expect(t, "the link's text", compared(t, r, Subject{Path: "link"}).New, "large")
}

func TestSwitchingKeepsAnIgnoredFile(t *testing.T) {
	t.Parallel()
	repo := repotest.New(t, map[string]string{"secrets": "theirs\n"})
	r, ctx := trusted(t, repo), t.Context()
	if r.CreateBranch(ctx, "--orphan") == nil {
		t.Error("an option was taken as a name")
	}
	rig.Must(t, r.CreateBranch(ctx, "other"))
	repo.Git("rm", "secrets")
	repo.Write(".gitignore", "secrets\n")
	repo.Commit("Ignore")
	repo.Write("secrets", "mine\n")
	if err := r.Switch(ctx, Branch{Name: "main"}); err == nil || !strings.Contains(err.Error(), "secrets") {
		t.Errorf("the switch gave %v", err)
	}
	expect(t, "the ignored file", repo.Read("secrets"), "mine\n")
}

func TestARemoteThatAsksForAPasswordFailsAtOnce(t *testing.T) {
	t.Parallel()
	repo := repotest.New(t, map[string]string{"a": "1\n"})
	repo.AddRemote()
	// The script asks as ssh and git's own transport do.
	repo.Script(".git/ask", "read answer </dev/tty || read answer ||\n"+
		`printf 'protocol=https\nhost=localhost\n' | git -c core.askPass= credential fill >&2`)
	repo.Git("config", "remote.origin.receivepack", repo.Path(".git/ask")+" </dev/null")
	r := trusted(t, repo)
	err := r.Push(t.Context(), statusOf(t, r).Head)
	if failure, ok := errors.AsType[*Error](err); !ok || !strings.Contains(failure.Output, "terminal prompts disabled") {
		t.Errorf("the push gave %v", err)
	}
}

func FuzzParsers(f *testing.F) {
	f.Add("# branch.ab +1 -2\x002 R. N... 100644 100644 100644 a b R100 new\x00old\x00? x\x00")
	f.Add("abc\nAda\n1\nStart\x00\nR100\x00old\x00new\x00")
	f.Add("abc 1 1 1\nauthor Ada\nprevious def \"a\\tb\"\nfilename x\n")
	f.Fuzz(func(t *testing.T, out string) {
		parseHistory(out, "x")
		parseBlame(out)
		status, _ := parseStatus(out)
		for _, path := range Paths(slices.Concat(status.Staged, status.Unstaged, status.Conflicts)) {
			if !strings.Contains(out, path) {
				t.Errorf("the path %q is made up", path)
			}
		}
	})
}
