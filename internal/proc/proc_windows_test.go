package proc_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"testing"
	"time"

	"golang.org/x/sys/windows"

	"flightdeck/internal/proc"
	"flightdeck/internal/testkit/rig"
)

const roleVariable = "PROC_TEST_ROLE"

func playing(role string) *exec.Cmd {
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(os.Environ(), roleVariable+"="+role)
	return cmd
}

// TestMain also acts as a parent, a child and a grandchild process. The grandchild prints its id.
func TestMain(m *testing.M) {
	switch os.Getenv(roleVariable) {
	case "parent":
		if _, _, out, err := proc.Pipes(playing("child")); err == nil {
			_, _ = io.Copy(os.Stdout, out)
		}
	case "child":
		cmd := playing("grandchild")
		cmd.Stdout = os.Stdout
		_ = cmd.Run()
	case "polite":
		asked := make(chan os.Signal, 1)
		signal.Notify(asked, os.Interrupt)
		codePage, _ := windows.GetConsoleOutputCP()
		fmt.Println(codePage)
		<-asked
		os.Exit(5)
	case "doubler":
		double()
	case "grandchild":
		fmt.Println(os.Getpid())
		<-time.After(2 * rig.Patience)
	default:
		os.Exit(m.Run())
	}
}

func TestWindowsJobsEndWholeTrees(t *testing.T) {
	awaitEnd := func(out io.Reader, end func()) {
		var pid int
		_, err := fmt.Fscan(bufio.NewReader(out), &pid)
		rig.Must(t, err)
		id, alive := proc.Identify(pid)
		if !alive {
			t.Fatal("the grandchild never ran")
		}
		end()
		rig.Eventually(t, "the grandchild to end", func() bool { return !id.Alive() })
	}
	child, _, out, err := proc.Pipes(playing("child"))
	rig.Must(t, err)
	awaitEnd(out, child.Kill)

	parent := playing("parent")
	relayed, err := parent.StdoutPipe()
	rig.Must(t, err)
	rig.Must(t, parent.Start())
	awaitEnd(relayed, func() { rig.Must(t, parent.Process.Kill()) })
}

func TestWindowsChildrenWriteUTF8AndAreAskedToEnd(t *testing.T) {
	child, _, out, err := proc.Pipes(playing("polite"))
	rig.Must(t, err)
	defer child.Kill()
	var codePage int
	_, err = fmt.Fscan(out, &codePage)
	rig.Must(t, err)
	family, err := proc.NewFamily()
	rig.Must(t, err)
	family.Add(child.Pid())
	// Wine 8 delivers no Ctrl+Break, so there the child is killed at once.
	killed := windows.NewLazySystemDLL("ntdll.dll").NewProc("wine_get_version").Find() == nil
	if forced := family.Stop(rig.Patience / 8); forced || child.ExitCode() != 5 && !killed || codePage != 65001 {
		t.Errorf("forced: %v; the exit code is %d, and the code page %d", forced, child.ExitCode(), codePage)
	}
}
