package testrun

import (
	"regexp"
	"strconv"
	"strings"
)

// Comparison holds the two values of a failed assertion.
type Comparison struct{ Expected, Actual string }

// comparisons match the messages of assertion libraries. Their two groups are the expected and the actual value.
var comparisons = []*regexp.Regexp{
	// xUnit, NUnit and MSTest 4
	regexp.MustCompile(`(?im)^[ \t]*expected:[ \t]+(.*)\n[ \t]*(?:actual|but was):[ \t]+(.*)$`),
	// MSTest 3
	regexp.MustCompile(`(?s)Expected:<(.*?)>\. (?:Case is different for actual value|Actual):<(.*?)>\.(?:\s|$)`),
	// TUnit
	regexp.MustCompile(`(?s)Expected .*?to be (?:equal to )?(.*?)(?:, because [^\n]*)?\n+but (?:received|found) (.*?)(?:\n\n|$)`),
	// FluentAssertions
	regexp.MustCompile(`(?m)^Expected .*? to be (.*?)(?: because .*?)?, but found (.*?)(?: \(difference of .*\))?\.$`),
	// Shouldly
	regexp.MustCompile(`(?m)^\s+should be\n(.*)\n\s+but was\n(.*)$`),
}

// Compare reads the expected and the actual value from a failure's message. It returns nil if the message has none.
func Compare(message string) *Comparison {
	message = strings.ReplaceAll(message, "\r\n", "\n")
	for _, pattern := range comparisons {
		if match := pattern.FindStringSubmatch(message); match != nil {
			return &Comparison{match[1], match[2]}
		}
	}
	return nil
}

// valueLine matches a line that holds only a compared value, or only points into one.
var valueLine = regexp.MustCompile(`(?im)^[ \t]*(?:(?:expected|actual|but was|difference):[ \t].*|[↓↑] \(pos \d+\)|-+\^)(?:\n|$)`)

// WithoutValues gives what a failure's message says beside its Comparison.
func WithoutValues(message string) string {
	return strings.TrimSpace(valueLine.ReplaceAllString(message, ""))
}

// Frame is one line of a stack trace. File is empty if the line names no source.
type Frame struct {
	Text, Function, File string
	Line                 int
}

// frameLine takes any word for "at", "in" and "line", which .NET Framework translates. NUnit may number the line.
var frameLine = regexp.MustCompile(`^(?:\d+\))?\s+\pL+ ([^\s(][^(]*)\(.*?\)(?:\+\S+)?(?: \pL+ (.+):\pL+ (\d+)\.?)?$`)

// Frames splits a stack trace into its lines, without the empty ones.
func Frames(stack string) []Frame {
	var frames []Frame
	for line := range strings.Lines(stack) {
		frame := Frame{Text: strings.TrimSpace(line)}
		if match := frameLine.FindStringSubmatch(indented(strings.TrimRight(line, " \r\n"))); match != nil {
			frame.Function, frame.File = match[1], match[2]
			frame.Line, _ = strconv.Atoi(match[3])
		}
		if frame.Text != "" {
			frames = append(frames, frame)
		}
	}
	return frames
}

// indented gives back the indentation that some runners trim from a stack's first line.
func indented(line string) string {
	if strings.HasPrefix(line, "at ") {
		return " " + line
	}
	return line
}

var (
	genericPart = regexp.MustCompile("`\\d+|\\[.*?\\]+")
	// madeByCompiler matches the state machine, lambda or local function that a method's name is kept in.
	madeByCompiler = regexp.MustCompile(`(?:\.<>c[^.]*)?\.<+([^<>]+)>.*$`)
)

// MethodName writes a class and its method in the one form that Frame.Method also gives.
func MethodName(class, method string) string {
	return strings.ReplaceAll(genericPart.ReplaceAllString(class, ""), "+", ".") + "." + method
}

// Method names the method in whose source the frame's code is written.
func (f Frame) Method() string {
	name := strings.ReplaceAll(genericPart.ReplaceAllString(f.Function, ""), "+", ".")
	return madeByCompiler.ReplaceAllString(name, ".$1")
}

// lastWords matches the start of what the runtime prints as it ends a process.
var lastWords = regexp.MustCompile(`(?m)(Process terminated\.|Unhandled exception\.|Stack overflow\.|Fatal error\.)`)

// Crash finds the runtime's account of a crash in a host's output, and splits it into the cause and the stack.
func Crash(output string) (cause, stack string) {
	found := lastWords.FindAllStringIndex(output, -1)
	if found == nil {
		return "", ""
	}
	frames := Frames(output[found[len(found)-1][0]:])
	var causeLines, stackLines []string
	for _, frame := range frames {
		switch {
		case frame.Function != "":
			stackLines = append(stackLines, "   "+frame.Text)
		case stackLines == nil && !strings.HasPrefix(frame.Text, "Repeat") && !strings.HasPrefix(frame.Text, "---"):
			causeLines = append(causeLines, frame.Text)
		}
	}
	return strings.Join(causeLines, " "), strings.Join(stackLines, "\n")
}
