package host

import (
	"context"
	"sync/atomic"
	"time"
)

// TypingPause is how long after the person's last key an agent may move the editor or take the keyboard.
const TypingPause = 2 * time.Second

// Keyboard knows whether the person is typing, so that an agent's work never takes the keys to another place.
type Keyboard struct {
	lastKey     atomic.Pointer[time.Time]
	agentDrives atomic.Bool
}

// Pressed notes a key that types or edits, in any window.
func (k *Keyboard) Pressed() { k.lastKey.Store(new(time.Now())) }

func (k *Keyboard) untilPause() time.Duration {
	if last := k.lastKey.Load(); last != nil {
		return TypingPause - time.Since(*last)
	}
	return 0
}

// Typing reports whether the person has pressed a key within the last TypingPause.
func (k *Keyboard) Typing() bool { return k.untilPause() > 0 }

// AwaitPause returns once the person is not typing.
func (k *Keyboard) AwaitPause(ctx context.Context) error {
	for k.Typing() && ctx.Err() == nil {
		Sleep(ctx, k.untilPause())
	}
	return ctx.Err()
}

// SetDriver notes who has last built, started or moved a program.
func (k *Keyboard) SetDriver(call Call) { k.agentDrives.Store(call.ByAgent) }

// Guarded reports whether a stop or the end of a build must leave the windows alone for now. That is so while the person
// types and an agent drives. What the person has started is shown at once.
func (k *Keyboard) Guarded() bool { return k.agentDrives.Load() && k.Typing() }
