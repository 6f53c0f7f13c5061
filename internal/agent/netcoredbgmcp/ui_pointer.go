package netcoredbgmcp

import (
	"cmp"
	"context"
	"image"

	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/uiauto"
)

// mostNotches keeps one call from scrolling for minutes.
const mostNotches = 500

var wheels = map[string]uiauto.Button{
	"up": uiauto.WheelUp, "down": uiauto.WheelDown, "left": uiauto.WheelLeft, "right": uiauto.WheelRight,
}

func (s *Layer) addUIPointerTools() {
	const guarded = " The element is scrolled into view and its window raised; if another program still covers it, nothing is sent."
	click := func(name, done, description string, button uiauto.Button, times int) {
		host.Declare(s.UITools, host.Command[selector]{
			Tool: name, Access: host.Changes, Description: description + guarded + returnsStop,
			Run: acting(s, func(ctx context.Context, c *uiCall, in selector) error {
				e, err := c.find(ctx, in.selector())
				if err != nil {
					return err
				}
				at, err := c.Click(ctx, e, button, times)
				c.data[done], c.data["method"], c.data["position"] = true, "element_search", pointData(at)
				c.say("Clicked %s.", e)
				return err
			}),
		})
	}
	click("ui_click", "clicked", "Clicks an element with the mouse.", uiauto.LeftButton, 1)
	click("ui_right_click", "right_clicked", "Clicks an element with the right button, as for its context menu.",
		uiauto.RightButton, 1)
	click("ui_double_click", "double_clicked", "Double-clicks an element.", uiauto.LeftButton, 2)
	host.Declare(s.UITools, host.Command[clickAtArguments]{
		Tool: "ui_click_at", Access: host.Changes, Run: acting(s, clickAt),
		Description: "Clicks a point of the screen, which must be in one of the program's windows. " +
			"It needs no accessibility tree. A screenshot's pixel (px, py) is at x = origin.x + px / scale, " +
			"y = origin.y + py / scale." + returnsStop,
	})
	host.Declare(s.UITools, host.Command[scrollArguments]{
		Tool: "ui_scroll", Access: host.Changes, Run: acting(s, scroll), Enums: map[string][]string{
			"direction": {"up", "down", "left", "right"},
		},
		Description: "Turns the mouse wheel over an element.",
	})
	host.Declare(s.UITools, host.Command[dragArguments]{
		Tool: "ui_drag", Access: host.Changes, Run: acting(s, drag),
		Description: "Drags with the left button. Each end is an element or a point of the screen, " +
			"and must be in the program's windows." + returnsStop,
	})
}

type clickAtArguments struct {
	debug.Address
	X int `json:"x"`
	Y int `json:"y"`
}

func clickAt(ctx context.Context, c *uiCall, in clickAtArguments) error {
	at := image.Pt(in.X, in.Y)
	c.data = object{"clicked": true, "position": pointData(at)}
	c.say("Clicked at %v.", at)
	return c.ClickAt(ctx, at)
}

type scrollArguments struct {
	selector
	Direction string `json:"direction,omitempty" jsonschema:"down by default"`
	Amount    *int   `json:"amount,omitempty" jsonschema:"notches of the wheel; 3 by default"`
}

func scroll(ctx context.Context, c *uiCall, in scrollArguments) error {
	amount, err := host.Bounded("amount", in.Amount, 3, 1, mostNotches)
	if err != nil {
		return err
	}
	e, err := c.find(ctx, in.selector.selector())
	if err != nil {
		return err
	}
	direction := cmp.Or(in.Direction, "down")
	c.data["scrolled"], c.data["direction"], c.data["amount"] = true, direction, amount
	c.say("Scrolled %s %s.", e, direction)
	return c.Scroll(ctx, e, wheels[direction], amount)
}

type dragArguments struct {
	debug.Address
	FromAutomationID string `json:"from_automation_id,omitempty" jsonschema:"an automationId or name, in place of from_x and from_y"`
	ToAutomationID   string `json:"to_automation_id,omitempty" jsonschema:"an automationId or name, in place of to_x and to_y"`
	FromX            *int   `json:"from_x,omitempty"`
	FromY            *int   `json:"from_y,omitempty"`
	ToX              *int   `json:"to_x,omitempty"`
	ToY              *int   `json:"to_y,omitempty"`
}

func drag(ctx context.Context, c *uiCall, in dragArguments) error {
	end := func(which, id string, x, y *int) (target uiauto.Target, err error) {
		switch {
		case x != nil && y != nil:
			target.Point = image.Pt(*x, *y)
		case id != "":
			target.Element, err = c.find(ctx, uiauto.Selector{AutomationID: id})
		default:
			err = host.Fail(host.CodeInvalidArgument, "give %s_automation_id, or both %[1]s_x and %[1]s_y", which)
		}
		return target, err
	}
	source, sourceErr := end("from", in.FromAutomationID, in.FromX, in.FromY)
	target, err := end("to", in.ToAutomationID, in.ToX, in.ToY)
	if err := cmp.Or(sourceErr, err); err != nil {
		return err
	}
	from, to, err := c.Drag(ctx, source, target)
	c.data["dragged"], c.data["from"], c.data["to"] = true, pointData(from), pointData(to)
	c.say("Dragged from %v to %v.", from, to)
	return err
}
