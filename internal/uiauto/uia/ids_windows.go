package uia

import "golang.org/x/sys/windows"

var (
	automationClass = windows.GUID{Data1: 0xff48dba4, Data2: 0x60ef, Data3: 0x4201,
		Data4: [8]byte{0xaa, 0x87, 0x54, 0x10, 0x3e, 0xef, 0x59, 0x4e}}
	automationFace = windows.GUID{Data1: 0x30cbe57d, Data2: 0xd9d0, Data3: 0x452a,
		Data4: [8]byte{0xab, 0x13, 0x7a, 0xc5, 0xac, 0x48, 0x25, 0xee}}
)

// Methods, by their places in their interfaces.
const (
	automationElementFromHandle, automationControlViewWalker, automationCreateCacheRequest = 6, 14, 20

	elementSetFocus, elementBuildUpdatedCache, elementCurrentProperty, elementCachedProperty, elementPatternAs = 3, 9,
		10, 12, 14

	walkerFirstChild, walkerNextSibling = 4, 6
	cacheAddProperty                    = 3

	// Invoke, Toggle, Select, Expand, SetValue, ScrollIntoView, Realize and FindItemByProperty are each the first
	// method of their interface.
	patternAct                          = 3
	selectionItemAdd, selectionItemDrop = 4, 5
	textDocumentRange, rangeText        = 7, 12
)

// pattern is a control pattern's id, and its interface.
type pattern struct {
	id   uintptr
	face string
}

var (
	invokePattern        = pattern{10000, "{fb377fbe-8ea6-46d5-9c73-6499642d3059}"}
	valuePattern         = pattern{10002, "{a94cd8b1-0844-4cd6-9d2d-640537ab39e9}"}
	expandPattern        = pattern{10005, "{619be086-1f4e-4ee4-bafa-210128738730}"}
	selectionItemPattern = pattern{10010, "{a8efa66a-0fda-421a-9194-38021f3578ea}"}
	textPattern          = pattern{10014, "{32eba289-3583-42c9-9c59-3b6d9a1e9b6a}"}
	togglePattern        = pattern{10015, "{94cf8058-9b8d-4ab9-8bfd-4cd0a33c8c70}"}
	scrollItemPattern    = pattern{10017, "{b488300f-d015-4f19-9c29-bb595e3645ef}"}
	containerPattern     = pattern{10019, "{c690fdb2-27a8-423c-812d-429773c9084e}"}
	virtualItemPattern   = pattern{10020, "{6ba3d7a6-04cf-4f11-8793-a8d1cde9969f}"}
)

// Properties.
const (
	boundsProperty, processProperty, typeProperty, nameProperty = 30001, 30002, 30003, 30005
	focusedProperty, enabledProperty, idProperty, classProperty = 30008, 30010, 30011, 30012
	windowProperty, offScreenProperty                           = 30020, 30022
	hasExpand, hasInvoke, hasRange, hasSelectionItem            = 30028, 30031, 30033, 30036
	hasSelection, hasText, hasToggle, hasValue                  = 30037, 30040, 30041, 30043
	valueProperty, rangeProperty, modalProperty                 = 30045, 30047, 30077
	selectedProperty, toggleStateProperty, legacyValueProperty  = 30079, 30086, 30093
)

const firstControlType = 50000

var controlTypes = []string{
	"Button", "Calendar", "CheckBox", "ComboBox", "Edit", "Hyperlink", "Image", "ListItem", "List", "Menu", "MenuBar",
	"MenuItem", "ProgressBar",
	"RadioButton", "ScrollBar", "Slider", "Spinner", "StatusBar", "Tab", "TabItem", "Text", "ToolBar", "ToolTip",
	"Tree", "TreeItem", "Custom",
	"Group", "Thumb", "DataGrid", "DataItem", "Document", "SplitButton", "Window", "Pane", "Header", "HeaderItem",
	"Table", "TitleBar",
	"Separator", "SemanticZoom", "AppBar",
}
