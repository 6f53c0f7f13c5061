package agent

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"os"
	"strconv"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/uiauto"
)

// Models scale down a picture that is wider than screenshotWidth, so more is wasted.
const screenshotWidth, screenshotQuality = 1568, 80

func (s *Server) addUIScreenshotTools() {
	formats := map[string][]string{"format": {"png", "jpeg", "webp"}}
	add(s, tool[screenshotArguments]{
		name: "ui_take_screenshot", access: reads, run: inSession(s, s.takeScreenshot), enums: formats,
		description: "A picture of the debugged program's front window, with its dialogs and menus, and nothing of any other program. " +
			"It needs no accessibility tree. A paused program shows what it painted last.",
	})
	add(s, tool[annotatedArguments]{
		name: "ui_take_annotated_screenshot", access: reads, run: inSession(s, s.takeAnnotatedScreenshot), enums: formats,
		description: "A screenshot on which each element that can be used has a red box and a number, with a list of them. Click one with ui_click_annotated.",
	})
	add(s, tool[clickAnnotatedArguments]{
		name: "ui_click_annotated", access: changes, run: acting(s, s.clickAnnotated),
		description: "Clicks the element that has this number on the last annotated screenshot, wherever it is by now." + returnsStop,
	})
}

type screenshotArguments struct {
	addressed
	MaxWidth *int   `json:"max_width,omitempty" jsonschema:"in pixels; 1568 by default"`
	Format   string `json:"format,omitempty" jsonschema:"png by default"`
}

func (in screenshotArguments) width() (int, error) {
	return bounded("max_width", in.MaxWidth, positiveVariable("NETCOREDBG_SCREENSHOT_MAX_WIDTH", screenshotWidth), 1, math.MaxInt16)
}

func positiveVariable(name string, byDefault int) int {
	if value, err := strconv.Atoi(os.Getenv(name)); err == nil && value > 0 {
		return value
	}
	return byDefault
}

func (s *Server) takeScreenshot(ctx context.Context, call debugCall, in screenshotArguments) (reply, error) {
	c := &uiCall{session: call.DebugSession, data: object{}}
	width, err := in.width()
	if err != nil {
		return reply{}, err
	}
	shot, err := s.c.GUI.Capture(ctx, call.DebugSession, width)
	if err != nil {
		return s.uiReply(c, err)
	}
	if c.say("The window %q.", shot.Title); shot.Paused {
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

func (s *Server) takeAnnotatedScreenshot(ctx context.Context, call debugCall, in annotatedArguments) (reply, error) {
	c := &uiCall{session: call.DebugSession, data: object{}}
	width, widthErr := in.width()
	depth, err := bounded("max_depth", in.MaxDepth, uiauto.MostDepth, 0, uiauto.MostDepth)
	if err := cmp.Or(widthErr, err); err != nil {
		return reply{}, err
	}
	shot, err := s.c.GUI.Annotate(ctx, call.DebugSession, width, depth, in.InteractiveOnly == nil || *in.InteractiveOnly)
	if err != nil {
		return s.uiReply(c, err)
	}
	elements := make([]any, len(shot.Marks))
	for i, e := range shot.Marks {
		if elements[i] = fmt.Sprintf("%d: %s", i+1, captionOf(e)); in.Compact != nil && !*in.Compact {
			elements[i] = object{"id": i + 1, "name": e.Name, "type": e.ControlType, "automationId": e.AutomationID}
		}
	}
	c.data = object{"elements": elements, "element_count": len(elements), "generation": shot.Generation}
	if c.say("The window %q, with %d numbered elements.", shot.Title, len(elements)); shot.Lacking != "" {
		c.data["warning"] = shot.Lacking
		c.say("That is because %s: use ui_click_at.", shot.Lacking)
	}
	answer, err := s.pictureReply(c, shot, in.Format)
	answer.next = append([]string{"ui_click_annotated"}, answer.next...)
	return answer, err
}

func (s *Server) pictureReply(c *uiCall, shot *cockpit.Screenshot, format string) (reply, error) {
	format = cmp.Or(format, "png")
	encoded, err := shot.Encode(format, positiveVariable("NETCOREDBG_SCREENSHOT_QUALITY", screenshotQuality))
	if err != nil {
		return reply{}, err
	}
	size := shot.Image.Rect.Size()
	maps.Copy(c.data, object{"width": size.X, "height": size.Y, "preview_width": size.X, "format": format, "origin": pointData(shot.Area.Min), "scale": shot.Scale()})
	if path, err := s.c.GUI.Save(encoded, format); err == nil { // the picture is in the result either way
		c.data["hd_path"] = path
	}
	answer, _ := s.uiReply(c, nil)
	// netcoredbg-mcp has these fields at the top level, and so do its clients.
	answer.image, answer.extra = &mcp.ImageContent{Data: encoded, MIMEType: "image/" + format}, c.data
	return answer, nil
}

type clickAnnotatedArguments struct {
	addressed
	ElementID  int `json:"element_id" jsonschema:"the number on the screenshot"`
	Generation int `json:"generation,omitempty" jsonschema:"of the screenshot that the number is from; by default the last"`
}

func (s *Server) clickAnnotated(ctx context.Context, c *uiCall, in clickAnnotatedArguments) error {
	e, newest, err := s.c.GUI.Mark(c.session, in.Generation, in.ElementID)
	if err != nil {
		return err
	}
	at, err := c.Click(ctx, e, uiauto.LeftButton, 1)
	c.data = object{"clicked": true, "element": e.Name, "position": pointData(at)}
	if c.say("Clicked %s.", e); in.Generation != 0 && in.Generation != newest {
		c.data["warning"] = fmt.Sprintf("Generation %d is stale: the newest is %d. The number was read from the older screenshot.", in.Generation, newest)
		c.say("%s", c.data["warning"])
	}
	return err
}
