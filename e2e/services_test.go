package e2e

import (
	"fmt"
	"image"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"flightdeck/internal/testkit/rig"
)

func (d *desk) click(at image.Point) {
	d.run("xdotool", "mousemove", strconv.Itoa(at.X), strconv.Itoa(at.Y), "sleep", "0.2", "click", "1")
}

// drag moves the mouse with its button held, by way of a point close to the start.
func (d *desk) drag(from, to image.Point) {
	command := []string{"mousemove", strconv.Itoa(from.X), strconv.Itoa(from.Y), "sleep", "0.2", "mousedown", "1"}
	for _, at := range []image.Point{from.Add(image.Pt(6, 2)), to.Sub(image.Pt(3, 3)), to} {
		command = append(command, "sleep", "0.2", "mousemove", strconv.Itoa(at.X), strconv.Itoa(at.Y))
	}
	d.run("xdotool", append(command, "sleep", "0.2", "mouseup", "1")...)
}

func TestBuildingACanvasAndRunningItWithTheMouse(t *testing.T) {
	dir := rig.Dir(t, map[string]string{
		"web.js": `const seed = require("fs").readFileSync("seed", "utf8").trim();
require("http").createServer((request, response) => {
  response.end(JSON.stringify({ seed }));
}).listen(process.env.PORT, "127.0.0.1");`,
		".vscode/launch.json": `{"inputs": [{"id": "seed", "type": "promptString"}], "configurations": [
			{"name": "db", "type": "script", "program": "/bin/sh", "args": ["-c", "echo ${input:seed} >seed; echo up; sleep 600"], "serverReadyAction": {"pattern": "up"}},
			{"name": "web", "type": "node", "program": "web.js"}]}`,
	})
	a := newDesk(t, 2).open(dir, "--trust")
	mfd := a.awaitOn("MFD", 1)
	at := func(x, y int) image.Point { return mfd.bounds.Min.Add(image.Pt(x, y)) }
	around := func(p image.Point) image.Rectangle {
		return image.Rectangle{p, p}.Inset(-110).Intersect(image.Rectangle{at(235, 50), at(975, 540)})
	}
	prompt, db, web := image.Rectangle{at(330, 45), at(950, 110)}, at(600, 190), at(600, 420)
	answer := func(what string, ask func(), text string) {
		ask()
		a.awaitTone(what, prompt, "cyan")
		a.typeText(text)
		a.key("Return")
		rig.Eventually(t, what+" to close", func() bool { return a.count(prompt, "cyan") == 0 })
	}
	a.focus(mfd)
	page := a.shot(around(db))
	a.click(at(133, 22))
	a.awaitChange("the Services page", page)
	answer("the question of db's host", func() { a.drag(at(80, 117), db) }, "")
	answer("the question of web's host", func() { a.drag(at(80, 141), web) }, fmt.Sprint(rig.FreePort(t)))
	a.Await("list_services", nil, "data.services.0.no_port", "true")
	a.awaitTone("web's node", around(web), "cyan")
	grip := image.Pt(0, 33)
	a.drag(db.Add(grip), web)
	a.drag(web.Add(grip), db)
	rig.Eventually(t, "the cycle to be refused", func() bool {
		return strings.Contains(a.Call("get_cockpit_state", nil).Text("data.alerts"), "would wait for each other")
	})

	answer("the input", func() { a.click(at(mfd.bounds.Dx()-137, 22)) }, "42")
	a.Await("list_services", nil, "data.services.1.state", "running")
	a.awaitTone("db's lamp", around(db), "green")
	a.Call("add_breakpoint", args{"file": "web.js", "line": 3})
	a.palette("Send a Request")
	a.key("Return")
	a.Await("get_debug_state", nil, "location.file", "web.js")
	a.awaitTone("web's pause", around(web), "magenta")
	a.Call("evaluate_expression", args{"expression": "seed"}).Expect(t, "data.result", "'42'")
	a.keep("services")
	a.key("F5")
	a.awaitTone("the answer's status", image.Rectangle{at(860, 580), mfd.bounds.Max}, "green")

	rig.Write(t, filepath.Join(dir, ".vscode", "launch.json"),
		strings.Replace(rig.Read(t, filepath.Join(dir, ".vscode", "launch.json")), `"web"`, `"site"`, 1))
	a.key("ctrl+alt+s")
	a.awaitTone("the renamed node", around(web), "amber")
	a.focus(mfd)
	answer("the new names", func() { a.click(web) }, "")
	a.Await("list_services", nil, "data.missing", "[]")
	a.Call("start_service", args{"name": "site"}).Expect(t, "data.services.1.state", "running")
	a.keep("services-renamed")
	a.focus(a.pfd)
	a.quit()
}
