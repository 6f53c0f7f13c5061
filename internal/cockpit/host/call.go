package host

// Call says who runs a command. The zero Call is the person.
type Call struct {
	ByAgent bool
	// OnProgress, if set, passes a message to the caller. It must not block.
	OnProgress func(message string)
	// CheckPath, if set, gives the absolute form of a path, or refuses a path that the caller may not name.
	CheckPath func(path string) (string, error)
}

// Progress tells the caller what the command is doing.
func (c Call) Progress(message string) {
	if c.OnProgress != nil {
		c.OnProgress(message)
	}
}

// Path checks a path among a command's arguments. The empty path, which was left out, stays empty.
func (c Call) Path(path string) (string, error) {
	if path == "" || c.CheckPath == nil {
		return path, nil
	}
	return c.CheckPath(path)
}

// Object is a JSON object in a Result.
type Object = map[string]any

// Result is what a command answers to an agent. The windows show its effects through topics instead.
// Beside an error, only Next and Fields count.
type Result struct {
	Message string
	Data    any
	// Next names the tools that are useful now, in place of those that suit the debugger's state.
	Next []string
	// Fields are further top-level fields, such as a stop's reason and location.
	// They may also fix "state", for a call that reports a state that has since passed.
	Fields Object
	// Image, if set, goes before the text.
	Image *Image
	// Edited are the places that the command has changed, which the Agent page links to.
	Edited []Place
}

// Place is a line of a file that an agent has edited.
type Place struct {
	ID   int
	File string
	Line int
}

// Image is an encoded picture in a Result.
type Image struct {
	Data     []byte
	MIMEType string
}

// Bounded reads an optional count among a command's arguments. A count above most is lowered to it.
func Bounded(name string, given *int, byDefault, least, most int) (int, error) {
	switch {
	case given == nil:
		return byDefault, nil
	case *given < least:
		return 0, Fail(CodeInvalidArgument, "%s is %d: give %d or more, or leave it out for %d", name, *given, least, byDefault)
	}
	return min(*given, most), nil
}
