package netcoredbgmcp

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"time"

	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/uiauto"
)

// longestElementWait is in seconds.
const longestElementWait = 90

func (s *Layer) addUIReadTools() {
	host.Declare(s.UITools, host.Command[windowTreeArguments]{
		Tool: "ui_get_window_tree", Access: host.Reads, Run: reading(s, getWindowTree),
		Description: "The elements of the debugged program's main window, with its dialogs and open menus as " +
			"children. Each has automationId, name, controlType and its place on the screen. " +
			"The program must be running, as for all ui_ tools but ui_take_screenshot.",
	})
	host.Declare(s.UITools, host.Command[selector]{
		Tool: "ui_find_element", Access: host.Reads, Run: reading(s, findElement),
		Description: "Finds an element at any depth in any of the program's windows. Of several matches it gives the " +
			"likeliest, with alternatives; a miss lists the nearest candidates.",
	})
	host.Declare(s.UITools, host.Command[waitForArguments]{
		Tool: "ui_wait_for", Access: host.Reads, Run: reading(s, waitForElement),
		Description: "Waits for an element to exist, such as the first window after a start, a dialog or a result. " +
			"It ends at once if the program stops.",
	})
	host.Declare(s.UITools, host.Command[selector]{
		Tool: "ui_read_text", Access: host.Reads, Run: reading(s, readText),
		Description: "An element's text: its value, else its name, else the text inside it. source says which.",
	})
	host.Declare(s.UITools, host.Command[selector]{
		Tool: "ui_get_selected_item", Access: host.Reads, Run: reading(s, getSelectedItem),
		Description: "The first selected item of a list, grid, combo box or set of tabs, with index -1 if there is " +
			"none. indices lists all that are selected.",
	})
	host.Declare(s.UITools, host.Command[debug.Address]{
		Tool: "ui_get_focused_element", Access: host.Reads, Run: reading(s, getFocusedElement),
		Description: "The program's element that has the keyboard, and its value. The fields are empty if none has.",
	})
}

type windowTreeArguments struct {
	debug.Address
	MaxDepth    *int   `json:"max_depth,omitempty" jsonschema:"levels below the window; 3 by default"`
	MaxChildren *int   `json:"max_children,omitempty" jsonschema:"of each element; 50 by default"`
	RootID      string `json:"root_id,omitempty" jsonschema:"start at the element with this automationId"`
	XPath       string `json:"xpath,omitempty" jsonschema:"start at this element"`
}

func getWindowTree(ctx context.Context, c *uiCall, in windowTreeArguments) error {
	depth, depthErr := host.Bounded("max_depth", in.MaxDepth, 3, 0, uiauto.MostDepth)
	children, err := host.Bounded("max_children", in.MaxChildren, 50, 0, uiauto.MostElements)
	if err := cmp.Or(depthErr, err); err != nil {
		return err
	}
	tree, err := c.Tree(ctx, uiauto.Selector{RootID: in.RootID, XPath: in.XPath}, depth, children)
	if err != nil {
		return err
	}
	root, count := tree.Windows[0], 0
	var branch func(e *uiauto.Element) object
	branch = func(e *uiauto.Element) object {
		data := elementData(e)
		data["children"] = mapped(e.Children, branch)
		if e.ChildCount > len(e.Children) {
			data["truncated"] = true
		}
		count++
		return data
	}
	maps.Copy(c.data, foundData(root))
	maps.Copy(c.data, branch(root))
	c.say("%s, with %d elements.", root, count)
	if tree.Cut {
		c.say("Those marked truncated have more: raise max_depth or max_children, or give root_id.")
	}
	if tree.Lacking != "" {
		c.data["warning"] = tree.Lacking
		c.say("Only windows are listed, because %s. Use ui_take_screenshot, ui_click_at and ui_send_keys_focused.", tree.Lacking)
	}
	return nil
}

func findElement(ctx context.Context, c *uiCall, in selector) error {
	e, err := c.find(ctx, in.selector())
	if err == nil {
		maps.Copy(c.data, foundData(e))
		c.say("Found %s.", e)
	}
	return err
}

type waitForArguments struct {
	selector
	Timeout *float64 `json:"timeout,omitempty" jsonschema:"in seconds; 5 by default, and at most 90"`
}

func waitForElement(ctx context.Context, c *uiCall, in waitForArguments) error {
	started, seconds := time.Now(), min(max(*cmp.Or(in.Timeout, new(5.0)), 0), longestElementWait)
	wanted := in.selector.selector()
	matches, err := c.Await(ctx, wanted, debug.Seconds(seconds))
	if uiauto.Is(err, uiauto.CodeNotFound) {
		return fmt.Errorf("after %g s, %w", seconds, err)
	} else if err != nil {
		return err
	}
	element := foundData(matches[0])
	c.noteRivals(element, wanted, matches)
	c.data = object{"found": true, "elapsed": math.Round(time.Since(started).Seconds()*100) / 100, "element": element}
	c.say("Found %s.", matches[0])
	return nil
}

func readText(ctx context.Context, c *uiCall, in selector) error {
	e, err := c.find(ctx, in.selector())
	if err == nil {
		c.data["text"], c.data["source"], err = c.Text(ctx, e)
		c.say("Read %s.", e)
	}
	return err
}

func getSelectedItem(ctx context.Context, c *uiCall, in selector) error {
	e, err := c.find(ctx, in.selector())
	if err != nil {
		return err
	}
	selection, err := c.Selection(ctx, e)
	maps.Copy(c.data, identityData(cmp.Or(selection.First, &uiauto.Element{})))
	c.data["index"], c.data["indices"] = -1, append([]int{}, selection.Indices...)
	if len(selection.Indices) > 0 {
		c.data["index"] = selection.Indices[0]
	} else if selection.First != nil {
		c.data["index"] = nil
	}
	c.saySelected(selection)
	return err
}

func getFocusedElement(ctx context.Context, c *uiCall, _ debug.Address) error {
	e, value, err := c.Focused(ctx)
	c.data = identityData(cmp.Or(e, &uiauto.Element{}))
	c.data["value"] = value
	if e == nil {
		c.say("None of the program's elements has the keyboard.")
	} else {
		c.say("%s has the keyboard.", e)
	}
	return err
}
