package netcoredbgmcp

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strings"
	"unicode"

	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/uiauto"
)

const (
	returnsStop = " If that leads to a breakpoint or ends the program, the result is that stop."
	keySyntax   = " Text in any script is typed as it is. ^ is Ctrl, % Alt and + Shift, for the next key or (group): " +
		"^a, %{F4}, ^+s, +{TAB}. Named keys: {ENTER} {TAB} {ESC} {BACKSPACE} {DELETE} {INSERT} {SPACE} {UP} {DOWN} " +
		"{LEFT} {RIGHT} {HOME} {END} {PGUP} {PGDN} {APPS} {F1} to {F24}. {DOWN 3} repeats. {^} {%} {+} {{} type those characters."
)

func (s *Layer) addUIActionTools() {
	host.Declare(s.UITools, host.Command[selector]{
		Tool: "ui_set_focus", Access: host.Changes, Idempotent: true, Run: acting(s, setFocus),
		Description: "Brings the element's window to the front and gives the element the keyboard.",
	})
	host.Declare(s.UITools, host.Command[sendKeysArguments]{
		Tool: "ui_send_keys", Access: host.Changes, Run: acting(s, sendKeys),
		Description: "Focuses an element and types in it. Start with ^a to replace its text." + keySyntax + returnsStop,
	})
	host.Declare(s.UITools, host.Command[keysArguments]{
		Tool: "ui_send_keys_focused", Access: host.Changes,
		Run: acting(s, func(ctx context.Context, c *uiCall, in keysArguments) error {
			return sendKeys(ctx, c, sendKeysArguments{Keys: in.Keys})
		}),
		Description: "Types in whatever has the keyboard within the program. It needs no accessibility tree." +
			keySyntax + returnsStop,
	})
	host.Declare(s.UITools, host.Command[selector]{
		Tool: "ui_invoke", Access: host.Changes, Run: acting(s, invoke),
		Description: "Performs the action of a button, link or menu item without the mouse, so it may be covered or " +
			"in a closed menu. An element with none is clicked." + returnsStop,
	})
	host.Declare(s.UITools, host.Command[selector]{
		Tool: "ui_toggle", Access: host.Changes, Run: acting(s, toggle),
		Description: "Flips a check box, toggle button or switch, or chooses a radio button. newState is On, " +
			"Off or Indeterminate." + returnsStop,
	})
	host.Declare(s.UITools, host.Command[selectItemsArguments]{
		Tool: "ui_select_items", Access: host.Changes, Idempotent: true, Run: acting(s,
			selectItems), Enums: map[string][]string{"mode": {"replace", "add"}},
		Description: "Selects items of a list, grid, combo box or set of tabs by index, whether or not they are on " +
			"the screen." + returnsStop,
	})
	host.Declare(s.UITools, host.Command[fileDialogArguments]{
		Tool: "ui_file_dialog", Access: host.Changes, Run: acting(s, s.fileDialog),
		Description: "Completes the Open or Save dialog that the program is showing: enters the path, accepts, " +
			"and waits for it to close." + returnsStop,
	})
}

func setFocus(ctx context.Context, c *uiCall, in selector) error {
	e, err := c.find(ctx, in.selector())
	if err != nil {
		return err
	}
	c.data["focused"], c.data["method"] = true, "element_search"
	c.say("%s has the keyboard.", e)
	return c.Focus(ctx, e)
}

type keysArguments struct {
	debug.Address
	Keys string `json:"keys"`
}

type sendKeysArguments struct {
	selector
	Keys string `json:"keys"`
}

func sendKeys(ctx context.Context, c *uiCall, in sendKeysArguments) error {
	strokes, err := uiauto.ParseKeys(in.Keys)
	if err != nil {
		return err
	}
	c.data["sent"], c.data["keysSent"] = in.Keys, 0
	var field *uiauto.Element
	if wanted := in.selector.selector(); wanted.Empty() {
		c.data["target"] = "focused"
	} else {
		c.data["method"] = "element_search"
		field, err = c.find(ctx, wanted)
		if err != nil {
			return err
		} else if err := c.Focus(ctx, field); err != nil {
			return err
		}
	}
	sent, differs, err := c.TypeInto(ctx, field, strokes)
	c.data["keysSent"] = sent
	c.say("Sent %d of %d keys.", sent, len(strokes))
	if differs != "" {
		c.data["warning"] = fmt.Sprintf("The field does not hold that text, but %.200q.", differs)
		c.say("%s", c.data["warning"])
	}
	return err
}

func invoke(ctx context.Context, c *uiCall, in selector) error {
	e, err := c.find(ctx, in.selector())
	if err != nil {
		return err
	}
	maps.Copy(c.data, identityData(e))
	clicked, err := c.Invoke(ctx, e)
	c.data["invoked"], c.data["method"] = true, "InvokePattern"
	if clicked {
		c.data["method"] = "Click"
	}
	c.say("Invoked %s.", e)
	return err
}

func toggle(ctx context.Context, c *uiCall, in selector) error {
	e, err := c.find(ctx, in.selector())
	if err != nil {
		return err
	}
	maps.Copy(c.data, identityData(e))
	state, err := c.Toggle(ctx, e)
	c.data["toggled"], c.data["newState"] = true, orNull(state)
	c.say("Toggled %s.", e)
	return err
}

type selectItemsArguments struct {
	selector
	Indices []int  `json:"indices" jsonschema:"counted from 0"`
	Mode    string `json:"mode,omitempty" jsonschema:"replace the selection, which is the default, or add to it"`
}

func selectItems(ctx context.Context, c *uiCall, in selectItemsArguments) error {
	e, err := c.find(ctx, in.selector.selector())
	if err != nil {
		return err
	}
	distinct := map[int]bool{}
	for _, index := range in.Indices {
		distinct[index] = true
	}
	maps.Copy(c.data, object{
		"selected": len(distinct), "indices": append([]int{}, in.Indices...), "mode": cmp.Or(in.Mode,
			"replace"), "method": "pattern",
	})
	selection, err := c.Select(ctx, e, in.Indices, in.Mode == "add")
	if err == nil {
		c.saySelected(selection)
	}
	return err
}

func (c *uiCall) saySelected(selection uiauto.Selection) {
	switch {
	case !selection.Partial:
		c.say("%d of %d items are selected.", len(selection.Indices), selection.Items)
	case selection.First != nil && len(selection.Indices) == 0:
		c.say("%s is selected. The list offers only the rows that it has drawn, so its index is not known.", selection.First)
	default:
		c.say("Selected: %v. The list offers only the rows that it has drawn, so nothing is known of the others.", selection.Indices)
	}
}

type fileDialogArguments struct {
	debug.Address
	Path         string `json:"path" jsonschema:"absolute, or relative to the workspace"`
	AcceptButton string `json:"accept_button,omitempty" jsonschema:"the button's name; by default Open, Save, OK or Select"`
}

func (s *Layer) fileDialog(ctx context.Context, c *uiCall, in fileDialogArguments) error {
	if in.Path == "" || strings.ContainsFunc(in.Path, unicode.IsControl) {
		return host.Fail(host.CodeInvalidArgument, "path %q is no file's name", in.Path)
	}
	path := s.host.Abs(in.Path)
	outcome, err := c.CompleteFileDialog(ctx, path, in.AcceptButton)
	c.data = object{
		"completed": outcome.ButtonMethod != "" && !outcome.Asks, "path": in.Path, "editMethod": outcome.EditMethod,
		"buttonMethod": outcome.ButtonMethod,
	}
	c.say("Entered %s.", s.host.Rel(path))
	if outcome.Asks {
		c.say("The dialog is still open, and asks something in another window, as before overwriting: " +
			"see ui_take_annotated_screenshot.")
	}
	return err
}
