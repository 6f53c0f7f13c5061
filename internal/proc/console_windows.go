package proc

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Flightdeck and its children share one console: the shell's, or else a hidden one. A console's code page is the
// encoding in which .NET programs write to their pipes, and only a process on the same console can ask another to end.

const utf8CodePage = 65001

var (
	kernel32              = windows.NewLazySystemDLL("kernel32.dll")
	attachConsole         = kernel32.NewProc("AttachConsole")
	freeConsole           = kernel32.NewProc("FreeConsole")
	getConsoleProcessList = kernel32.NewProc("GetConsoleProcessList")
)

// JoinConsole lets a program that was linked without a console print in the shell that has started it. Call leave
// before the program exits, to give the shell its code page back.
func JoinConsole() (leave func()) {
	const parent = ^uint32(0)
	if attachTo(parent) {
		reopen(&os.Stdin, "CONIN$")
		reopen(&os.Stdout, "CONOUT$")
		reopen(&os.Stderr, "CONOUT$")
	}
	input, _ := windows.GetConsoleCP()
	output, _ := windows.GetConsoleOutputCP()
	return func() { _, _ = windows.SetConsoleCP(input), windows.SetConsoleOutputCP(output) }
}

func attachTo(pid uint32) bool {
	attached, _, _ := attachConsole.Call(uintptr(pid))
	return attached != 0
}

// reopen connects a standard stream to the console, unless it has been redirected.
func reopen(stream **os.File, device string) {
	if *stream != nil {
		kind, _ := windows.GetFileType(windows.Handle((*stream).Fd()))
		if kind != windows.FILE_TYPE_UNKNOWN {
			return
		}
	}
	if file, err := os.OpenFile(device, os.O_RDWR, 0); err == nil {
		*stream = file
	}
}

// shareConsole reports whether there is a console for children to inherit, and sets it to UTF-8.
func shareConsole() bool {
	ensureConsole()
	_, _ = windows.SetConsoleCP(utf8CodePage), windows.SetConsoleOutputCP(utf8CodePage)
	return onConsole(os.Getpid())
}

// ensureConsole takes over the hidden console of a short-lived shell, because AllocConsole would show a window.
var ensureConsole = sync.OnceFunc(func() {
	if onConsole(os.Getpid()) {
		return
	}
	system, _ := windows.GetSystemDirectory()
	shell := exec.Command(filepath.Join(system, "cmd.exe"), "/d", "/k", "echo", "ready")
	shell.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
	_, inputErr := shell.StdinPipe()
	output, outputErr := shell.StdoutPipe()
	if inputErr != nil || outputErr != nil || shell.Start() != nil {
		return
	}
	_, _ = output.Read(make([]byte, 1)) // once the shell prints, it has its console
	_, _, _ = freeConsole.Call()        // Wine gives a program without a terminal a console that cannot be used
	attachTo(uint32(shell.Process.Pid))
	_, _ = shell.Process.Kill(), shell.Wait()
})

// onConsole reports whether a process is attached to this process's console.
func onConsole(pid int) bool {
	for pids := make([]uint32, 64); ; {
		count, _, _ := getConsoleProcessList.Call(uintptr(unsafe.Pointer(&pids[0])), uintptr(len(pids)))
		if int(count) <= len(pids) {
			return slices.Contains(pids[:count], uint32(pid))
		}
		pids = make([]uint32, 2*count)
	}
}

// interruptGroup presses Ctrl+Break for the process group that pid leads, and reports whether it could. Given the id of
// a process that leads no group, Windows would interrupt every process on the console.
func interruptGroup(pid int) bool {
	return onConsole(pid) && windows.GenerateConsoleCtrlEvent(windows.CTRL_BREAK_EVENT, uint32(pid)) == nil
}

// askToEnd interrupts a member that leads a process group, and with it the members that it has started. If the family
// has no such leader, nothing can ask, and the member is killed.
func (f *Family) askToEnd(member Identity) {
	leaders := slices.DeleteFunc(f.leadersNow(), func(leader Identity) bool { return !onConsole(leader.Pid) })
	if len(leaders) == 0 || slices.Contains(leaders, member) && !interruptGroup(member.Pid) {
		member.Kill()
	}
}

// leadersNow lists the members that are known to lead a process group, as Flightdeck's own children do.
func (f *Family) leadersNow() []Identity {
	children := Children()
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(f.heads), func(member Identity) bool {
		isChild := func(child *Process) bool { return child.Pid() == member.Pid && child.tree.leadsGroup }
		return !slices.Contains(f.leaders, member) && !slices.ContainsFunc(children, isChild)
	})
}
