package atspi

// The roles that are treated specially, by their numbers in AtspiRole.
const (
	roleCheckBox     = 7
	roleComboBox     = 11
	roleFiller       = 20
	roleFrame        = 23
	roleLabel        = 29
	roleListItem     = 32
	roleMenu         = 33
	roleMenuItem     = 35
	rolePageTab      = 37
	rolePageTabList  = 38
	rolePanel        = 39
	rolePassword     = 40
	roleProgressBar  = 42
	roleButton       = 43
	roleRadioButton  = 44
	roleScrollBar    = 48
	roleScrollPane   = 49
	roleSlider       = 51
	roleSpinButton   = 52
	roleTable        = 55
	roleTableCell    = 56
	roleText         = 61
	roleToggleButton = 62
	roleToolTip      = 64
	roleTree         = 65
	roleTreeTable    = 66
	roleUnknown      = 67
	roleViewport     = 68
	roleWindow       = 69
	roleEntry        = 79
	roleTableRow     = 90
	roleTreeItem     = 91
	roleGrouping     = 99
)

// role is a role's name, and the control type that UI Automation has for it.
type role struct {
	name, controlType string
	toggles           bool
}

var roles = map[uint32]role{
	1: {"accelerator label", "Text", false}, 2: {"alert", "Window", false}, 3: {"animation", "Image", false},
	4: {"arrow", "Image", false},
	5: {"calendar", "Calendar", false}, 6: {"canvas", "Custom", false}, 7: {"check box", "CheckBox", true},
	8: {"check menu item", "MenuItem", true},
	9: {"color chooser", "Pane", false}, 10: {"column header", "HeaderItem", false},
	roleComboBox: {"combo box", "ComboBox", false},
	12:           {"date editor", "Edit", false}, 15: {"dial", "Slider", false}, 16: {"dialog", "Window", false},
	18: {"drawing area", "Custom", false},
	19: {"file chooser", "Pane", false}, roleFiller: {"filler", "Group", false}, 22: {"font chooser", "Pane", false},
	23: {"frame", "Window", false},
	26: {"icon", "Image", false}, 27: {"image", "Image", false}, 28: {"internal frame", "Pane", false},
	29: {"label", "Text", false},
	30: {"layered pane", "Pane", false}, 31: {"list", "List", false}, 32: {"list item", "ListItem", false},
	roleMenu: {"menu", "Menu", false},
	34:       {"menu bar", "MenuBar", false}, 35: {"menu item", "MenuItem", false},
	rolePageTab: {"page tab", "TabItem", false},
	38:          {"page tab list", "Tab", false}, rolePanel: {"panel", "Group", false}, 40: {"password text", "Edit", false},
	41: {"popup menu", "Menu", false},
	42: {"progress bar", "ProgressBar", false}, 43: {"push button", "Button", false},
	44: {"radio button", "RadioButton", true},
	45: {"radio menu item", "MenuItem", true}, 46: {"root pane", "Pane", false}, 47: {"row header", "HeaderItem", false},
	roleScrollBar: {"scroll bar", "ScrollBar", false}, roleScrollPane: {"scroll pane", "Pane", false},
	50: {"separator", "Separator", false},
	51: {"slider", "Slider", false}, 52: {"spin button", "Spinner", false}, 53: {"split pane", "Pane", false},
	54:        {"status bar", "StatusBar", false},
	roleTable: {"table", "DataGrid", false}, roleTableCell: {"table cell", "Text", false},
	57: {"table column header", "HeaderItem", false},
	58: {"table row header", "HeaderItem", false}, 60: {"terminal", "Document", false}, roleText: {"text", "Edit", false},
	62: {"toggle button", "Button", true}, 63: {"tool bar", "ToolBar", false},
	roleToolTip: {"tool tip", "ToolTip", false}, 65: {"tree", "Tree", false},
	roleTreeTable: {"tree table", "Tree", false}, roleViewport: {"viewport", "Group", false}, 69: {"window", "Window", false},
	73: {"paragraph", "Text", false}, 79: {"entry", "Edit", false}, 81: {"caption", "Text", false},
	82: {"document frame", "Document", false},
	83: {"heading", "Text", false}, 85: {"section", "Group", false}, 87: {"form", "Group", false},
	88: {"link", "Hyperlink", false},
	90: {"table row", "DataItem", false}, 91: {"tree item", "TreeItem", false}, 94: {"document text", "Document", false},
	95: {"document web", "Document", false}, 98: {"list box", "List", false}, roleGrouping: {"grouping", "Group", false},
	101: {"notification", "Group", false}, 102: {"info bar", "Group", false}, 103: {"level bar", "ProgressBar", false},
	104: {"title bar", "TitleBar", false}, 116: {"static", "Text", false}, 129: {"push button menu", "Button", false},
	130: {"switch", "Button", true},
}

// states is a set of AtspiStateType.
type states uint64

const (
	stateChecked         states = 1 << 4
	stateDefunct         states = 1 << 6
	stateEnabled         states = 1 << 8
	stateExpanded        states = 1 << 10
	stateFocusable       states = 1 << 11
	stateFocused         states = 1 << 12
	stateModal           states = 1 << 16
	stateMultiLine       states = 1 << 17
	stateMultiSelectable states = 1 << 18
	statePressed         states = 1 << 20
	stateSelected        states = 1 << 23
	stateSensitive       states = 1 << 24
	stateShowing         states = 1 << 25
	stateVertical        states = 1 << 29
	stateVisible         states = 1 << 30
	stateIndeterminate   states = 1 << 32
	stateCheckable       states = 1 << 41
)

func (s states) any(of states) bool { return s&of != 0 }
