// Package link keeps to one cockpit for each workspace, and connects agents to it.
//
// The cockpit's host, a window or a headless `flightdeck mcp`, holds the host
// lock and listens on a socket, or on Windows a named pipe, that only the user can open. A window also holds
// the window lock for its whole life; while it does, no agent becomes the host,
// so a window that asks a headless host to step down always succeeds it.
package link

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"time"

	"flightdeck/internal/store"
)

const (
	// maxSocketPath is the least that any platform allows.
	maxSocketPath = 100
	// greetingTimeout is how long a host may take to answer before it counts as frozen.
	greetingTimeout = 20 * time.Second
	retryEvery      = 25 * time.Millisecond
)

// address is the common start of the paths of a workspace's socket and locks.
type address string

func addressOf(root string) (address, error) {
	dir, name := store.RuntimeDir(), store.Key(root)
	if len(filepath.Join(dir, name+".sock")) > maxSocketPath {
		dir, name = filepath.Join(shortTempDir(), "flightdeck-"+strconv.Itoa(os.Getuid())), store.Key(filepath.Join(dir, name))
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	return address(filepath.Join(dir, name)), store.MakePrivate(dir)
}

func shortTempDir() string {
	if runtime.GOOS == "windows" {
		return os.TempDir()
	}
	return "/tmp"
}

func (a address) socket() string     { return string(a) + ".sock" }
func (a address) hostLock() string   { return string(a) + ".host" }
func (a address) windowLock() string { return string(a) + ".window" }

// The roles in which one can call on a host.
const (
	roleAgent  = "agent"
	roleWindow = "window" // about to be the host
	roleProbe  = "probe"  // a second window, unless the host turns out to be headless
)

// greeting is the first line that each side sends. MCP follows it for an agent.
type greeting struct {
	Role string `json:"role,omitempty"`
	GUI  bool   `json:"gui,omitempty"`
	// Tools chooses the tools that are listed for an agent.
	Tools []string `json:"tools,omitempty"`
	// Show is a file that a second window asks the first to show.
	Show string `json:"show,omitempty"`
}

// conn is a connection with whatever was read past its greeting.
type conn struct {
	net.Conn
	reader *bufio.Reader
}

func newConn(raw net.Conn) *conn { return &conn{raw, bufio.NewReader(raw)} }

func (c *conn) Read(p []byte) (int, error) { return c.reader.Read(p) }

func (c *conn) readGreeting(limit int) (greeting, error) {
	var received greeting
	_ = c.SetReadDeadline(time.Now().Add(greetingTimeout))
	defer func() { _ = c.SetReadDeadline(time.Time{}) }()
	line, err := readLine(c.reader, limit)
	if err != nil {
		return received, err
	}
	return received, json.Unmarshal(line, &received)
}

func (c *conn) sendGreeting(g greeting) error { return json.NewEncoder(c).Encode(g) }

func (a address) dial(hello greeting) (*conn, greeting, error) {
	raw, err := a.connect()
	if err != nil {
		return nil, greeting{}, err
	}
	return greet(raw, hello)
}

func greet(raw net.Conn, hello greeting) (*conn, greeting, error) {
	c := newConn(raw)
	var answer greeting
	err := c.sendGreeting(hello)
	if err == nil {
		answer, err = c.readGreeting(maxAnswer)
	}
	if err != nil {
		_ = raw.Close()
		return nil, answer, fmt.Errorf("the open cockpit does not answer: %w", err)
	}
	return c, answer, nil
}
