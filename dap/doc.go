// Package dap is a client of the Debug Adapter Protocol. A Session is one run of
// one program under one adapter; it knows nothing of .NET, nor of other sessions.
//
// A Session has two goroutines. The reader hands responses to their callers,
// passes output on at once, so that a program that floods it is slowed down and
// nothing piles up, and queues every other event. The dispatcher takes that
// queue in order and may itself send requests: it looks at each stop, and either
// publishes it or, if only an observer, a logpoint or a hit count wanted it,
// resumes the program. Both end when the connection does, and Close waits for them.
//
// Frame ids and variable references are the Session's own. They are never 0 and
// never reused, so one from an earlier stop is refused, where an adapter would
// answer with some other value.
package dap
