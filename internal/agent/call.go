package agent

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"flightdeck/internal/cockpit/agents"
	"flightdeck/internal/cockpit/host"
)

const (
	// heartbeat keeps clients that reset their time-out on progress from giving up on a long wait.
	heartbeat = 5 * time.Second
	// progressBacklog is how many messages may wait for a slow client before more are dropped.
	progressBacklog = 256
)

// call is one tool call in progress.
type call struct {
	agent agents.Agent

	messages chan string // nil if the client asked for no progress
	end      func()
}

func (s *Server) newCall(ctx context.Context, request *mcp.CallToolRequest) *call {
	c := &call{agent: s.identify(request), end: func() {}}
	token := request.Params.GetProgressToken()
	if token == nil {
		return c
	}
	c.messages = make(chan string, progressBacklog)
	unsubscribe := s.c.Activity.SubscribeInline(func(tasks []host.Task) {
		if len(tasks) > 0 {
			c.progress(tasks[len(tasks)-1].Text)
		}
	})
	ended := make(chan struct{})
	var sending sync.WaitGroup
	sending.Go(func() {
		sent := 0.0
		c.pump(ended, s.state, func(message string) {
			sent++
			_ = request.Session.NotifyProgress(ctx,
				&mcp.ProgressNotificationParams{ProgressToken: token, Progress: sent, Message: message})
		})
	})
	c.end = func() { // no progress may follow the result
		unsubscribe()
		close(ended)
		sending.Wait()
	}
	return c
}

func (s *Server) identify(request *mcp.CallToolRequest) agents.Agent {
	agent := agents.Agent{Connection: s.connectionOf(request.Session).number}
	name := "agent"
	if client := request.ClientInfo(); client != nil && client.Name != "" {
		name = client.Name
	}
	agent.Name = fmt.Sprintf("%s #%d", name, agent.Connection)
	agent.Session, _ = request.Params.Meta["muxSessionId"].(string)
	if agent.Session != "" {
		agent.Name = "session " + agent.Session
	}
	return agent
}

// progress tells the client what the call is doing. It never blocks. Whatever
// the cockpit's Activity shows, such as a build's progress, is sent anyway.
func (c *call) progress(message string) {
	select {
	case c.messages <- message:
	default:
	}
}

func (c *call) pump(ended <-chan struct{}, state func() string, send func(string)) {
	started, last := time.Now(), ""
	beat := time.NewTicker(heartbeat)
	defer beat.Stop()
	forward := func(message string) {
		if message != last {
			last = message
			send(message)
		}
	}
	for {
		select {
		case message := <-c.messages:
			forward(message)
		case <-beat.C:
			send(fmt.Sprintf("Still waiting after %.0f s; the debugger is %s", time.Since(started).Seconds(), state()))
		case <-ended:
			for range len(c.messages) {
				forward(<-c.messages)
			}
			return
		}
	}
}
