package roslyn

import (
	"context"

	"flightdeck/internal/graph"
)

// FileVersions is a file's text in the base and now. A text is nil where the file does not exist.
type FileVersions struct {
	File   string  `json:"file"`
	Before *string `json:"before"`
	After  *string `json:"after"`
}

// Declared is a declaration in one version. Line and Column are those of its name. Its text, with its comments, goes
// from FirstLine to LastLine. For a type, that is only the header.
type Declared struct {
	Symbol    string `json:"symbol"`
	Signature string `json:"signature"`
	File      string `json:"file"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	FirstLine int    `json:"first_line"`
	LastLine  int    `json:"last_line"`
}

// ChangedMember is a member or a type that differs between the versions.
type ChangedMember struct {
	// ID stays the same until the member changes again.
	ID    string `json:"id"`
	Label string `json:"label"`
	Kind  string `json:"kind"`
	// Change is the greatest of added, removed, renamed, moved, signature, body and cosmetic that applies. Also has the others.
	Change string   `json:"change"`
	Also   []string `json:"also"`
	// Note says what the text does not show.
	Note string `json:"note"`
	// Before is nil for an added member, and After for a removed one.
	Before *Declared `json:"before"`
	After  *Declared `json:"after"`
	// Statements are the present lines that can run, if the member is new or its body has changed.
	Statements []int    `json:"statements"`
	Callers    []Caller `json:"callers"`
}

// Caller is a member that calls another, or uses a type or a field. Its place is that of the first use.
type Caller struct {
	Symbol string `json:"symbol"`
	Label  string `json:"label"`
	Position
}

// ChangedFile is a change of a source file that lies outside its members.
type ChangedFile struct {
	File     string `json:"file"`
	Cosmetic bool   `json:"cosmetic"`
	Note     string `json:"note"`
}

// ChangedDependency is a dependency between two types that was added or removed.
type ChangedDependency struct {
	From   string `json:"from"`
	To     string `json:"to"`
	Change string `json:"change"`
	// Cycle marks an added dependency that is a part of a cycle.
	Cycle bool `json:"cycle"`
	// FromID and ToID are the types' ids in the solution map.
	FromID string `json:"from_id,omitempty"`
	ToID   string `json:"to_id,omitempty"`
}

// Changes is what a change has done to the solution.
type Changes struct {
	Members      []ChangedMember     `json:"members"`
	Files        []ChangedFile       `json:"files"`
	Dependencies []ChangedDependency `json:"dependencies"`
	// Types are the ids, in the solution map, of the types whose meaning has changed.
	Types []string `json:"types"`
	// Unknown are the source files that no project compiles.
	Unknown []string `json:"unknown"`
}

// FlowPair is the flow of a member, or of an accessor, local function or handler in it. A version that lacks it has no nodes.
type FlowPair struct {
	Before graph.Map `json:"before"`
	After  graph.Map `json:"after"`
}

// ChangeDetail is what there is to know of one changed member beyond its entry in the list.
type ChangeDetail struct {
	Flows   []FlowPair `json:"flows"`
	Callers []Caller   `json:"callers"`
}

// Changes compares two versions of some source files. A project file is among them if it was added or removed.
func (c *Client) Changes(ctx context.Context, files []FileVersions, callers bool) (Changes, error) {
	return ask[Changes](ctx, c, "changes", fields{"files": files, "callers": callers})
}

// ChangeDetail describes the member with an id in the answer of [Client.Changes] for these files. The key stands for the
// files, so that they are sent only once.
func (c *Client) ChangeDetail(ctx context.Context, key string, files []FileVersions, id string) (ChangeDetail, error) {
	type answer struct {
		Known bool `json:"known"`
		ChangeDetail
	}
	found, err := ask[answer](ctx, c, "change_detail", fields{"key": key, "id": id})
	if err == nil && !found.Known {
		found, err = ask[answer](ctx, c, "change_detail", fields{"key": key, "id": id, "files": files})
	}
	return found.ChangeDetail, err
}

// ChangesOnDisk counts the times that the disk has changed the solution. Unlike [Client.CatchUp], it does not look for more.
func (c *Client) ChangesOnDisk(ctx context.Context) (int, error) {
	answer, err := askAsIs[struct{ Changes int }](ctx, c, "changes_on_disk", fields{})
	return answer.Changes, err
}
