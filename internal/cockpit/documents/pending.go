package documents

import (
	"context"
	"sync"
	"time"
)

// pendingPatience is how long a save waits for an edit. Only a Roslyn server that is restarting takes longer.
const pendingPatience = 10 * time.Second

// ExpectEdit says that the rest of an edit is on its way, such as the using directive of a completion. Saving waits until
// done is called.
func (d *Documents) ExpectEdit() (done func()) {
	d.pending.Update(func(count int) int { return count + 1 })
	done = sync.OnceFunc(func() { d.pending.Update(func(count int) int { return count - 1 }) })
	time.AfterFunc(pendingPatience, done)
	return done
}

func (d *Documents) awaitEdits() {
	ctx, cancel := context.WithTimeout(d.host.Context(), pendingPatience)
	defer cancel()
	_, _ = d.pending.Wait(ctx, func(count int) bool { return count == 0 }) // what there is by then is saved
}
