package netcoredbgmcp

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"

	"flightdeck/internal/cockpit/appui"
	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/uiauto"
)

// Models scale down a picture that is wider than screenshotWidth, so more is wasted.
const screenshotWidth, screenshotQuality = 1568, 80

func (s *Layer) addUIScreenshotTools() {
	formats := map[string][]string{"format": {"png", "jpeg", "webp"}}
	host.Declare(s.UITools, host.Command[screenshotArguments]{
		Tool: "ui_take_screenshot", Access: host.Reads, Run: inSession(s, s.takeScreenshot), Enums: formats,
		Description: "A picture of the debugged program's front window, with its dialogs and menus, " +
			"and nothing of any other program. It needs no accessibility tree. A paused program shows what it painted last.",
	})
	host.Declare(s.UITools, host.Command[annotatedArguments]{
		Tool: "ui_take_annotated_screenshot", Access: host.Reads, Run: inSession(s, s.takeAnnotatedScreenshot), Enums: formats,
		Description: "A screenshot on which each element that can be used has a red box and a number, " +
			"with a list of them. Click one with ui_click_annotated.",
	})
	host.Declare(s.UITools, host.Command[clickAnnotatedArguments]{
		Tool: "ui_click_annotated", Access: host.Changes, Run: acting(s, s.clickAnnotated),
		Description: "Clicks the element that has this number on the last annotated screenshot, wherever it is by now." +
			returnsStop,
	})
}

type screenshotArguments struct {
	debug.Address
	MaxWidth *int   `json:"max_width,omitempty" jsonschema:"in pixels; 1568 by default"`
	Format   string `json:"format,omitempty" jsonschema:"png by default"`
}

func (in screenshotArguments) width() (int, error) {
	return host.Bounded("max_width", in.MaxWidth, positiveVariable("NETCOREDBG_SCREENSHOT_MAX_WIDTH", screenshotWidth),
		1, math.MaxInt16)
}

func (s *Layer) takeScreenshot(ctx context.Context, call debugCall, in screenshotArguments) (host.Result, error) {
	c := &uiCall{session: call.Session, data: object{}}
	width, err := in.width()
	if err != nil {
		return host.Result{}, err
	}
	shot, err := s.appUI.Capture(ctx, call.Session, width)
	if err != nil {
		return s.uiReply(c, err)
	}
	c.say("The window %q.", shot.Title)
	if shot.Paused {
		c.say("The program is paused and cannot repaint, so this is what it showed last, with grey where it is covered.")
	}
	return s.pictureReply(c, shot, in.Format)
}

type annotatedArguments struct {
	screenshotArguments
	MaxDepth        *int  `json:"max_depth,omitempty" jsonschema:"levels below the window; by default all"`
	InteractiveOnly *bool `json:"interactive_only,omitempty" jsonschema:"leave out labels and containers; true by default"`
	Compact         *bool `json:"compact,omitempty" jsonschema:"list each element as 'number: name' rather than as an object; true by default"`
}

func (s *Layer) takeAnnotatedScreenshot(ctx context.Context, call debugCall, in annotatedArguments) (host.Result, error) {
	c := &uiCall{session: call.Session, data: object{}}
	width, widthErr := in.width()
	depth, err := host.Bounded("max_depth", in.MaxDepth, uiauto.MostDepth, 0, uiauto.MostDepth)
	if err := cmp.Or(widthErr, err); err != nil {
		return host.Result{}, err
	}
	shot, err := s.appUI.Annotate(ctx, call.Session, width, depth, in.InteractiveOnly == nil || *in.InteractiveOnly)
	if err != nil {
		return s.uiReply(c, err)
	}
	elements := make([]any, len(shot.Marks))
	for i, e := range shot.Marks {
		elements[i] = fmt.Sprintf("%d: %s", i+1, captionOf(e))
		if in.Compact != nil && !*in.Compact {
			elements[i] = object{"id": i + 1, "name": e.Name, "type": e.ControlType, "automationId": e.AutomationID}
		}
	}
	c.data = object{"elements": elements, "element_count": len(elements), "generation": shot.Generation}
	c.say("The window %q, with %d numbered elements.", shot.Title, len(elements))
	if shot.Lacking != "" {
		c.data["warning"] = shot.Lacking
		c.say("That is because %s: use ui_click_at.", shot.Lacking)
	}
	answer, err := s.pictureReply(c, shot, in.Format)
	answer.Next = append([]string{"ui_click_annotated"}, answer.Next...)
	return answer, err
}

func (s *Layer) pictureReply(c *uiCall, shot *appui.Screenshot, format string) (host.Result, error) {
	format = cmp.Or(format, "png")
	encoded, err := shot.Encode(format, positiveVariable("NETCOREDBG_SCREENSHOT_QUALITY", screenshotQuality))
	if err != nil {
		return host.Result{}, err
	}
	size := shot.Image.Rect.Size()
	maps.Copy(c.data, object{
		"width": size.X, "height": size.Y, "preview_width": size.X, "format": format, "origin": pointData(shot.Area.Min),
		"scale": shot.Scale(),
	})
	if path, err := s.appUI.Save(encoded, format); err == nil { // the picture is in the result either way
		c.data["hd_path"] = path
	}
	answer, _ := s.uiReply(c, nil)
	// netcoredbg-mcp has these fields at the top level, and so do its clients.
	answer.Image, answer.Fields = &host.Image{Data: encoded, MIMEType: "image/" + format}, c.data
	return answer, nil
}

type clickAnnotatedArguments struct {
	debug.Address
	ElementID  int `json:"element_id" jsonschema:"the number on the screenshot"`
	Generation int `json:"generation,omitempty" jsonschema:"of the screenshot that the number is from; by default the last"`
}

func (s *Layer) clickAnnotated(ctx context.Context, c *uiCall, in clickAnnotatedArguments) error {
	e, newest, err := s.appUI.Mark(c.session, in.Generation, in.ElementID)
	if err != nil {
		return err
	}
	at, err := c.Click(ctx, e, uiauto.LeftButton, 1)
	c.data = object{"clicked": true, "element": e.Name, "position": pointData(at)}
	c.say("Clicked %s.", e)
	if in.Generation != 0 && in.Generation != newest {
		c.data["warning"] = fmt.Sprintf("Generation %d is stale: the newest is %d. The number was read from the older "+
			"screenshot.", in.Generation, newest)
		c.say("%s", c.data["warning"])
	}
	return err
}
