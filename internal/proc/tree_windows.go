package proc

import (
	"os"
	"os/exec"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// tree is a job object that kills its members when its last handle closes. Windows closes the handle however Flightdeck ends.
type tree = *job

type job struct {
	mu     sync.Mutex
	handle windows.Handle
	pid    uint32
}

func startTree(cmd *exec.Cmd, foreground bool) (tree, error) {
	handle, err := newJob()
	if err != nil {
		return nil, err
	}
	if !foreground {
		cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
	}
	if err := cmd.Start(); err != nil {
		_ = windows.CloseHandle(handle)
		return nil, err
	}
	j := &job{handle: handle, pid: uint32(cmd.Process.Pid)}
	if err := j.adopt(); err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		j.release()
		return nil, err
	}
	return j, nil
}

func newJob() (windows.Handle, error) {
	handle, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(handle, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		_ = windows.CloseHandle(handle)
	}
	return handle, err
}

func (j *job) adopt() error {
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, j.pid)
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(process) }()
	return windows.AssignProcessToJobObject(j.handle, process)
}

func (j *job) terminate() { _ = windows.GenerateConsoleCtrlEvent(windows.CTRL_BREAK_EVENT, j.pid) }

func (j *job) kill() {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.handle != 0 {
		_ = windows.TerminateJobObject(j.handle, 1)
	}
}

func (j *job) release() {
	j.mu.Lock()
	defer j.mu.Unlock()
	_ = windows.CloseHandle(j.handle)
	j.handle = 0
}

func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS}
}

func exitCode(state *os.ProcessState) int { return state.ExitCode() }

// guardFamily has nothing to do, since a job holds every descendant.
func guardFamily(string, string) error { return nil }

func quietPipe() (read, write *os.File, err error) { return os.Pipe() }
