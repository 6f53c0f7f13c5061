// Package operate operates a real GTK program through the ui_* tools.
package operate

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	_ "image/jpeg"
	_ "image/png"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	_ "golang.org/x/image/webp"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/daptest"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/uitest"
)

func TestMain(m *testing.M) { rig.Main(m) }

type args = agenttest.Args

func byID(automationID string) args { return args{"automation_id": automationID} }
func byName(name string) args       { return args{"name": name} }

// operator is an agent that operates the GTK form.
type operator struct {
	*agenttest.Client
	daptest.Sample
	c *cockpit.Cockpit
	t *testing.T
}

func openOperator(t *testing.T) operator {
	form := uitest.BuildForm(t)
	client, c := agenttest.Open(t, form.Dir)
	return operator{client, form, c, t}
}

func (o operator) expectStopInSubmit(stop agenttest.Result) {
	o.t.Helper()
	stop.Expect(o.t, "state", "stopped", "reason", "breakpoint", "location.file", "Program.cs", "location.line",
		strconv.Itoa(o.Line("submit")))
}

func (o operator) start(env map[string]string, arguments ...string) agenttest.Result {
	o.t.Helper()
	started := o.Call("start_debug", args{"program": "out/Form.dll", "pre_build": false, "env": env, "args": arguments})
	o.Call("ui_wait_for", args{"control_type": "Window", "timeout": 90})
	return started
}

// reports waits for the form's status line.
func (o operator) reports(text string) {
	o.t.Helper()
	o.Await("ui_read_text", byID("status"), "data.text", text)
}

func (o operator) holds(automationID, text string) {
	o.t.Helper()
	o.Call("ui_read_text", byID(automationID)).Expect(o.t, "data.text", text)
}

func (o operator) bounds(selector args) image.Rectangle {
	o.t.Helper()
	r := o.Call("ui_find_element", selector).At("data.rectangle")
	return image.Rect(r.Int("left"), r.Int("top"), r.Int("right"), r.Int("bottom"))
}

func centreOf(r image.Rectangle) image.Point { return r.Min.Add(r.Max).Div(2) }
func atPoint(p image.Point) args             { return args{"x": p.X, "y": p.Y} }

func (o operator) picture(tool string, arguments args) (image.Image, agenttest.Result) {
	o.t.Helper()
	answer, err := o.CallTool(o.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	rig.Must(o.t, err)
	result := agenttest.ResultOf(o.t, answer)
	content, ok := answer.Content[0].(*mcp.ImageContent)
	if !ok || answer.StructuredContent != nil {
		o.t.Fatalf("%s gave no image, or structured content that hides it: %s", tool, result)
	}
	picture, format, err := image.Decode(bytes.NewReader(content.Data))
	rig.Must(o.t, err)
	size := picture.Bounds().Size()
	result.Expect(o.t, "data.format", format, "data.width", strconv.Itoa(size.X), "data.height", strconv.Itoa(size.Y))
	if content.MIMEType != "image/"+format || rig.Read(o.t, result.Text("data.hd_path")) != string(content.Data) {
		o.t.Fatalf("a %s came as %s, or its file differs", format, content.MIMEType)
	}
	return picture, result
}

func pixelsOf(picture image.Image, wanted color.RGBA) (pixels int) {
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			if color.RGBAModel.Convert(picture.At(x, y)) == wanted {
				pixels++
			}
		}
	}
	return pixels
}

func numberOf(t *testing.T, annotated agenttest.Result, name string) int {
	t.Helper()
	i := slices.IndexFunc(annotated.List("data.elements"), func(e agenttest.Result) bool {
		return strings.HasSuffix(e.String(), ": "+name)
	})
	if i < 0 {
		t.Fatalf("%s has no number in %s", name, annotated.At("data.elements"))
	}
	return i + 1
}

func (o operator) moveForm(to image.Point) {
	o.t.Helper()
	uitest.Run(o.t, "wmctrl", "-r", "Order form", "-e", fmt.Sprintf("0,%d,%d,-1,-1", to.X, to.Y))
	rig.Eventually(o.t, "the window to move", func() bool { return o.bounds(byName("Order form")).Min == to })
}

// resume continues, and does not wait for another stop.
func (o operator) resume() {
	client, state, err := o.c.Debug.Main().Paused()
	rig.Must(o.t, err)
	rig.Must(o.t, client.Continue(o.t.Context(), state.Thread))
	o.Await("get_debug_state", nil, "state", "running")
}
