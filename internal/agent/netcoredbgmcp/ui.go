package netcoredbgmcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"strings"

	"flightdeck/dap"
	"flightdeck/internal/cockpit/appui"
	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/uiauto"
)

// mostAlternatives are named beside the best of several matches.
const mostAlternatives = 3

func (s *Layer) addUITools() {
	s.addUIReadTools()
	s.addUIActionTools()
	s.addUIPointerTools()
	s.addUIScreenshotTools()
}

// uiActions are of use while a program with windows runs.
var uiActions = []string{
	"ui_wait_for", "ui_get_window_tree", "ui_take_annotated_screenshot", "ui_take_screenshot", "ui_click", "ui_send_keys",
	"add_breakpoint", "wait_for_stop", "get_output", "stop_debug",
}

// selector is the arguments that pick out an element.
type selector struct {
	debug.Address
	AutomationID string `json:"automation_id,omitempty" jsonschema:"the element's automationId, or its name if no element has this id"`
	Name         string `json:"name,omitempty" jsonschema:"its label or title"`
	ControlType  string `json:"control_type,omitempty" jsonschema:"such as Button, Edit, CheckBox, ComboBox, DataGrid, DataItem, MenuItem or Window"`
	RootID       string `json:"root_id,omitempty" jsonschema:"search only inside the element with this automationId"`
	XPath        string `json:"xpath,omitempty" jsonschema:"such as //Button[@Name='Save'] or //DataGrid/DataItem[3]"`
}

func (in selector) selector() uiauto.Selector {
	return uiauto.Selector{
		AutomationID: in.AutomationID, Name: in.Name, ControlType: in.ControlType, RootID: in.RootID, XPath: in.XPath,
	}
}

// uiCall is a call to a ui_* tool, with the program's windows and the result so far.
// A stop may cut an action short, so its handler fills in data before it looks at an error.
type uiCall struct {
	*uiauto.Program
	session *debug.Session
	data    object
	said    []string
}

func (c *uiCall) say(format string, args ...any) {
	c.said = append(c.said, fmt.Sprintf(format, args...))
}

func (c *uiCall) find(ctx context.Context, s uiauto.Selector) (*uiauto.Element, error) {
	matches, err := c.Find(ctx, s)
	if err != nil {
		return nil, err
	}
	c.noteRivals(c.data, s, matches)
	return matches[0], nil
}

// noteRivals says which other elements a selector would have fitted.
func (c *uiCall) noteRivals(data object, s uiauto.Selector, matches []*uiauto.Element) {
	if s.XPath != "" {
		data["matchCount"] = len(matches)
	}
	if len(matches) == 1 {
		return
	}
	data["ambiguous"], data["candidateCount"] = true, len(matches)
	data["alternatives"] = mapped(matches[1:min(len(matches), 1+mostAlternatives)], candidateData)
	data["warning"] = fmt.Sprintf("%d elements match, and the likeliest was taken. Add root_id or xpath to choose another.", len(matches))
	c.say("%s", data["warning"])
}

// reading makes a handler that asks the running program something.
func reading[In interface{ SessionName() string }](
	s *Layer, run func(context.Context, *uiCall, In) error,
) func(context.Context, host.Call, In) (host.Result, error) {
	return inSession(s, func(ctx context.Context, call debugCall, in In) (host.Result, error) {
		c := &uiCall{session: call.Session, data: object{}}
		err := s.appUI.Read(ctx, call.Session, func(ctx context.Context, program *uiauto.Program) error {
			c.Program = program
			return run(ctx, c, in)
		})
		return s.uiReply(c, err)
	})
}

// acting makes a handler that sends the program input, and returns the stop or exit that it leads to.
func acting[In interface{ SessionName() string }](
	s *Layer, run func(context.Context, *uiCall, In) error,
) func(context.Context, host.Call, In) (host.Result, error) {
	return inSession(s, func(ctx context.Context, call debugCall, in In) (host.Result, error) {
		c := &uiCall{session: call.Session, data: object{}}
		acted, err := s.appUI.Act(ctx, call.Session, func(ctx context.Context, program *uiauto.Program) error {
			c.Program = program
			return run(ctx, c, in)
		})
		if acted.Busy {
			c.say("The program is still busy with it: wait_for_stop, or ui_wait_for its result.")
		}
		if !acted.Halted {
			return s.uiReply(c, err)
		}
		answer := s.describeStop(call.Get(), false)
		c.say("%s", answer.Message)
		if acted.Cut {
			c.data["interrupted"] = true
			c.say("That came before the action was over, and any input that was left has not been sent.")
		}
		answer.Data, answer.Message = c.data, strings.Join(c.said, " ")
		return answer, nil
	})
}

func (s *Layer) uiReply(c *uiCall, err error) (host.Result, error) {
	state := c.session.Get()
	answer := host.Result{Message: strings.Join(c.said, " "), Data: c.data}
	if state.Phase == dap.Running {
		answer.Next = uiActions
	}
	if failure, ok := errors.AsType[*uiauto.Error](err); ok && failure.Code == uiauto.CodeNotFound {
		answer.Fields = object{"found": false, "candidates": mapped(failure.Nearest, candidateData)}
	} else if host.Code(err) == appui.CodePaused && state.Stop != nil {
		answer.Fields, answer.Next = s.describeStop(state, false).Fields, []string{
			"continue_execution", "get_stop_context", "ui_take_screenshot",
		}
	}
	return answer, err
}

func identityData(e *uiauto.Element) object {
	return object{"automationId": e.AutomationID, "name": e.Name, "controlType": e.ControlType}
}

func candidateData(e *uiauto.Element) object {
	data := identityData(e)
	data["parentDesc"] = ""
	if e.Parent != nil {
		data["parentDesc"] = e.Parent.String()
	}
	return data
}

// elementData has the fields of both of netcoredbg-mcp's back ends, and so its place twice.
func elementData(e *uiauto.Element) object {
	data, r := identityData(e), e.Bounds
	data["className"], data["childCount"] = e.ClassName, e.ChildCount
	data["rect"], data["rectangle"] = rectData(r), object{"left": r.Min.X, "top": r.Min.Y, "right": r.Max.X, "bottom": r.Max.Y}
	data["isEnabled"], data["isVisible"], data["hasKeyboardFocus"] = e.Enabled, !e.Visible().Empty(), e.Focused
	if e.ToggleState != "" {
		data["toggleState"] = e.ToggleState
	}
	return data
}

func foundData(e *uiauto.Element) object {
	data := elementData(e)
	data["found"], data["patterns"] = true, append([]string{}, e.Patterns...)
	return data
}

func rectData(r image.Rectangle) object {
	return object{"x": r.Min.X, "y": r.Min.Y, "width": r.Dx(), "height": r.Dy()}
}

func pointData(p image.Point) object { return object{"x": p.X, "y": p.Y} }

// captionOf is the shortest way to name an element.
func captionOf(e *uiauto.Element) string { return cmp.Or(e.Name, e.AutomationID, e.ControlType) }
