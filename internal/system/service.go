// Package system turns launch configurations and launch profiles into
// services: what each starts, what is wrong with it, when it is ready, what it
// has printed, and the requests that are sent to it.
package system

import (
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
)

// State is where a service is in its life.
type State string

// The states.
const (
	Stopped  State = "stopped"
	Starting State = "starting"
	Running  State = "running"
	Paused   State = "paused"
	Failed   State = "failed"
)

// Active reports whether the service has a process, or is about to.
func (s State) Active() bool { return s == Starting || s == Running || s == Paused }

// The codes of a Problem.
const (
	CodeCwdMissing     = "cwd_missing"
	CodeProgramMissing = "program_missing"
	CodeNothingToRun   = "nothing_to_run"
	CodeDuplicateName  = "duplicate_name"
	CodeAdapterMissing = "adapter_missing"
	CodePortInUse      = "port_in_use"
	CodeInvalid        = "invalid_configuration"
)

// Problem is something that the person has to put right. Every problem except a missing adapter keeps the service from starting.
type Problem struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (p Problem) Error() string { return p.Message }

// ErrorCode returns the code.
func (p Problem) ErrorCode() string { return p.Code }

func problemf(code, format string, args ...any) Problem {
	return Problem{code, fmt.Sprintf(format, args...)}
}

// Service is a service at one moment, as `services list --json` prints it.
type Service struct {
	Name         string            `json:"name"`
	Type         string            `json:"type"`
	Request      string            `json:"request"`
	Cwd          string            `json:"cwd"`
	Program      string            `json:"program"`
	Args         []string          `json:"args"`
	Env          map[string]string `json:"env"`
	ReadyPattern string            `json:"ready_pattern"`
	Host         string            `json:"host"`
	State        State             `json:"state"`
	Edited       bool              `json:"edited"`
	Problems     []Problem         `json:"problems"`

	NoPort bool   `json:"no_port"`
	Kind   string `json:"kind"`
	// Debug says that the service is to start under its debugger. Debugged says that it is running under one.
	Debug    bool `json:"debug"`
	Debugged bool `json:"debugged"`
	// Address is where requests go: the host, or else the address that the service has printed or seems to listen on.
	Address string `json:"address,omitempty"`
	// Project is the folder that the service belongs to. File and Line say where the service is defined.
	Project string `json:"project"`
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	// Profile is set for a launch profile, and Window for a service of another Flightdeck.
	Profile bool   `json:"profile,omitempty"`
	Window  string `json:"window,omitempty"`
	// HostedBy names the app host that has asked for the service, and Proxies are where that host takes calls for it.
	HostedBy string   `json:"hosted_by,omitempty"`
	Proxies  []string `json:"proxies,omitempty"`
	// Notes are remarks for the person that do not keep the service from starting.
	Notes []string `json:"notes,omitempty"`
	// Doing says what a starting or stopping service waits for.
	Doing   string   `json:"doing,omitempty"`
	Failure *Failure `json:"failure,omitempty"`
	// RunsAs names the service whose run this one shares. That happens when F5 starts a program that both describe.
	RunsAs string `json:"runs_as,omitempty"`
	// Launched says that the service's process exists. Ready stays set while the service is paused, and after it exits
	// with success.
	Launched bool `json:"launched,omitempty"`
	Ready    bool `json:"ready,omitempty"`
}

// Failure says why a service failed.
type Failure struct {
	Problem
	ExitCode   *int     `json:"exit_code,omitempty"`
	LastOutput []string `json:"last_output"`
}

func (f *Failure) Error() string {
	if len(f.LastOutput) == 0 {
		return f.Message
	}
	return f.Message + ". Its last output:\n" + strings.Join(f.LastOutput, "\n")
}

// Kinds are the roles that the person can give a service.
var Kinds = []string{"api", "web", "worker"}

// ParseHost completes a host as people type it: a port, host:port or a URL.
func ParseHost(typed string) (string, error) {
	host := strings.TrimSpace(typed)
	if host == "" {
		return "", nil
	}
	if port := strings.TrimPrefix(host, ":"); strings.Trim(port, "0123456789") == "" {
		host = "localhost:" + port
	}
	if !strings.Contains(host, "://") {
		host = "http://" + host
	}
	address, err := url.Parse(host)
	if err == nil && address.Hostname() != "" && address.RawQuery == "" && (address.Scheme == "http" || address.Scheme == "https") {
		if port, _ := strconv.Atoi(address.Port()); port > 0 && port < 1<<16 ||
			address.Port() == "" && !strings.HasSuffix(address.Host, ":") {
			return strings.TrimRight(host, "/"), nil
		}
	}
	return "", problemf("invalid_argument", "%q is no host: write it as http://localhost:3000, with a port from 1 to 65535", typed)
}

// Port is the port that a host names, or 0.
func Port(host string) int {
	address, err := url.Parse(host)
	if err != nil {
		return 0
	}
	port, _ := strconv.Atoi(address.Port())
	return port
}

// reachable turns an address that a server listens on, such as 0.0.0.0:80, into one that a client can call.
func reachable(listening string) string {
	host, _ := ParseHost(strings.NewReplacer("*:", "localhost:", "+:", "localhost:", "0.0.0.0:", "localhost:", "[::]:",
		"localhost:").Replace(listening))
	return host
}

func isLoopback(name string) bool {
	ip := net.ParseIP(name)
	return name == "localhost" || strings.HasSuffix(name, ".localhost") || ip.IsLoopback() || ip.IsUnspecified()
}
