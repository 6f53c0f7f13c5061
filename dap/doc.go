// Package dap is a client of the Debug Adapter Protocol. A Session is one run of one program under one adapter. It
// knows nothing about .NET or about other sessions.
//
// A Session has two goroutines. The reader hands each response to the caller that waits for it. It passes output on at
// once, so that a program that floods its output is slowed down and nothing piles up. It queues every other event. The
// dispatcher handles the queued events in order, and may send requests itself. It examines each stop, and resumes the
// program if only an observer, a logpoint or an unmet hit count caused the stop. Otherwise it publishes the stop. Both
// goroutines end with the connection, and Close waits for them.
//
// A Session gives out its own frame ids and variable references. They are never 0 and are never reused. So the Session
// refuses a reference from an earlier stop, for which an adapter would return some other value.
package dap
