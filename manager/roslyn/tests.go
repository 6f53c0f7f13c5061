package roslyn

import "context"

// TestPlace is a declaration. Line is that of its name, and FirstLine that of its first attribute. File is absolute.
type TestPlace struct {
	File      string `json:"file"`
	Line      int    `json:"line"`
	FirstLine int    `json:"first_line"`
	EndLine   int    `json:"end_line"`
}

// Holds reports whether a line lies in the declaration.
func (p TestPlace) Holds(file string, line int) bool {
	return p.File == file && p.FirstLine <= line && line <= p.EndLine
}

// TestMethod is a method that is marked as a test.
type TestMethod struct {
	Name  string    `json:"name"`
	Place TestPlace `json:"place"`
	// DeclaringType is set only if the method is inherited.
	DeclaringType string   `json:"declaring_type"`
	DisplayName   string   `json:"display_name"`
	Traits        []string `json:"traits"`
	HasParameters bool     `json:"has_parameters"`
	// Explicit marks a test that runs only when it is asked for.
	Explicit bool `json:"explicit"`
	// ComputesRows says that its rows may come from code or a file, and so can change while its assembly does not.
	ComputesRows bool `json:"computes_rows"`
}

// TestClass is a class with tests, its own or inherited. Type is its metadata name.
type TestClass struct {
	Type    string       `json:"type"`
	Places  []TestPlace  `json:"places"`
	Methods []TestMethod `json:"methods"`
}

// TestProject holds the tests of a project, as it is compiled for one framework.
type TestProject struct {
	File      string `json:"file"`
	Framework string `json:"framework"`
	// Frameworks is set for a project that has a list of them. Only the main one is sure to be listed.
	Frameworks []string `json:"frameworks"`
	IsMain     bool     `json:"is_main"`
	// IsTest says that MSBuild calls it a test project.
	IsTest bool `json:"is_test"`
	// Version is a fingerprint of Classes, which is left out if the request has named that version.
	Version string      `json:"version"`
	Classes []TestClass `json:"classes"`
}

// TestRequest asks for the tests of the solution.
type TestRequest struct {
	// Projects are looked at, beside those that the server takes for test projects.
	Projects []string `json:"projects"`
	// Known are the versions that the caller has.
	Known []string `json:"known"`
	// Settled waits for the restores and design-time builds that the latest changes call for.
	Settled bool `json:"settled"`
}

// Tests lists the tests in the code as it is now, with no build.
func (c *Client) Tests(ctx context.Context, request TestRequest) ([]TestProject, error) {
	return ask[[]TestProject](ctx, c, "tests", request)
}
