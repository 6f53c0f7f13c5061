package proc_test

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"flightdeck/internal/proc"
	"flightdeck/internal/testkit/rig"
)

// stubborn starts a grandchild, prints its id, and ignores requests to end.
const stubborn = `trap '' TERM; sleep 600 & echo $!; wait`

func TestMain(m *testing.M) {
	if script := os.Getenv("PROC_TEST_PARENT"); script != "" {
		if _, _, out, err := proc.Pipes(exec.Command("sh", "-c", script)); err == nil {
			_, _ = io.Copy(os.Stdout, out)
		}
		return
	}
	if os.Getenv("PROC_TEST_BROOD") != "" {
		startUntilKilled()
	}
	os.Exit(m.Run())
}

// startUntilKilled starts children in a loop, so that a kill nearly always comes in the middle of a start.
func startUntilKilled() {
	const starters, each = 8, 50
	for range starters {
		go func() {
			for range each {
				if p, err := proc.Start(exec.Command("sleep", "600")); err == nil {
					fmt.Println(p.Pid())
				}
			}
		}()
	}
	_, _ = io.Copy(io.Discard, os.Stdin)
	os.Exit(1)
}

func grandchild(t *testing.T, out io.Reader) proc.Identity {
	t.Helper()
	line, err := bufio.NewReader(out).ReadString('\n')
	rig.Must(t, err)
	pid, err := strconv.Atoi(strings.TrimSpace(line))
	rig.Must(t, err)
	id, alive := proc.Identify(pid)
	if !alive {
		t.Fatal("the grandchild never ran")
	}
	return id
}

func TestTreeEnds(t *testing.T) {
	for name, c := range map[string]struct {
		script string
		end    func(p *proc.Process, stdin io.Closer)
	}{
		"stop":                {stubborn, func(p *proc.Process, _ io.Closer) { p.Stop(0) }},
		"in its own session":  {`setsid sh -c 'echo $$; exec sleep 600' & wait`, func(p *proc.Process, _ io.Closer) { p.Kill() }},
		"left behind at exit": {`sleep 600 & echo $!; read x`, func(_ *proc.Process, stdin io.Closer) { _ = stdin.Close() }},
	} {
		t.Run(name, func(t *testing.T) {
			p, stdin, stdout, err := proc.Pipes(exec.Command("sh", "-c", c.script))
			rig.Must(t, err)
			id := grandchild(t, stdout)
			c.end(p, stdin)
			rig.Eventually(t, "the grandchild to end", func() bool { return !id.Alive() })
		})
	}
}

func TestTreeEndsWhenTheParentIsKilled(t *testing.T) {
	for name, script := range map[string]string{
		"in the group": stubborn, "in its own session": `setsid sh -c 'echo $$; exec sleep 600' & wait`,
	} {
		t.Run(name, func(t *testing.T) {
			parent := exec.Command(os.Args[0])
			parent.Env = append(os.Environ(), "PROC_TEST_PARENT="+script)
			out, err := parent.StdoutPipe()
			rig.Must(t, err)
			rig.Must(t, parent.Start())
			id := grandchild(t, out)
			rig.Must(t, parent.Process.Kill())
			_ = parent.Wait()
			rig.Eventually(t, "the grandchild to end", func() bool { return !id.Alive() })
		})
	}
}

func TestAChildEndsWhenTheParentIsKilledWhileStartingIt(t *testing.T) {
	brood := "PROC_TEST_BROOD=" + rand.Text()
	for range 5 {
		parent := exec.Command(os.Args[0])
		parent.Env = append(os.Environ(), brood)
		_, err := parent.StdinPipe()
		rig.Must(t, err)
		out, err := parent.StdoutPipe()
		rig.Must(t, err)
		rig.Must(t, parent.Start())
		grandchild(t, out)
		rig.Must(t, parent.Process.Kill())
		_ = parent.Wait()
	}
	rig.Await(t, "every child to end", func() ([]string, bool) {
		all, _ := filepath.Glob("/proc/[0-9]*/environ")
		left := slices.DeleteFunc(all, func(file string) bool {
			environment, _ := os.ReadFile(file)
			return !strings.Contains(string(environment), brood)
		})
		return left, len(left) == 0
	})
}

func TestExitCodes(t *testing.T) {
	for script, want := range map[string]int{"exit 7": 7, "kill -KILL $$": 128 + int(syscall.SIGKILL)} {
		p, err := proc.Start(exec.Command("sh", "-c", script))
		rig.Must(t, err)
		if got := p.ExitCode(); got != want {
			t.Errorf("%s: exit code %d, want %d", script, got, want)
		}
	}
}

func TestRunEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	read, write := io.Pipe()
	cmd := exec.Command("sh", "-c", stubborn)
	cmd.Stdout = write
	ended := make(chan error)
	go func() { ended <- proc.Run(ctx, cmd) }()
	id := grandchild(t, read)
	cancel()
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Fatalf("Run gave %v", err)
	}
	rig.Eventually(t, "the grandchild to end", func() bool { return !id.Alive() })
}

func TestAReusedIDIsNotKilled(t *testing.T) {
	p, err := proc.Start(exec.Command("sleep", "600"))
	rig.Must(t, err)
	defer p.Kill()
	id, _ := proc.Identify(p.Pid())
	if earlier := (proc.Identity{Pid: id.Pid, Started: id.Started - 1}); earlier.Kill() || !id.Alive() {
		t.Fatal("a process was killed in place of an earlier one with its id")
	}
}
