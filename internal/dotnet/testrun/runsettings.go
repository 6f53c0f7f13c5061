package testrun

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"flightdeck/internal/store"
)

// Settings is the content of a .runsettings file. The zero Settings is that of no file.
type Settings struct {
	File string
	text []byte
}

// element is a part of the file. It keeps the elements that Flightdeck does not know, which are for the frameworks.
type element struct {
	name       string
	attributes []xml.Attr
	text       string
	children   []*element
}

// String gives the text of the file.
func (s Settings) String() string { return string(s.text) }

// ReadSettings reads a .runsettings file. Its error is a store.Problem.
func ReadSettings(file string) (Settings, error) {
	text, err := store.ReadText(file)
	if err != nil {
		return Settings{}, store.AsProblem(file, err)
	}
	return ParseSettings(file, text)
}

// ParseSettings checks the text of a .runsettings file.
func ParseSettings(file string, text []byte) (Settings, error) {
	_, line, err := parseSettings(text)
	if err != nil {
		return Settings{}, &store.Problem{File: file, Line: line, Message: err.Error()}
	}
	return Settings{file, text}, nil
}

func parseSettings(text []byte) (root *element, line int, err error) {
	decoder := xml.NewDecoder(bytes.NewReader(text))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	open := []*element{{}}
	for {
		token, err := decoder.Token()
		line, _ := decoder.InputPos()
		if syntax, isSyntax := errors.AsType[*xml.SyntaxError](err); isSyntax {
			return nil, syntax.Line, errors.New(syntax.Msg)
		}
		if err != nil {
			return nil, line, errors.New("there is no RunSettings element")
		}
		parent := open[len(open)-1]
		switch token := token.(type) {
		case xml.StartElement:
			if len(open) == 1 && token.Name.Local != "RunSettings" {
				return nil, line, errors.New("the outermost element must be RunSettings, not " + token.Name.Local)
			}
			child := &element{name: token.Name.Local, attributes: token.Attr}
			parent.children, open = append(parent.children, child), append(open, child)
		case xml.CharData:
			parent.text += string(token)
		case xml.EndElement:
			open = open[:len(open)-1]
			if len(open) == 1 {
				return parent, 0, nil
			}
		}
	}
}

// tree gives a copy of the settings that the caller may change, and its RunConfiguration.
func (s Settings) tree() (root, configuration *element) {
	root, _, err := parseSettings(s.text)
	if err != nil { // there is no file
		root = &element{name: "RunSettings"}
	}
	return root, root.child("RunConfiguration")
}

// child finds an element, and adds it if it is missing.
func (e *element) child(name string) *element {
	if found := e.find(name); found != nil {
		return found
	}
	e.children = append(e.children, &element{name: name})
	return e.children[len(e.children)-1]
}

func (e *element) find(name string) *element {
	if i := slices.IndexFunc(e.children, func(child *element) bool { return child.name == name }); i >= 0 {
		return e.children[i]
	}
	return nil
}

func (e *element) write(to *strings.Builder) {
	to.WriteString("<" + e.name)
	for _, attribute := range e.attributes {
		if attribute.Name.Space == "" && attribute.Name.Local != "xmlns" {
			to.WriteString(" " + attribute.Name.Local + `="`)
			_ = xml.EscapeText(to, []byte(attribute.Value))
			to.WriteString(`"`)
		}
	}
	to.WriteString(">")
	if len(e.children) == 0 {
		_ = xml.EscapeText(to, []byte(e.text))
	}
	for _, child := range e.children {
		child.write(to)
	}
	to.WriteString("</" + e.name + ">")
}

// Env gives the environment variables that the settings ask for.
func (s Settings) Env() map[string]string {
	_, configuration := s.tree()
	env := map[string]string{}
	for _, variable := range configuration.child("EnvironmentVariables").children {
		env[variable.name] = variable.text
	}
	return env
}

// Filter gives the settings' TestCaseFilter, or "".
func (s Settings) Filter() string {
	_, configuration := s.tree()
	return strings.TrimSpace(configuration.child("TestCaseFilter").text)
}

// ForVSTest gives the settings as vstest.console is sent them. With oneByOne, a host sends each result at once, so a
// crash loses none.
func (s Settings) ForVSTest(oneByOne bool) string {
	root, configuration := s.tree()
	if oneByOne {
		configuration.child("BatchSize").text = "1"
	}
	return s.format(root, configuration)
}

// ForPlatform gives the settings for a Testing Platform program, whose caller must set the variables of Env. If the
// program found those in its settings, it would run the tests in a child process, out of the debugger's sight.
func (s Settings) ForPlatform() string {
	root, configuration := s.tree()
	configuration.children = slices.DeleteFunc(configuration.children, func(child *element) bool {
		return child.name == "EnvironmentVariables"
	})
	return s.format(root, configuration)
}

var windowsVariable = regexp.MustCompile(`%(\w+)%`)

// format writes the settings with their paths made absolute, since the reader will not know where the file lies.
func (s Settings) format(root, configuration *element) string {
	for _, name := range []string{"ResultsDirectory", "TestAdaptersPaths"} {
		if setting := configuration.find(name); setting != nil {
			paths := strings.Split(setting.text, ";")
			for i, path := range paths {
				paths[i] = s.absolute(strings.TrimSpace(path))
			}
			setting.text = strings.Join(paths, ";")
		}
	}
	var text strings.Builder
	root.write(&text)
	return text.String()
}

func (s Settings) absolute(path string) string {
	path = windowsVariable.ReplaceAllStringFunc(path, func(name string) string { return os.Getenv(strings.Trim(name, "%")) })
	path = filepath.FromSlash(strings.ReplaceAll(path, `\`, "/"))
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(s.File), path)
}
