package operate

import (
	"image"
	"image/color"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/uitest"
	"flightdeck/internal/uiauto"
)

func TestOperateAGTKProgram(t *testing.T) {
	uitest.Desktop(t)
	t.Setenv("NO_AT_BRIDGE", "1") // as in many containers
	o := openOperator(t)
	o.Refused("wrong_state", "ui_get_window_tree", nil)
	o.start(nil).Expect(t, "data.app_type", "gui", "next_actions.0", "ui_wait_for")
	for _, step := range []struct {
		name string
		run  func(operator)
	}{
		{"the main job", fillAndSubmit}, {"tree", readTree}, {"search", searchForm}, {"keys", typeKeys},
		{"lists", useLists}, {"pointer", usePointer},
		{"dialogs", useDialogs}, {"screenshots", takeScreenshots}, {"other programs", spareOtherPrograms},
		{"rights", respectRights}, {"exit", closeForm},
	} {
		t.Log(step.name)
		step.run(o)
	}
}

func fillAndSubmit(o operator) {
	const typed = "Zoë Привет 你好 שלום 😀 (1+1)"
	t := o.t
	o.Call("ui_send_keys", args{"name": "Customer", "control_type": "TextBox", "keys": strings.ReplaceAll(typed, "+", "{+}")})
	o.Call("ui_toggle", byID("member")).Expect(t, "data.toggled", "true", "data.newState", "On", "data.controlType",
		"CheckBox")
	o.Call("ui_select_items", args{"automation_id": "country", "indices": []int{2}})
	o.Call("ui_select_items", args{"automation_id": "orders", "indices": []int{149, 120, 121}}).Expect(t,
		"data.selected", "3", "data.mode", "replace")
	o.Call("ui_find_element", byName("Order 120")).Expect(t, "data.isVisible", "false", "data.controlType", "DataItem")
	file := filepath.Join(rig.Dir(t, map[string]string{"a {b}+é.txt": ""}), "a {b}+é.txt")
	o.Call("ui_click", byName("Attach"))
	o.Call("ui_file_dialog", args{"path": file}).Expect(t, "data.completed", "true")
	o.reports("chose a {b}+é.txt")

	picture, annotated := o.picture("ui_take_annotated_screenshot", args{"max_width": 400})
	if picture.Bounds().Dx() != 400 || len(o.c.AppUI.Screenshot.Get().Marks) != annotated.Int("data.element_count") {
		t.Fatalf("the picture is %v, or the Agent page has other marks: %s", picture.Bounds(), annotated)
	}
	o.moveForm(image.Pt(90, 70))
	o.Call("add_breakpoint", args{"file": "Program.cs", "line": o.Line("submit")})
	stop := o.Call("ui_click_annotated",
		args{"element_id": numberOf(t, annotated, "Submit"), "generation": annotated.Int("data.generation")})
	stop.Expect(t, "data.clicked", "true", "data.element", "Submit")
	o.expectStopInSubmit(stop)
	for expression, want := range map[string]string{"customer": `"` + typed + `"`, "country": `"Norway"`,
		"member": "true", "orders": "3", "file": `"` + file + `"`} {
		o.Call("evaluate_expression", args{"expression": expression}).Expect(t, "data.result", want)
	}

	for tool, arguments := range map[string]args{
		"ui_get_window_tree": nil, "ui_click": byID("submit"), "ui_send_keys_focused": {"keys": "x"},
		"ui_click_at": {"x": 200, "y": 200},
		"ui_wait_for": {"name": "never", "timeout": 90}, "ui_take_annotated_screenshot": nil,
	} {
		o.Refused("program_paused", tool, arguments).Expect(t, "state", "stopped", "next_actions.0", "continue_execution")
	}
	if frozen, _ := o.picture("ui_take_screenshot", nil); pixelsOf(frozen, color.RGBA{0xff, 0xff, 0xff, 0xff}) == 0 {
		t.Fatal("the paused window's picture is blank")
	}
	o.resume()
	o.reports("submitted " + typed + "|Norway|True|3|a {b}+é.txt")
	o.expectStopInSubmit(o.Call("ui_invoke", byID("submit")))
	o.Call("clear_breakpoints", nil)
	o.resume()
}

func readTree(o operator) {
	t := o.t
	tree := o.Call("ui_get_window_tree", nil).At("data")
	tree.Expect(t, "name", "Order form", "controlType", "Window", "children.2.automationId", "customer",
		"children.2.controlType", "Edit")
	tree.At("children.6.children.0").Expect(t, "childCount", "152", "truncated", "true", "children.49.name", "Order 47",
		"children.50", "null")
	o.Call("ui_get_window_tree", args{"max_depth": 1, "max_children": 2}).Expect(t,
		"data.children.0.controlType", "MenuBar", "data.children.0.children", "[]", "data.children.0.truncated", "true",
		"data.children.2", "null")
	o.Call("ui_get_window_tree", args{"root_id": "billing"}).Expect(t, "data.name", "Billing", "data.children.0.name", "Copy")
	o.Refused("invalid_argument", "ui_get_window_tree", args{"max_depth": -1})
}

func searchForm(o operator) {
	t := o.t
	o.Call("ui_find_element", byName("Copy")).Expect(t, "data.candidateCount", "2", "data.alternatives.0.parentDesc",
		`Group "Shipping" (automation_id shipping)`)
	o.Call("ui_invoke", args{"name": "Copy", "root_id": "shipping"}).Expect(t, "data.method", "InvokePattern",
		"data.ambiguous", "null")
	o.reports("copied shipping")
	o.Call("ui_click", args{"xpath": "//Group[@Name='Billing']/Button"})
	o.reports("copied billing")
	o.Call("ui_read_text", args{"xpath": "//DataGrid/DataItem[131]"}).Expect(t, "data.text", "Order 130 390 kg",
		"data.source", "TextDescendants")
	o.Refused("element_not_found", "ui_find_element", byID("btnSubmit")).Expect(t, "candidates.0.automationId", "submit")
	o.Refused("invalid_argument", "ui_find_element", nil)
	o.Refused("invalid_argument", "ui_find_element", args{"xpath": "//Button["})
	o.Refused("element_disabled", "ui_click", byName("Refund"))
	o.Refused("unsupported", "ui_toggle", byID("submit"))
	o.Refused("element_not_found", "ui_wait_for", args{"name": "Extra", "timeout": 0.1})
	o.Call("ui_click", byName("More"))
	o.Call("ui_wait_for", args{"name": "Extra", "timeout": 90}).Expect(t, "data.found", "true",
		"data.element.controlType", "Button")
}

func typeKeys(o operator) {
	t := o.t
	o.Call("ui_set_focus", byID("customer"))
	o.Call("ui_send_keys_focused",
		args{"keys": "^a{DEL}world!{HOME}+(he)llo {END}{BS}{LEFT 2}+{END}^x{{}~{%}"}).Expect(t, "data.target", "focused")
	o.Call("ui_get_focused_element", nil).Expect(t, "data.automationId", "customer", "data.value", "HEllo wor{~%")
	o.Call("ui_send_keys_focused", args{"keys": "{TAB} "})
	o.Call("ui_find_element", byID("member")).Expect(t, "data.hasKeyboardFocus", "true", "data.toggleState", "Off")
	o.Call("ui_set_focus", byID("customer")).Expect(t, "data.focused", "true")
	o.Call("ui_send_keys_focused", args{"keys": "^v"})
	o.Await("ui_read_text", byID("customer"), "data.text", "HEllo wor{~%ld")
	o.Refused("invalid_argument", "ui_send_keys", args{"automation_id": "customer", "keys": "x{NOPE}"})
	o.holds("customer", "HEllo wor{~%ld")

	uitest.Run(t, "xdotool", "key", "Caps_Lock")
	o.Call("ui_send_keys", args{"automation_id": "customer", "keys": "^aMixed"})
	uitest.Run(t, "xdotool", "key", "Caps_Lock")
	o.holds("customer", "Mixed")
	o.Call("ui_invoke", byName("Notes"))
	o.Call("ui_send_keys", args{"automation_id": "notes", "keys": "one{ENTER}two\nthree"})
	o.holds("notes", "one\ntwo\nthree")
	o.Call("ui_select_items", args{"automation_id": "tabs", "indices": []int{0}})
}

func useLists(o operator) {
	t := o.t
	o.Call("ui_select_items", args{"automation_id": "orders", "indices": []int{7}, "mode": "add"})
	o.Call("ui_get_selected_item", byID("orders")).Expect(t, "data.index", "7", "data.name", "Order 7", "data.indices",
		"[7,120,121,149]")
	o.Call("ui_select_items", args{"automation_id": "orders", "indices": []int{130, 120}})
	o.Call("ui_get_selected_item", byID("orders")).Expect(t, "data.indices", "[120,130]")
	o.Refused("invalid_argument", "ui_select_items", args{"automation_id": "orders", "indices": []int{1, 150}})
	o.Call("ui_select_items", args{"automation_id": "orders", "indices": []int{}})
	o.Call("ui_get_selected_item", byID("orders")).Expect(t, "data.index", "-1", "data.name", "")
	o.Call("ui_get_selected_item", byID("country")).Expect(t, "data.index", "2", "data.name", "Norway")
	o.holds("country", "Norway")
	o.Refused("no_effect", "ui_select_items", args{"automation_id": "colours", "indices": []int{0, 1}})
	o.Call("ui_get_selected_item", byID("colours")).Expect(t, "data.name", "Green")
	o.Call("ui_click", byID("country"))
	o.Call("ui_click", byName("Japan"))
	o.Await("ui_read_text", byID("country"), "data.text", "Japan")
}

func usePointer(o operator) {
	t := o.t
	o.Call("ui_scroll", args{"automation_id": "orders", "amount": 20}).Expect(t, "data.scrolled", "true",
		"data.direction", "down")
	o.Await("ui_find_element", byName("Order 0"), "data.isVisible", "false")
	o.Call("ui_double_click", byName("Order 140")).Expect(t, "data.double_clicked", "true")
	o.reports("opened 140")
	_, annotated := o.picture("ui_take_annotated_screenshot", nil)
	numberOf(t, annotated, "Order 140")
	o.Call("ui_right_click", byName("Order 140")).Expect(t, "data.right_clicked", "true")
	o.Call("ui_wait_for", args{"name": "Archive", "timeout": 90})
	o.Call("ui_click", byName("Archive"))
	o.reports("archived")
	o.Call("ui_right_click", byName("Order 140"))
	o.Call("ui_click", byName("I agree")) // out of view, and with that menu open
	o.reports("agreed")
	o.Call("ui_drag", args{"from_automation_id": "parcel", "to_automation_id": "van"}).Expect(t, "data.dragged", "true")
	o.reports("dropped")
	o.Call("ui_click_at", atPoint(centreOf(o.bounds(args{"name": "Copy", "root_id": "billing"}))))
	o.reports("copied billing")
	from, to := centreOf(o.bounds(byID("parcel"))), centreOf(o.bounds(byID("van")))
	o.Call("ui_drag", args{"from_x": from.X, "from_y": from.Y, "to_x": to.X, "to_y": to.Y})
	o.reports("dropped")
	o.Refused("element_off_screen", "ui_click", byName("Export"))
}

func useDialogs(o operator) {
	t, dir := o.t, rig.Dir(o.t, map[string]string{"old.txt": ""})
	// The item is in a closed menu, and its handler returns only when the dialog closes.
	o.Call("ui_invoke", byName("Export"))
	o.Call("ui_wait_for", args{"name": "Choose a file", "timeout": 90})
	o.Call("ui_get_window_tree", args{"max_depth": 1}).Expect(t, "data.name", "Order form", "data.children.0.name",
		"Choose a file")
	o.Refused("window_covered", "ui_invoke", byID("submit"))
	o.Refused("element_not_found", "ui_file_dialog", args{"path": "x", "accept_button": "Launch"})
	o.Call("ui_file_dialog", args{"path": filepath.Join(dir, "old.txt"), "accept_button": "Save"}).Expect(t,
		"data.completed", "false")
	o.Call("ui_click", byName("Replace"))
	o.reports("chose old.txt")
}

func takeScreenshots(o operator) {
	t := o.t
	full, result := o.picture("ui_take_screenshot", nil)
	result.Expect(t, "data.format", "png", "data.scale", "1", "width", result.Text("data.width"))
	origin := image.Pt(result.Int("data.origin.x"), result.Int("data.origin.y"))
	field := o.bounds(byID("customer"))
	if got := color.RGBAModel.Convert(full.At(field.Max.X-origin.X-8,
		centreOf(field).Y-origin.Y)); got != (color.RGBA{0xff, 0xff, 0xff, 0xff}) {
		t.Fatalf("the text field is %v in the picture", got)
	}
	for _, format := range []string{"jpeg", "webp"} {
		small, _ := o.picture("ui_take_screenshot", args{"max_width": full.Bounds().Dx() / 2, "format": format})
		if size := small.Bounds().Size(); size.X != full.Bounds().Dx()/2 || size.Y != (full.Bounds().Dy()+1)/2 {
			t.Fatalf("half of %v as %s is %v", full.Bounds(), format, size)
		}
	}
	_, older := o.picture("ui_take_annotated_screenshot", nil)
	marked, all := o.picture("ui_take_annotated_screenshot", args{"interactive_only": false, "compact": false})
	all.Expect(t, "data.elements.0", `{"automationId":"","id":1,"name":"Order form","type":"Window"}`)
	if pixelsOf(marked, color.RGBA{0xe0, 0x10, 0x10, 0xff}) == 0 {
		t.Fatal("no marks were drawn")
	}
	stale := o.Call("ui_click_annotated",
		args{"element_id": numberOf(t, older, "Copy"), "generation": older.Int("data.generation")})
	o.reports("copied billing")
	if !strings.Contains(stale.Text("data.warning"), "stale") {
		t.Fatalf("no warning: %s", stale)
	}
	o.Refused("element_not_found", "ui_click_annotated", args{"element_id": 999})
	o.Refused("stale_annotation", "ui_click_annotated", args{"element_id": 1, "generation": 999})
}

func spareOtherPrograms(o operator) {
	t := o.t
	form, submit := o.bounds(byName("Order form")), centreOf(o.bounds(byID("submit")))
	cover := uitest.Cover(t, form.Inset(-20))
	o.Refused("outside_window", "ui_click_at", atPoint(form.Min.Sub(image.Pt(10, 10))))
	o.Refused("window_covered", "ui_click", byID("submit"))
	o.Refused("window_covered", "ui_click_at", atPoint(submit))
	o.Refused("window_covered", "ui_scroll", byID("orders"))
	o.Refused("window_covered", "ui_drag", args{"from_automation_id": "parcel", "to_automation_id": "van"})
	if picture, _ := o.picture("ui_take_screenshot", nil); pixelsOf(picture, uitest.CoverColor) > 0 ||
		pixelsOf(picture, uiauto.HiddenColor) > 100 {
		t.Fatal("the picture shows the other program, or lacks what it covers")
	}
	o.Call("ui_invoke", args{"name": "Copy", "root_id": "shipping"})
	o.reports("copied shipping")
	o.Call("pause_execution", nil)
	if picture, _ := o.picture("ui_take_screenshot", nil); pixelsOf(picture,
		uiauto.HiddenColor) != picture.Bounds().Dx()*picture.Bounds().Dy() {
		t.Fatal("the picture of a paused program shows what covers it")
	}
	o.resume()
	cover.GrabKeyboard()
	o.Refused("window_covered", "ui_send_keys_focused", args{"keys": "secret"})
	if got := cover.Close(); got != 0 {
		t.Fatalf("the other program got %d keys and clicks", got)
	}

	// An ordinary window of another program is merely in the way, and is never searched.
	other := exec.Command(rig.SDK(t).Command(o.Assembly).Path, o.Assembly, "buttons", "3")
	other.Env = append(os.Environ(), "NO_AT_BRIDGE=0")
	process := uitest.Start(t, other)
	window := uitest.Run(t, "xdotool", "search", "--sync", "--onlyvisible", "--name", "^Buttons$")
	at := centreOf(o.bounds(args{"name": "Copy", "root_id": "billing"})).Sub(image.Pt(100, 100))
	uitest.Run(t, "xdotool", "windowmove", "--sync", window, strconv.Itoa(at.X), strconv.Itoa(at.Y), "windowactivate",
		"--sync", window)
	o.Refused("element_not_found", "ui_find_element", byName("Button 1"))
	o.Call("ui_click", args{"name": "Copy", "root_id": "billing"})
	o.reports("copied billing")
	uitest.Run(t, "xdotool", "windowactivate", "--sync", window)
	o.Call("ui_send_keys", args{"automation_id": "customer", "keys": "^aback"})
	o.holds("customer", "back")
	process.Kill()

	// xdotool's --sync does not wait for a window to be minimised.
	visible := []string{"search", "--onlyvisible", "--name", "^Order form$"}
	uitest.Run(t, "xdotool", append(visible, "windowminimize")...)
	rig.Eventually(t, "the form to be minimised", func() bool { return exec.Command("xdotool", visible...).Run() != nil })
	o.Refused("element_off_screen", "ui_take_screenshot", nil)
	o.Call("ui_click", args{"name": "Copy", "root_id": "shipping"})
	o.reports("copied shipping")
}

// respectRights tries every tool as a second agent, and then as a read-only one.
func respectRights(o operator) {
	tools, err := o.ListTools(o.t.Context(), nil)
	rig.Must(o.t, err)
	required := map[string]args{
		"ui_send_keys": {"keys": "x"}, "ui_send_keys_focused": {"keys": "x"}, "ui_click_at": {"x": 1, "y": 1},
		"ui_file_dialog":  {"path": "x"},
		"ui_select_items": {"indices": []int{1}}, "ui_click_annotated": {"element_id": 1},
	}
	refuseInput := func(code string) {
		var reads []string
		for _, tool := range tools.Tools {
			if strings.HasPrefix(tool.Name, "ui_") && tool.Annotations.ReadOnlyHint {
				reads = append(reads, tool.Name)
			} else if strings.HasPrefix(tool.Name, "ui_") {
				o.Refused(code, tool.Name, required[tool.Name])
			}
		}
		const want = "ui_find_element ui_get_focused_element ui_get_selected_item ui_get_window_tree ui_read_text " +
			"ui_take_annotated_screenshot ui_take_screenshot ui_wait_for"
		if got := strings.Join(slices.Sorted(slices.Values(reads)), " "); got != want {
			o.t.Fatalf("open to every agent: %s", got)
		}
		o.holds("customer", "back")
	}
	o.Mux = "second"
	refuseInput("session_owned")
	o.Mux = ""
	rig.Must(o.t, o.c.Agents.SetReadOnly(true))
	refuseInput("read_only")
	rig.Must(o.t, o.c.Agents.SetReadOnly(false))
}

func closeForm(o operator) {
	o.Call("ui_send_keys_focused", args{"keys": "%{F4}"})
	o.Call("wait_for_stop", nil).Expect(o.t, "state", "terminated", "exit_code", "0")
	o.Refused("wrong_state", "ui_take_screenshot", nil)
}

// typeInAnyLayout changes the keyboard often, which would keep a window manager busy for seconds.
func typeInAnyLayout(o operator) {
	before := uitest.Run(o.t, "xmodmap", "-pk")
	const many = "абвгдежзийклмнопрстуфхцчшщъыьэюяабвΑΒΓΔΕΖΗΘΙΚΛΜ" // more than there are spare keys
	o.Call("ui_send_keys", args{"automation_id": "customer", "keys": many})
	o.holds("customer", many)
	if uitest.Run(o.t, "xmodmap", "-pk") != before {
		o.t.Fatal("the keyboard's layout was not put back")
	}
	for _, layouts := range []string{"ru,us", "de", "us"} {
		uitest.Run(o.t, "setxkbmap", "-layout", layouts)
		o.Call("ui_send_keys_focused", args{"keys": "^aYz@Жß/" + layouts})
		o.holds("customer", "Yz@Жß/"+layouts)
	}
}

// As in a container: an X server, and no window manager or session bus.
func TestOperateOnABareDisplay(t *testing.T) {
	uitest.Display(t)
	o := openOperator(t)
	o.start(map[string]string{"GDK_SCALE": "2"})
	submit := centreOf(o.bounds(byID("submit")))
	attach := centreOf(o.bounds(byName("Attach")))
	typeInAnyLayout(o)
	o.Call("ui_send_keys", args{"automation_id": "customer", "keys": "^aAda"})
	o.Call("ui_click", byID("submit"))
	o.reports("submitted Ada|Chile|False|0|")
	o.picture("ui_take_annotated_screenshot", nil)

	t.Log("a program with no accessibility tree")
	o.start(map[string]string{"GDK_SCALE": "2", "NO_AT_BRIDGE": "1"})
	o.Refused("stale_annotation", "ui_click_annotated", args{"element_id": 1})
	o.Call("ui_get_window_tree", nil).Expect(t, "data.name", "Order form", "data.children", "[]")
	o.Refused("no_accessibility_tree", "ui_click", byID("submit"))
	_, annotated := o.picture("ui_take_annotated_screenshot", nil)
	annotated.Expect(t, "data.elements", "[]")
	o.Call("ui_send_keys_focused", args{"keys": "Грейс"})
	o.Call("ui_click_at", atPoint(attach))
	o.Call("ui_file_dialog", args{"path": "Program.cs"}).Expect(t, "data.completed", "true", "data.editMethod", "keyboard")
	o.Call("ui_click_at", atPoint(submit))
	o.Await("search_output", args{"pattern": `submitted Грейс\|Chile\|False\|0\|Program.cs`}, "data.match_count", "1")

	t.Log("a program with no display")
	o.Call("start_debug", args{"program": "out/Form.dll", "pre_build": false, "stop_at_entry": true,
		"env": map[string]string{"DISPLAY": ""}})
	o.Refused("ui_unavailable", "ui_take_screenshot", nil)
}
