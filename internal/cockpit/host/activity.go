package host

import "slices"

// Task is slow work that is under way.
type Task struct{ Key, Text string }

// Activity is what the cockpit is busy with, oldest first. The status line
// shows it, and the command line prints it.
type Activity struct {
	*Topic[[]Task]
	tasks Publisher[[]Task]
}

func newActivity() *Activity {
	a := &Activity{}
	a.Topic = &a.tasks.Topic
	return a
}

// Progress says what the work under key is doing now. Empty text ends it.
func (a *Activity) Progress(key, text string) {
	a.tasks.Update(func(old []Task) []Task {
		tasks := slices.Clone(old)
		switch i := slices.IndexFunc(tasks, func(t Task) bool { return t.Key == key }); {
		case text == "":
			return Without(old, func(t Task) bool { return t.Key == key })
		case i < 0:
			return append(tasks, Task{key, text})
		default:
			tasks[i].Text = text
			return tasks
		}
	})
}
