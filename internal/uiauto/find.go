package uiauto

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"regexp"
	"slices"
	"strings"
	"time"
)

// mostNearest is how many similar elements are suggested when a search finds nothing.
const mostNearest = 5

// rowSteps matches a path or a control type that may lead to a row or a cell.
var rowSteps = regexp.MustCompile(`(?i)DataItem|TreeItem|Text|Label|CheckBox|table |\*|node\(`)

// Selector picks out elements. An element must match every field that is set.
type Selector struct {
	AutomationID, Name, ControlType string
	// RootID keeps the search inside the element with that automation id.
	RootID string
	XPath  string
}

// Empty reports whether the selector asks for nothing.
func (s Selector) Empty() bool { return s == Selector{} }

func (s Selector) String() string {
	var parts []string
	for _, part := range [][2]string{
		{"automation_id", s.AutomationID}, {"name", s.Name}, {"control_type", s.ControlType}, {"xpath", s.XPath},
		{"root_id", s.RootID},
	} {
		if part[1] != "" {
			parts = append(parts, fmt.Sprintf("%s %q", part[0], part[1]))
		}
	}
	return strings.Join(parts, ", ")
}

// Find returns the elements that match, with the likeliest first. It fails if there is none.
func (p *Program) Find(ctx context.Context, s Selector) ([]*Element, error) {
	if s.Empty() {
		return nil, Fail(CodeInvalid, "give at least one of automation_id, name, control_type and xpath")
	} else if s == (Selector{RootID: s.RootID}) {
		s = Selector{AutomationID: s.RootID}
	}
	query, err := compileXPath(s.XPath)
	if err != nil {
		return nil, err
	}
	// The rows of long lists that are out of view cost the most to read, so they are read only if they can affect the
	// result.
	passes := []limits{everyday}
	if query != nil && rowSteps.MatchString(s.XPath) { // a position in the path counts those rows too
		passes = []limits{whole}
	} else if s.Name != "" && (s.ControlType == "" || rowSteps.MatchString(s.ControlType)) {
		passes = append(passes, whole)
	}
	for i := 0; ; i++ {
		tree, err := p.read(ctx, passes[i])
		if err != nil {
			return nil, err
		}
		more := tree.Cut && i < len(passes)-1
		tree.Cut = tree.Cut && passes[i] == whole
		if matches, err := s.search(ctx, tree, query); !Is(err, CodeNotFound) || !more {
			return matches, err
		}
	}
}

// Await is like Find, but waits for the element to appear.
func (p *Program) Await(ctx context.Context, s Selector, patience time.Duration) (matches []*Element, err error) {
	_, fault := Poll(ctx, patience, func() (bool, error) {
		if windows, fault := p.desktop.Windows(); len(windows) == 0 && !s.Empty() {
			err = Fail(CodeNotFound, "the program has no window")
			return false, fault
		}
		matches, err = p.Find(ctx, s)
		return !slices.ContainsFunc([]string{CodeNotFound, CodeNoTree, CodeNoWindow, CodeNotResponding},
			func(code string) bool { return Is(err, code) }), nil
	})
	return matches, cmp.Or(fault, err)
}

func (s Selector) search(ctx context.Context, tree Tree, query *xpathQuery) ([]*Element, error) {
	scope := tree.Windows
	if s.RootID != "" {
		roots, err := Selector{AutomationID: s.RootID}.search(ctx, tree, nil)
		if err != nil {
			return nil, fmt.Errorf("root_id: %w", err)
		}
		scope = roots[:1]
	}
	candidates := slices.Collect(all(scope...))
	if query != nil {
		var err error
		candidates, err = query.evaluate(ctx, scope)
		if err != nil {
			return nil, err
		}
	}
	// Many programs set no ids, so if no id matches, a name is accepted in its place.
	for _, exact := range []bool{true, false} {
		if matches := slices.DeleteFunc(slices.Clone(candidates), func(e *Element) bool {
			return !s.matches(e, exact)
		}); len(matches) > 0 {
			if query == nil { // the results of an XPath keep their own order
				matches = rank(matches)
			}
			return matches, nil
		}
	}
	return nil, s.miss(tree, scope, query)
}

func (s Selector) matches(e *Element, exact bool) bool {
	id, name := s.AutomationID == e.AutomationID, s.Name == e.Name
	if !exact {
		id, name = id || s.AutomationID == e.Name, name || e.Name != "" && plain(s.Name) == plain(e.Name)
	}
	return (id || s.AutomationID == "") && (name || s.Name == "") && (s.ControlType == "" || isType(e, s.ControlType))
}

// plain removes the letter case and the surrounding punctuation from a label, so that they do not affect a match.
func plain(name string) string { return strings.ToLower(strings.Trim(name, " \t\n:.…_&")) }

// typeAliases are the toolkits' own words for control types.
var typeAliases = map[string][]string{
	"textbox": {"Edit"}, "entry": {"Edit"}, "label": {"Text"}, "textblock": {"Text"}, "togglebutton": {"Button"},
	"link":    {"Hyperlink"},
	"listbox": {"List"}, "listboxitem": {"ListItem"}, "listview": {"List", "DataGrid"}, "treeview": {"Tree", "DataGrid"},
	"table": {"DataGrid"}, "dialog": {"Window"}, "tabcontrol": {"Tab"},
}

func isType(e *Element, controlType string) bool {
	return strings.EqualFold(e.ControlType, controlType) || strings.EqualFold(e.ClassName, controlType) ||
		e.is(typeAliases[strings.ToLower(controlType)]...)
}

// rank puts first the element that a person would mean, which is one that is visible, usable and in the front window.
func rank(matches []*Element) []*Element {
	// A row and the cell that names it count as one match, and so do a button and its label.
	matched := map[*Element]bool{}
	for _, e := range matches {
		matched[e] = true
	}
	matches = slices.DeleteFunc(matches, func(e *Element) bool {
		return matched[e.Parent] && e.is("Text") && e.Name == e.Parent.Name
	})
	merits := map[*Element][]int{}
	for _, e := range matches {
		inCombo := e.Parent != nil && e.Parent.is("ComboBox")
		merits[e] = []int{
			demerit(e.Visible().Empty()), demerit(!e.Enabled), demerit(!e.interactive()), e.place.rank,
			demerit(inCombo), len(slices.Collect(e.ancestors())),
		}
	}
	slices.SortStableFunc(matches, func(a, b *Element) int { return slices.Compare(merits[a], merits[b]) })
	return distinct(matches)
}

// distinct drops the elements that are in the tree twice. An open drop-down list, for example, is both in its combo box
// and a window of its own.
func distinct(elements []*Element) []*Element {
	type look struct {
		name, controlType string
		bounds            image.Rectangle
	}
	seen := map[look]bool{}
	return slices.DeleteFunc(elements, func(e *Element) bool {
		key := look{e.Name, e.ControlType, e.Bounds}
		repeat := seen[key] && e.inMenu() && !e.Visible().Empty()
		seen[key] = true
		return repeat
	})
}

func demerit(fault bool) int {
	if fault {
		return 1
	}
	return 0
}

func (e *Element) interactive() bool {
	return e.is("Button", "CheckBox", "ComboBox", "DataItem", "Document", "Edit", "HeaderItem", "Hyperlink", "ListItem",
		"MenuItem",
		"RadioButton", "Slider", "Spinner", "SplitButton", "TabItem", "TreeItem")
}

func (s Selector) miss(tree Tree, scope []*Element, query *xpathQuery) error {
	if tree.Lacking != "" {
		return Fail(CodeNoTree,
			"nothing has %s, because %s. Use ui_take_screenshot, ui_click_at and ui_send_keys_focused", s, tree.Lacking)
	}
	failure := &Error{Code: CodeNotFound, Message: fmt.Sprintf("no element has %s", s), Nearest: s.nearest(scope, query)}
	if tree.Cut {
		failure.Message += fmt.Sprintf(" among the first %d", MostElements)
	}
	for i, e := range failure.Nearest {
		failure.Message += []string{". The nearest: ", "; "}[min(i, 1)] + e.String()
	}
	return failure
}

func (s Selector) nearest(scope []*Element, query *xpathQuery) []*Element {
	words, controlType := []string{s.AutomationID, s.Name}, s.ControlType
	if query != nil {
		words, controlType = append(words, query.literals()...), cmp.Or(controlType, query.lastStep())
	}
	candidates, scores := slices.Collect(all(scope...)), map[*Element]float64{}
	for _, e := range candidates {
		for _, word := range words {
			scores[e] += max(likeness(word, e.AutomationID), likeness(word, e.Name))
		}
		if controlType != "" {
			scores[e] += max(likeness(controlType, e.ControlType), float64(demerit(isType(e, controlType)))) / 2
		}
		if e.interactive() {
			scores[e] += 0.05
		}
	}
	slices.SortStableFunc(candidates, func(a, b *Element) int { return cmp.Compare(scores[b], scores[a]) })
	return candidates[:min(mostNearest, len(candidates))]
}

// likeness is the share of adjacent pairs of letters that two texts have in common. It tolerates typing mistakes, and
// words in another order, as in btnSave for saveButton.
func likeness(a, b string) float64 {
	if a == "" || b == "" {
		return 0
	}
	pairs := func(text string) (list [][2]rune) {
		last := ' '
		for _, r := range strings.ToLower(text) + " " {
			list, last = append(list, [2]rune{last, r}), r
		}
		return list
	}
	ours, theirs, left, shared := pairs(a), pairs(b), map[[2]rune]int{}, 0
	for _, pair := range ours {
		left[pair]++
	}
	for _, pair := range theirs {
		left[pair]--
		if left[pair] >= 0 {
			shared++
		}
	}
	return 2 * float64(shared) / float64(len(ours)+len(theirs))
}
