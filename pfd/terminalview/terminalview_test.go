package terminalview_test

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/run"
	"flightdeck/internal/proc"
	"flightdeck/internal/terminal"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/viewtest"
	"flightdeck/pfd"
	"flightdeck/pfd/debugview"
	"flightdeck/pfd/documentsview"
	"flightdeck/pfd/outputview"
	"flightdeck/pfd/terminalview"
	"flightdeck/ui/termgrid"
)

func TestMain(m *testing.M) { rig.Main(m) }

type desk struct {
	*viewtest.Screen
	t *testing.T
	c *cockpit.Cockpit
}

func open(t *testing.T, c *cockpit.Cockpit) desk {
	t.Setenv("SHELL", "/bin/sh")
	t.Setenv("PS1", "ready> ")
	return desk{t: t, c: c, Screen: viewtest.PFD(t, c, func(w *pfd.Window) {
		documentsview.Add(w, c.Documents, c.Preferences)
		debugview.Add(w, outputview.Add(w), c.Debug, c.Documents, c.Run)
		terminalview.Add(w, c.Terminals, c.Preferences)
	})}
}

// grid waits for the terminal to be in view.
func (d desk) grid() (grid *termgrid.Grid) {
	d.t.Helper()
	d.Await("a terminal", func() bool {
		for _, grid = range viewtest.All[*termgrid.Grid](d.Screen) {
			return true
		}
		return false
	})
	return grid
}

func (d desk) hasKeyboard() bool {
	_, has := d.Front().Canvas().Focused().(*termgrid.Grid)
	return has
}

// shows waits until the terminal in view matches a pattern, and gives the pattern's last group.
func (d desk) shows(pattern string) (group string) {
	d.t.Helper()
	rig.Await(d.t, "the terminal to show "+pattern, func() (string, bool) {
		text := d.grid().Frame().String()
		match := regexp.MustCompile("(?m)" + pattern).FindStringSubmatch(text)
		if match != nil {
			group = match[len(match)-1]
		}
		return text, match != nil
	})
	return group
}

// enter waits for the shell's prompt, and enters a command.
func (d desk) enter(command string) {
	d.t.Helper()
	d.shows(`ready>\z`)
	typed := strings.Count(d.grid().Frame().String(), command)
	d.Type(command)
	d.Await("the echo", func() bool { return strings.Count(d.grid().Frame().String(), command) > typed })
	d.Press("Enter")
}

func (d desk) click(at terminal.Place, modifier fyne.KeyModifier) {
	event := &desktop.MouseEvent{Button: desktop.MouseButtonPrimary, Modifier: modifier}
	event.Position = d.grid().PositionOf(at)
	d.grid().MouseDown(event)
	d.grid().MouseUp(event)
}

func (d desk) awaitEnd(what, pid string) {
	d.t.Helper()
	id, _ := strconv.Atoi(pid)
	d.Await(what+" to end", func() bool {
		_, alive := proc.Identify(id)
		return !alive
	})
}

func TestAShellIsTypedInSearchedAndCopiedFrom(t *testing.T) {
	d := open(t, viewtest.TrustedCockpit(t, rig.Dir(t, map[string]string{"my src/a.txt": "one\ntwo\nthree\n"})))
	clipboard := fyne.CurrentApp().Clipboard()
	clipboard.SetContent("kept")
	d.Press("Ctrl+`")
	d.enter(`printf '\033]52;c;bG9zdA==\a%s %s\n' $TERM "$(stty size)"`)
	d.shows(fmt.Sprintf(`^xterm-256color %d %d$`, d.grid().Rows(), d.grid().Frame().Columns))
	if clipboard.Content() != "kept" {
		t.Errorf("the output has made the clipboard %q", clipboard.Content())
	}

	columns := d.grid().Frame().Columns
	d.Press("Ctrl+=", "Ctrl+=")
	d.Await("fewer columns", func() bool { return d.grid().Frame().Columns < columns })
	d.enter("stty size")
	d.shows(fmt.Sprintf(`^%d %d$`, d.grid().Rows(), d.grid().Frame().Columns))

	d.enter("seq 1000 1500; cat")
	d.shows("^1500$")
	d.Type("wrong")
	d.Press("Ctrl+W") // the shell's, and not Close Tab
	d.Type("echoed")
	d.Press("Enter")
	d.shows("^echoed\nechoed$")
	d.Press("Ctrl+C")
	d.shows(`ready>\z`)

	d.Press("Ctrl+F")
	d.Type("123")
	d.AwaitText("11 of 11")
	d.Press("Enter", "Escape", "Ctrl+C")
	if row := d.grid().Top() + d.grid().Rows()/2; clipboard.Content() != "123" || !strings.HasPrefix(d.grid().Frame().Row(row).Text, "123") {
		t.Errorf("copied %q, with %q in the middle of the view", clipboard.Content(), d.grid().Frame().Row(row).Text)
	}
	d.Type("echo x")
	d.Press("Ctrl+V", "Enter")
	d.shows("^x123$")

	d.enter(`cd my*; printf 'at %s.txt:3:2: here\n' a`)
	d.shows("^at a.txt")
	place := d.grid().Frame().Find("a.txt:3")[0].From
	d.click(place, 0)
	d.click(place, 0)
	if word := d.grid().Frame().Text(d.grid().Selection()); word != "a.txt:3:2:" {
		t.Errorf("a double click selects %q", word)
	}
	d.click(place, fyne.KeyModifierShortcutDefault)
	d.AwaitText("Ln 3, Col 2")
}

func TestTerminalsEndWithAllThatRunsInThem(t *testing.T) {
	d := open(t, viewtest.Cockpit(t, rig.Dir(t, map[string]string{"a.txt": ""})))
	d.Press("Ctrl+`")
	d.AwaitText("This folder is not trusted, and a shell")
	if all := d.c.Terminals.Get().All; len(all) != 0 {
		t.Fatalf("an untrusted folder has started %s", all[0].Name)
	}
	const job = `(trap '' HUP; exec sleep 999) & echo job $!`
	var jobs []string
	for range 3 {
		d.Press("Ctrl+Shift+`")
		d.Await("the keyboard", func() bool { return d.hasKeyboard() && !strings.Contains(d.grid().Frame().String(), "job") })
		d.enter(job)
		jobs = append(jobs, d.shows(`^job (\d+)$`))
	}
	d.enter("exit")
	d.awaitEnd("the job of a shell that has exited", jobs[2])
	d.shows("^job " + jobs[1])
	d.Press("Ctrl+PageUp")
	d.shows("^job " + jobs[0])
	d.Run("terminal.kill")
	d.awaitEnd("the job of a killed terminal", jobs[0])
	d.shows("^job " + jobs[1])

	d.Press("Ctrl+J")
	if d.Front().Press("Enter") || d.hasKeyboard() {
		t.Error("a hidden terminal keeps the keyboard")
	}
	d.c.Close()
	d.awaitEnd("the job of a closed cockpit", jobs[1])
}

// prompts fails as Spectre.Console does if a stream is no terminal, and polls for keys as its menus do.
const prompts = `using System;
using System.Diagnostics;
if (Console.IsErrorRedirected || Environment.GetEnvironmentVariable("TERM") == "dumb")
{
    Console.Error.WriteLine("not interactive");
    return 1;
}
Process.Start("sh", new[] { "-c", "setsid sleep 999 & echo daemon $!" }).WaitForExit();
Console.Write("Name? ");
var name = Console.ReadLine();
Console.Error.WriteLine("Hello, " + name);
Console.CursorVisible = false;
while (!Console.KeyAvailable) System.Threading.Thread.Sleep(5);
Console.WriteLine(Console.ReadKey(true).Key);
Console.WriteLine("Agent says " + Console.ReadLine());
return 3;
`

func TestAConsoleProgramAsksInItsTerminal(t *testing.T) {
	rig.Slow(t)
	c := viewtest.TrustedCockpit(t, viewtest.Program(t, map[string]string{"App/Program.cs": prompts}))
	d := open(t, c)
	file := c.Abs("App/Program.cs")
	rig.Must(t, c.Documents.Open(file, rig.LineOf(t, file, "Hello"), 1))
	d.AwaitText("Ln 11")
	d.Press("F9", "F5")
	d.Await("the prompt to take the keyboard", d.hasKeyboard)
	d.shows(`^Name\?`)
	daemon := d.shows(`daemon (\d+)`)
	d.Type("Zoë")
	d.Press("Enter")
	d.Await("the editor to get the keyboard at the breakpoint", func() bool { return c.Debug.Get().Stop != nil && !d.hasKeyboard() })
	d.Press("F5")
	d.Await("the menu to take the keyboard", d.hasKeyboard)
	d.Press("Down")
	d.shows("^Hello, Zoë\nDownArrow$")
	rig.Must(t, c.Debug.Main().Input(t.Context(), "hi\n"))
	d.shows("^Agent says hi\nApp exited with code 3.$")
	d.awaitEnd("the program's daemon", daemon)
	if log := c.Output.Text(host.CategoryStdout, host.CategoryRun); !strings.HasSuffix(log,
		"Name? Zoë\nHello, Zoë\nDownArrow\nhi\nAgent says hi\nApp exited with code 3.\n") {
		t.Errorf("the log is %q", log)
	}
	if document, _ := c.Documents.Lookup(file); document.Dirty {
		t.Error("an answer has gone into the source")
	}

	d.Press("F5")
	d.shows(`Name\?\z`)
	d.Run("terminal.kill")
	d.Await("the program to stop with its terminal", func() bool { return !c.Debug.Get().Active() })

	_, err := c.Run.RestartCommand().Run(t.Context(), host.Call{ByAgent: true}, run.RestartArguments{Rebuild: new(false)})
	rig.Must(t, err)
	d.Await("an agent's launch to keep its errors apart", func() bool { return c.Output.Text(host.CategoryStderr) == "not interactive\n" })
}
