package roslyn

import "context"

// Completions are the words that fit at a position.
type Completions struct {
	// Items match the word so far, best first.
	Items []Completion `json:"items"`
	// Incomplete says that items were left out: ask again as the word grows.
	Incomplete bool `json:"incomplete"`
	// Suggestion says that a new name may be meant, so only an explicit choice should accept an item.
	Suggestion bool `json:"suggestion"`
}

// Completion is one entry of a completion list.
type Completion struct {
	// ID names the item to [Client.Describe] and [Client.Accept].
	ID    string `json:"id"`
	Label string `json:"label"`
	// Filter is the text to match typing against.
	Filter string `json:"filter"`
	// Kind is that of a [Symbol], or keyword or text.
	Kind string `json:"kind"`
	// Detail is the namespace that accepting the item imports, if any.
	Detail string `json:"detail"`
}

// Acceptance is what choosing a completion does.
type Acceptance struct {
	// Edits include any using directive that the item needs.
	Edits []Edit `json:"edits"`
	// Cursor is where the cursor belongs once they are applied.
	Cursor Position `json:"cursor"`
}

// Hover describes a symbol. Signature is empty where there is none.
type Hover struct {
	Signature     string `json:"signature"`
	Documentation string `json:"documentation"`
}

// SignatureHelp lists the overloads of the call around a position, if any.
type SignatureHelp struct {
	Signatures []Signature `json:"signatures"`
	// Active indexes Signatures.
	Active int `json:"active"`
}

// Signature is one overload.
type Signature struct {
	Label         string      `json:"label"`
	Documentation string      `json:"documentation"`
	Parameters    []Parameter `json:"parameters"`
	// ActiveParameter indexes Parameters, and is -1 past the last.
	ActiveParameter int `json:"active_parameter"`
}

// Parameter is one parameter of an overload. Its Label is part of the signature's.
type Parameter struct {
	Label         string `json:"label"`
	Documentation string `json:"documentation"`
}

// Token is a name on one line, with what it means.
type Token struct {
	Line      int `json:"line"`
	Column    int `json:"column"`
	EndColumn int `json:"end_column"`
	// Kind is that of a [Symbol], or type_parameter, keyword, control or inactive. In Razor it may also be
	// string, number, comment or plain.
	Kind string `json:"kind"`
}

// Fix is a quick fix or a refactoring on offer.
type Fix struct {
	// ID names it to [Client.FixEdits], until fixes are next asked for.
	ID    string `json:"id"`
	Title string `json:"title"`
	// Diagnostic is the id of the diagnostic that it mends; empty for a refactoring.
	Diagnostic string `json:"diagnostic"`
}

// FixResult is what a fix does. An edit of a file that does not exist is its whole text.
type FixResult struct {
	Edits []Edit `json:"edits"`
	// Name is set if the fix makes up a name, and says where that stands once the edits are made.
	Name *Position `json:"name"`
}

// Renamed is what a rename does.
type Renamed struct {
	Edits []Edit `json:"edits"`
	Moves []Move `json:"moves"`
	// Unreached lists the lines, as file:line, that may use the name but cannot be changed, such as those of XAML.
	Unreached []string `json:"unreached"`
}

// Move gives a file the name of a renamed type. It is Required for a component, which takes its name from its file.
type Move struct {
	From     string `json:"from"`
	To       string `json:"to"`
	Required bool   `json:"required"`
}

// Complete lists what can be typed at a position.
func (c *Client) Complete(ctx context.Context, at Position) (Completions, error) {
	return ask[Completions](ctx, c, "complete", at)
}

// Describe gives the signature and documentation of an item of a recent completion list.
func (c *Client) Describe(ctx context.Context, id string) (Hover, error) {
	return ask[Hover](ctx, c, "describe_completion", fields{"id": id})
}

// Accept gives the edits that put an item in place of the word before the cursor,
// which may have grown since the item was listed.
func (c *Client) Accept(ctx context.Context, cursor Position, id string) (Acceptance, error) {
	return ask[Acceptance](ctx, c, "accept_completion", struct {
		Position
		ID string `json:"id"`
	}{cursor, id})
}

// SignatureHelp describes the call whose arguments hold a position.
func (c *Client) SignatureHelp(ctx context.Context, at Position) (SignatureHelp, error) {
	return ask[SignatureHelp](ctx, c, "signature_help", at)
}

// Hover describes the symbol at a position.
func (c *Client) Hover(ctx context.Context, at Position) (Hover, error) {
	return ask[Hover](ctx, c, "hover", at)
}

// Classify says what the names on some lines mean; both lines are included.
func (c *Client) Classify(ctx context.Context, file string, line, endLine int) ([]Token, error) {
	return ask[[]Token](ctx, c, "classify", fields{"file": file, "line": line, "end_line": endLine})
}

// Rename gives the edits that rename the symbol at a position throughout the
// solution. It fails if the name is not valid or would break the code.
func (c *Client) Rename(ctx context.Context, at Position, name string) (Renamed, error) {
	return ask[Renamed](ctx, c, "rename", struct {
		Position
		Name string `json:"name"`
	}{at, name})
}

// Fixes lists the quick fixes for the lines of a selection, then the refactorings for it.
func (c *Client) Fixes(ctx context.Context, selection Span) ([]Fix, error) {
	return ask[[]Fix](ctx, c, "fixes", selection)
}

// FixEdits works out what a fix does.
func (c *Client) FixEdits(ctx context.Context, id string) (FixResult, error) {
	return ask[FixResult](ctx, c, "fix_edits", fields{"id": id})
}

// DocTags gives the opening tags, other than summary, of the documentation comment that is being written at a position.
func (c *Client) DocTags(ctx context.Context, at Position) ([]string, error) {
	return ask[[]string](ctx, c, "doc_tags", at)
}

// Format gives the edits that format a span by its .editorconfig. A span with
// only a File stands for the whole file.
func (c *Client) Format(ctx context.Context, span Span) ([]Edit, error) {
	return ask[[]Edit](ctx, c, "format", span)
}
