//go:build unix

package proc

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"
)

// watchdogScript keeps a list of the process trees that it is told about, and ends them when its input closes. The kernel
// closes that input however Flightdeck ends. The script asks the processes to end before it kills them, so that a debug
// adapter can detach from a process that it only attached to. On Linux it also finds the descendants that have left their
// tree's process group, and the processes whose environment holds a mark.
const watchdogScript = `trap '' INT TERM HUP
all=' ' marks=' '
while read -r verb id; do
  case $verb in
    watch) all="$all$id " ;;
    forget) case $all in *" $id "*) all="${all%% $id *} ${all#* $id }" ;; esac ;;
    mark) marks="$marks$id " ;;
    unmark) case $marks in *" $id "*) marks="${marks%% $id *} ${marks#* $id }" ;; esac ;;
  esac
done
for mark in $marks; do
  for file in $(grep -ls "$mark" /proc/[0-9]*/environ); do id=${file#/proc/}; all="$all${id%/*} "; done
done
[ "$all" = ' ' ] && exit
descend() {
  for child in $(cat /proc/"$1"/task/*/children); do all="$all $child"; descend "$child"; done
}
for id in $all; do descend "${id#-}"; done
for id in $all; do kill -TERM "$id"; kill -CONT "$id"; done
for try in 1 2 3 4 5 6 7 8 9 10; do
  left=
  for id in $all; do kill -0 "$id" && left="$left $id"; done
  all=$left
  [ -z "$all" ] && exit
  sleep 0.1
done
for id in $all; do kill -KILL "$id"; done`

var guard watchdog

type watchdog struct {
	mu    sync.Mutex
	input *os.File
}

func (w *watchdog) ensure() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.input != nil {
		return nil
	}
	read, write, err := os.Pipe()
	if err != nil {
		return err
	}
	defer func() { _ = read.Close() }()
	cmd := exec.Command("/bin/sh", "-c", watchdogScript, "flightdeck-watchdog")
	cmd.Stdin, cmd.Dir, cmd.Env = read, "/", []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		_ = write.Close()
		return fmt.Errorf("start the watchdog: %w", err)
	}
	// The watchdog ends only after this process has, so there is nothing to wait for.
	w.input = write
	return cmd.Process.Release()
}

// expect marks the child of cmd, so that the watchdog can find it even if Flightdeck is killed before it has sent the
// child's id. Call told once the id has been sent. A child with a standard input is not marked, because it is either the
// user's program, whose environment must be exact, or a server that ends when its input closes.
func (w *watchdog) expect(cmd *exec.Cmd) (told func()) {
	if cmd.Stdin != nil {
		return func() {}
	}
	mark := startVariable + "=" + rand.Text()
	cmd.Env = append(cmd.Environ(), mark)
	w.tell("mark", mark)
	return func() { w.tell("unmark", mark) }
}

func (w *watchdog) watch(target int)  { w.tell("watch", target) }
func (w *watchdog) forget(target int) { w.tell("forget", target) }

func (w *watchdog) tell(verb string, target any) {
	w.mu.Lock()
	defer w.mu.Unlock()
	_, _ = fmt.Fprintln(w.input, verb, target)
}

func guardFamily(verb, mark string) error {
	err := guard.ensure()
	if err == nil {
		guard.tell(verb, FamilyVariable+"="+mark)
	}
	return err
}
