package atspi_test

import (
	"encoding/json"
	"fmt"
	"image"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/uiauto"
)

// These are AT-SPI's numbers.
const (
	roleCombo, roleChooser, roleFrame, roleLabel, roleList, roleItem = 11, 19, 23, 29, 31, 32
	rolePanel, roleButton, roleUnknown, rolePopup, roleEntry         = 39, 43, 67, 69, 79

	stateExpanded, stateFocusable, stateFocused, stateModal, stateMultiple = 10, 11, 12, 16, 18
	stateSelected, stateShowing, stateVisible                              = 23, 25, 30
)

// control makes an object as Avalonia describes it. A name in angle brackets is that of its class.
func control(role uint32, name, id string, extents [4]int32, children ...*part) *part {
	p := &part{
		Role: role, Name: strings.Trim(name, "<>"), ID: id, Extents: extents, Children: children,
		States: []int{8, 24, stateShowing, stateVisible}, Interfaces: []string{"Accessible", "Component"},
		Attributes: map[string]string{"explicit-name": fmt.Sprint(!strings.HasPrefix(name, "<"))},
	}
	p.set(stateFocusable, role != roleLabel && role != rolePanel)
	p.Actions = map[uint32][]string{roleButton: {"click"}, roleItem: {"select"}, roleCombo: {"expand or collapse"}}[role]
	p.Interfaces = append(p.Interfaces, map[uint32][]string{
		roleButton: {"Action"}, roleItem: {"Action"}, roleList: {"Action", "Selection"}, roleCombo: {"Action", "Selection", "Text"},
		roleEntry: {"EditableText", "Text"},
	}[role]...)
	return p
}

var windowPlace = [4]int32{100, 100, 500, 600}

// wrapped puts controls into the panels of a window's template.
func wrapped(place [4]int32, controls ...*part) *part {
	return control(rolePanel, "<Panel>", "", place, control(rolePanel, "<VisualLayerManager>", "PART_VisualLayerManager", place,
		control(rolePanel, "<ContentPresenter>", "PART_ContentPresenter", place, control(rolePanel, "<StackPanel>", "", place, controls...))))
}

func application(controls ...*part) *part {
	return &part{Children: []*part{control(roleFrame, "Notes", "", windowPlace, wrapped(windowPlace, controls...))}}
}

// virtualList draws only the rows in view, and uses their containers again. Like Avalonia's, it tells of no more than
// its first five containers.
type virtualList struct {
	*part
	items, offset int
	containers    []*part
	showing       map[*part]int
	selected      map[int]bool
	name          func(int) string
}

const rowHeight, listTop, listHeight, notch = 38, 200, 160, 50

func operateList(t *testing.T, items int, name func(int) string) (operated, *virtualList) {
	l := &virtualList{
		part: control(roleList, "<ListBox>", "Orders", [4]int32{110, listTop, 400, listHeight}), items: items, name: name,
		showing: map[*part]int{}, selected: map[int]bool{},
	}
	l.set(stateMultiple, true)
	l.selection = func() []*part {
		return slices.DeleteFunc(slices.Clone(l.containers), func(c *part) bool { return !slices.Contains(c.States, stateSelected) })
	}
	l.scrollTo(0)
	o := operate(t, application(l.part))
	o.onMouse = func(at image.Point, button uiauto.Button) {
		if button == uiauto.LeftButton {
			l.selected = map[int]bool{(at.Y - listTop + l.offset) / rowHeight: true}
		}
		l.scrollTo(l.offset + map[uiauto.Button]int{uiauto.WheelUp: -notch, uiauto.WheelDown: notch}[button])
	}
	o.onKey = func(stroke uiauto.Stroke) {
		if stroke == (uiauto.Stroke{Key: "SPACE", Modifiers: uiauto.Control}) {
			l.selected[l.showing[o.focused]] = true
			l.scrollTo(l.offset)
		}
	}
	return o, l
}

func (l *virtualList) scrollTo(offset int) {
	l.offset = max(0, min(offset, l.items*rowHeight-listHeight))
	first, last := l.offset/rowHeight, min(l.items-1, (l.offset+listHeight-1)/rowHeight)
	maps.DeleteFunc(l.showing, func(_ *part, item int) bool { return item < first || item > last })
	for item := first; item <= last; item++ {
		if slices.Contains(slices.Collect(maps.Values(l.showing)), item) {
			continue
		}
		free := slices.IndexFunc(l.containers, func(c *part) bool { _, used := l.showing[c]; return !used })
		if free < 0 {
			free, l.containers = len(l.containers), append(l.containers, control(roleItem, "item", "", [4]int32{}))
		}
		l.showing[l.containers[free]] = item
	}
	for _, c := range l.containers {
		item, used := l.showing[c]
		c.Name, c.Extents = "ListBoxItem", [4]int32{}
		if used {
			c.Name, c.Extents = l.name(item), [4]int32{110, int32(listTop + item*rowHeight - l.offset), 400, rowHeight}
		}
		c.set(stateShowing, used)
		c.set(stateVisible, used)
		c.set(stateSelected, used && l.selected[item])
		c.act = func() {
			l.selected = map[int]bool{item: true}
			l.scrollTo(l.offset)
		}
	}
	l.Children = l.containers[:min(5, len(l.containers))]
}

func order(i int) string { return fmt.Sprint("Order ", i) }

func TestSeededAVirtualisedListIsCountedFromItsTop(t *testing.T) {
	t.Parallel()
	far := 40 // the rows are counted one by one, so the long form goes further
	if rig.Long() {
		far = 250
	}
	o, list := operateList(t, 300, order)
	selects := func(indices ...int) {
		t.Helper()
		_, err := o.Select(t.Context(), o.element("Orders"), indices, false)
		rig.Must(t, err)
		o.change(func() {
			if got := slices.Sorted(maps.Keys(list.selected)); !slices.Equal(got, indices) {
				t.Errorf("selecting %v has selected %v", indices, got)
			}
		})
	}
	selects(far)
	read, err := o.Selection(t.Context(), o.element("Orders"))
	if err != nil || read.First.Name != order(far) || !slices.Equal(read.Indices, []int{far}) || !read.Partial {
		t.Errorf("the selection reads as %+v, %v", read, err)
	}
	o.change(func() { list.scrollTo((far-1)*rowHeight - 10) }) // as the person might
	read, err = o.Selection(t.Context(), o.element("Orders"))
	if err != nil || read.First.Name != order(far) || len(read.Indices) > 0 {
		t.Errorf("after scrolling, the selection reads as %+v, %v", read, err)
	}
	o.change(func() { list.scrollTo(26*rowHeight + 12) })
	selects(0)
	selects(1, 2, 8)
}

func TestEveryItemOfAListIsFoundEvenIfAllLookAlike(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	const items = 12
	o, list := operateList(t, items, func(int) string { return "Same" })
	for _, index := range []int{11, 3, 9, 10, 6} {
		_, err := o.Select(t.Context(), o.element("Orders"), []int{index}, false)
		o.change(func() {
			if err != nil || len(list.selected) != 1 || !list.selected[index] {
				t.Errorf("selecting %d has selected %v: %v", index, list.selected, err)
			}
		})
	}
	_, err := o.Select(t.Context(), o.element("Orders"), []int{0, items}, false)
	if !uiauto.Is(err, uiauto.CodeInvalid) || !list.selected[6] {
		t.Errorf("an item past the end gave %v, and left %v", err, list.selected)
	}
}

func TestADropDownListIsReadAndSelectedAndLeftClosed(t *testing.T) {
	place, popupPlace := [4]int32{110, 150, 70, 32}, [4]int32{110, 182, 70, 87}
	holder := control(roleUnknown, "<Popup>", "PART_Popup", place)
	combo := control(roleCombo, "<ComboBox>", "colour", place, control(rolePanel, "<Grid>", "Background", place, holder))
	ship := control(roleButton, "Ship", "ship", [4]int32{300, 150, 70, 32})
	app := application(combo, ship)
	var items []*part
	for i, name := range []string{"Red", "Green", "Blue"} {
		item := control(roleItem, name, "", [4]int32{110, 182 + 29*int32(i), 70, 29})
		item.act = func() {
			combo.text = name
			for _, other := range items {
				other.set(stateSelected, other == item)
			}
		}
		items = append(items, item)
	}
	items[0].act()
	popup, window := control(rolePopup, "<PopupRoot>", "", popupPlace, wrapped(popupPlace, items...)), app.Children[0]
	combo.act = func() {
		opening := len(holder.Children) == 0
		combo.set(stateExpanded, opening)
		holder.Children, app.Children, window.Children = nil, app.Children[:1], window.Children[:1]
		if opening {
			holder.Children, app.Children = []*part{popup}, append(app.Children, popup)
			window.Children = append(window.Children, control(rolePanel, "<LightDismissOverlayLayer>", "", windowPlace))
		}
	}
	o := operate(t, app)
	selection, err := o.Select(t.Context(), o.element("colour"), []int{2}, false)
	if did := o.done(); err != nil || selection.Items != 3 || did != "[expand or collapse ComboBox select Blue expand or collapse ComboBox]" {
		t.Fatalf("selecting gave %+v, %v, and did %s", selection, err, did)
	}
	selection, err = o.Selection(t.Context(), o.element("colour"))
	if err != nil || selection.First.Name != "Blue" || fmt.Sprint(selection.Indices, selection.Items, selection.Partial) != "[2] 3 false" {
		t.Errorf("reading gave %+v, %v", selection, err)
	}
	o.done()
	selection, err = o.Selection(uiauto.LookOnly(t.Context()), o.element("colour"))
	if did := o.done(); err != nil || selection.First.Name != "Blue" || did != "[]" {
		t.Errorf("only looking gave %+v, %v, and did %s", selection, err, did)
	}

	o.change(combo.act)
	o.onKey = func(uiauto.Stroke) { o.did = append(o.did, "escape"); combo.act() }
	_, err = o.Click(t.Context(), o.element("ship"), uiauto.LeftButton, 1)
	if did := o.done(); err != nil || did != "[escape mouse]" {
		t.Errorf("a click beside the open list did %s: %v", did, err)
	}
}

// expectBlocked checks that nothing reaches a button of the main window.
func expectBlocked(o operated, automationID string) {
	button, ctx := o.element(automationID), o.t.Context()
	_, clicked := o.Click(ctx, button, uiauto.LeftButton, 1)
	_, invoked := o.Invoke(ctx, button)
	for _, err := range []error{clicked, invoked, o.ClickAt(ctx, button.Bounds.Min)} {
		if did := o.done(); !uiauto.Is(err, uiauto.CodeCovered) || did != "[]" {
			o.t.Errorf("behind a modal dialog, input gave %v and did %s", err, did)
		}
	}
}

func TestADialogBlocksItsOwnerUnlessThatStillTakesInput(t *testing.T) {
	app, place := application(control(roleButton, "Ship", "ship", [4]int32{110, 110, 50, 30})), [4]int32{200, 300, 240, 120}
	app.Children = append(app.Children, control(roleFrame, "About", "", place, wrapped(place, control(roleButton, "OK", "ok", place))))
	o := operate(t, app)
	expectBlocked(o, "ship")
	_, err := o.Invoke(t.Context(), o.element("ok"))
	rig.Must(t, err)
	o.change(func() { o.ownerTakesInput = true })
	_, err = o.Invoke(t.Context(), o.element("ship"))
	if did := o.done(); err != nil || did != "[click OK click Ship]" {
		t.Errorf("beside a dialog that is not modal: %s, %v", did, err)
	}
}

func outline(e *uiauto.Element) string {
	var children []string
	for _, child := range e.Children {
		children = append(children, outline(child))
	}
	text := strings.Join(strings.Fields(e.ControlType+" "+e.AutomationID+" "+e.Name), ":")
	if len(children) > 0 && e.ControlType != "List" {
		text += "(" + strings.Join(children, " ") + ")"
	}
	return text
}

func expectTree(o operated, want string) {
	o.t.Helper()
	tree, err := o.Tree(o.t.Context(), uiauto.Selector{}, 3, 50)
	rig.Must(o.t, err)
	if got := outline(tree.Windows[0]); got != want {
		o.t.Errorf("the tree is %s\nwant        %s", got, want)
	}
}

func TestTheTreeHasTheControlsAndKeysAreChecked(t *testing.T) {
	place := [4]int32{110, 110, 300, 30}
	field := control(roleEntry, "<TextBox>", "customer", place,
		control(rolePanel, "<Grid>", "RootGrid", place, control(roleLabel, "<TextBlock>", "PART_Placeholder", place)))
	o := operate(t, application(control(rolePanel, "<StackPanel>", "Details", place, field), control(roleLabel, "ready", "status", place)))
	expectTree(o, "Window:Notes(Group:Details(Edit:customer) Text:status:ready)")
	if err := o.Focus(t.Context(), o.element("status")); !uiauto.Is(err, uiauto.CodeUnsupported) {
		t.Errorf("focusing a label gave %v", err)
	}
	o.onKey = func(stroke uiauto.Stroke) { field.text += strings.Trim(string(stroke.Rune), "é") }
	strokes, _ := uiauto.ParseKeys("café")
	if _, differs, err := o.TypeInto(t.Context(), o.element("customer"), strokes); err != nil || differs != "caf" {
		t.Errorf("a key that was lost gave %q, %v", differs, err)
	}
}

func TestTheFileDialogOfASecondToolkitIsFound(t *testing.T) {
	o := operate(t, application())
	expectTree(o, "Window:Notes")
	place := [4]int32{150, 150, 400, 300}
	name, open, gtk := control(roleEntry, "Name", "", place), control(roleButton, "Open", "", place), &part{}
	name.set(stateFocused, true)
	gtk.Children = []*part{control(roleChooser, "Open a note", "", place, name, open)}
	gtk.Children[0].set(stateModal, true)
	open.act = func() { gtk.Children = nil }
	o.serve("GTK", gtk)
	_, err := o.CompleteFileDialog(t.Context(), "/notes/a.txt", "")
	if did := o.done(); err != nil || did != "[click Open]" || name.text != "/notes/a.txt" {
		t.Errorf("the dialog has %q after %s: %v", name.text, did, err)
	}
}

// TestRecordedTrees works on what a real Avalonia program offered, where those recordings are at hand.
func TestRecordedTrees(t *testing.T) {
	t.Parallel()
	content, err := os.ReadFile(rig.Repo("..", "shared", "recordings", "avalonia", "atspi-trees.json"))
	if err != nil {
		t.Log("There are no recordings, so only the imitations above are tested.")
		return
	}
	var trees map[string]*part
	rig.Must(t, json.Unmarshal(content, &trees))
	o := operate(t, trees["at start"])
	expectTree(o, "Window:Notes(Menu(MenuItem:File) Text:Banner:banner-two Edit:customer Edit:Secret CheckBox:urgent:Urgent "+
		"ComboBox:colour(Text:Red) Button:ShipButton:Ship Button:add:Add Button:Boom:Boom Button:Off:Off List:Orders "+
		"List:CardList Text:status:ready Text:Newer)")
	if text, _, err := o.Text(t.Context(), o.element("colour")); text != "Red" {
		t.Errorf("the combo box reads as %q, %v", text, err)
	}
	// A recording does not scroll, so the rows beyond those in view cannot be reached.
	if _, err := o.Select(t.Context(), o.element("Orders"), []int{250}, false); err == nil || strings.Contains(err.Error(), "has 5") {
		t.Errorf("item 250 gave %v", err)
	}

	o = operate(t, trees["combo open"])
	selection, err := o.Selection(t.Context(), o.element("colour"))
	if err != nil || selection.First.Name != "Red" || fmt.Sprint(selection.Indices, selection.Items) != "[0] 3" {
		t.Errorf("the open combo box reads as %+v, %v", selection, err)
	}
	o = operate(t, trees["list scrolled to Order 26"])
	_, err = o.Select(t.Context(), o.element("Orders"), []int{0}, false)
	if did := o.done(); !uiauto.Is(err, uiauto.CodeUnsupported) || did != "[]" {
		t.Errorf("item 0 of the scrolled list gave %v, and did %s", err, did)
	}
	expectBlocked(operate(t, trees["modal dialog open"]), "ShipButton")
}
