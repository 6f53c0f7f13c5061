package host_test

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/testkit/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func panics(work func()) (panicked bool) {
	defer func() { panicked = recover() != nil }()
	work()
	return false
}

func TestATopicWorksOnAfterAPanic(t *testing.T) {
	var numbers host.Publisher[int]
	var seen []int
	numbers.SubscribeInline(func(n int) {
		seen = append(seen, n)
		if n == 1 {
			panic("in a subscriber")
		}
	})
	if !panics(func() { numbers.Update(func(int) int { panic("in a change") }) }) || !panics(func() { numbers.Set(1) }) {
		t.Fatal("a panic was swallowed")
	}
	numbers.Set(2)
	if !slices.Equal(seen, []int{1, 2}) || numbers.Get() != 2 {
		t.Fatalf("the subscriber saw %v, and the topic holds %d", seen, numbers.Get())
	}
}

func TestASlowSubscriberEndsOnTheLatestValue(t *testing.T) {
	var numbers host.Publisher[int]
	var last atomic.Int64
	entered, overtaken := make(chan struct{}), make(chan struct{})
	numbers.SubscribeInline(func(n int) {
		if n == 1 {
			close(entered)
			<-overtaken
		}
		last.Store(int64(n))
	})
	var publishers sync.WaitGroup
	publishers.Go(func() { numbers.Set(1) })
	<-entered
	numbers.Set(2)
	close(overtaken)
	publishers.Wait()
	if last.Load() != 2 {
		t.Fatalf("the subscriber ended on %d", last.Load())
	}
}

func TestFollowersRunApartFromThePublisher(t *testing.T) {
	h := host.New(rig.Dir(t, nil), false, false)
	defer h.Close()
	var numbers host.Publisher[int]
	var words host.Emitter[string]
	latest, all := make(chan int), make(chan string)
	host.OnChange(h, &numbers.Topic, func(n int) { latest <- n })
	host.OnEvent(h, &words.Event, func(word string) { all <- word })
	// Nobody receives yet, so each of these would block for good if it ran a follower itself.
	numbers.Set(1)
	numbers.Set(2)
	words.Emit("one")
	words.Emit("two")
	h.Start()
	if n, first, second := <-latest, <-all, <-all; n != 2 || first != "one" || second != "two" {
		t.Fatalf("the followers got %d, %q and %q", n, first, second)
	}
}

func TestACommandIsDeclaredOnlyOnce(t *testing.T) {
	registry := host.NewCommands()
	type arguments struct{ Times int }
	got := -1
	command := host.Command[arguments]{ID: "say.hello", Tool: "hello",
		Run: func(_ context.Context, _ host.Call, in arguments) (host.Result, error) {
			got = in.Times
			return host.Result{}, nil
		}}
	host.Declare(registry, command)
	for given, want := range map[any]int{nil: 0, arguments{3}: 3} {
		rig.Must(t, registry.Run(t.Context(), "say.hello", given))
		if got != want {
			t.Errorf("given %v, the command ran with %d", given, got)
		}
	}
	for _, again := range []host.Command[arguments]{{ID: "say.hello"}, {Tool: "hello"}} {
		if !panics(func() { host.Declare(registry, again) }) {
			t.Errorf("%+v was declared a second time", again)
		}
	}
}
