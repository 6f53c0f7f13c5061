package proc

import (
	"cmp"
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
	mu         sync.Mutex
	handle     windows.Handle
	pid        uint32
	leadsGroup bool
}

var resumeProcess = windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")

func startTree(cmd *exec.Cmd, foreground bool) (tree, error) { return startJob(cmd, foreground, 0) }

// StartAlone is StartForeground for a child that looks after its own children. Only the child ends with this process.
func StartAlone(cmd *exec.Cmd) (*Process, error) {
	j, err := startJob(cmd, true, windows.JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK)
	if err != nil {
		return nil, err
	}
	return track(cmd, j, func() {}), nil
}

func startJob(cmd *exec.Cmd, foreground bool, limits uint32) (*job, error) {
	handle, err := newJob(limits)
	if err != nil {
		return nil, err
	}
	prepare(cmd)
	if !foreground {
		cmd.SysProcAttr.CreationFlags |= windows.CREATE_NEW_PROCESS_GROUP
	}
	if !shareConsole() {
		cmd.SysProcAttr.CreationFlags |= windows.CREATE_NO_WINDOW
	}
	if err := cmd.Start(); err != nil {
		_ = windows.CloseHandle(handle)
		return nil, err
	}
	j := &job{handle: handle, pid: uint32(cmd.Process.Pid), leadsGroup: !foreground}
	if err := j.adopt(); err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		j.release()
		return nil, err
	}
	return j, nil
}

// prepare has a child start suspended, so that it starts no process of its own before it is in its job.
func prepare(cmd *exec.Cmd) {
	cmd.SysProcAttr = cmp.Or(cmd.SysProcAttr, &syscall.SysProcAttr{})
	cmd.SysProcAttr.CreationFlags |= windows.CREATE_SUSPENDED
	cmd.Dir = shortened(cmd.Dir)
}

// shortened gives the 8.3 form of a folder whose path is too long for a new process to start in.
func shortened(folder string) string {
	const longest = windows.MAX_PATH - 2 // Windows adds a backslash and a zero
	long, err := windows.UTF16FromString(folder)
	if err != nil || len(long)-1 <= longest {
		return folder
	}
	short := make([]uint16, len(long))
	if size, err := windows.GetShortPathName(&long[0], &short[0], uint32(len(short))); err != nil || int(size) >= len(short) {
		return folder
	}
	return windows.UTF16ToString(short)
}

func newJob(moreLimits uint32) (windows.Handle, error) {
	handle, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | moreLimits
	_, err = windows.SetInformationJobObject(handle, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		_ = windows.CloseHandle(handle)
	}
	return handle, err
}

// adopt puts the suspended child in the job, and lets it run.
func (j *job) adopt() error {
	const rights = windows.PROCESS_SET_QUOTA | windows.PROCESS_TERMINATE | windows.PROCESS_SUSPEND_RESUME
	process, err := windows.OpenProcess(rights, false, j.pid)
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(process) }()
	if err := windows.AssignProcessToJobObject(j.handle, process); err != nil {
		return err
	}
	if status, _, _ := resumeProcess.Call(uintptr(process)); status != 0 {
		return windows.NTStatus(status)
	}
	return nil
}

func (j *job) terminate() {
	if j.leadsGroup && !interruptGroup(int(j.pid)) { // a child in the foreground has had Ctrl+C from the console
		j.kill()
	}
}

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
