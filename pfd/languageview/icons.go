package languageview

import (
	"fyne.io/fyne/v2"

	"flightdeck/ui"
)

var (
	classIcon  = ui.NewIcon("class", "M4 4h16v16H4zm2 6v8h12v-8z")
	methodIcon = ui.NewIcon("method", "m12 2.5 8.5 4.8v9.4L12 21.5l-8.5-4.8V7.3zm0 2.6L7 8l5 2.8L17 8z")
	localIcon  = ui.NewIcon("local", "M3 5h5v2H5v10h3v2H3zm18 0v14h-5v-2h3V7h-3V5zM9.5 9.5h5v5h-5z")
	wordIcon   = ui.NewIcon("word", "M4 7h16v2H4zm0 4h10v2H4zm0 4h13v2H4z")

	kindIcons = map[string]fyne.Resource{
		"class": classIcon, "record": classIcon, "method": methodIcon, "constructor": methodIcon, "local": localIcon,
		"parameter": localIcon,
		"struct":    ui.NewIcon("struct", "M4 4h16v7H4zm0 9h7v7H4zm9 0h7v7h-7z"),
		"interface": ui.NewIcon("interface", "M2 11h8l2-4.5h8l2.5 5.5-2.5 5.5h-8L10 13H2zm11.3-2.5L12 12l1.3 3.5h5.4L20.3 12l-1.6-3.5z"),
		"enum":      ui.NewIcon("enum", "M4 5h3v3H4zm5 0h11v3H9zm-5 5.5h3v3H4zm5 0h11v3H9zM4 16h3v3H4zm5 0h11v3H9z"),
		"delegate":  ui.NewIcon("delegate", "M3 10h10V5l8 7-8 7v-5H3z"),
		"property":  ui.NewIcon("property", "m12 3 9 9-9 9-9-9zm0 5-4 4 4 4 4-4z"),
		"field":     ui.NewIcon("field", "m12 5 7 7-7 7-7-7z"),
		"constant":  ui.NewIcon("constant", "M5 7h14v3.5H5zm0 6.5h14V17H5z"),
		"event":     ui.NewIcon("event", "M14 2 5 14h6l-1 8 9-12h-6z"),
		"namespace": ui.NewIcon("namespace", "M3 5h7l2 2h9v12H3zm2 4v8h14V9z"),
		"snippet":   ui.NewIcon("snippet", "M3 4h18v12h-2V6H5v10H3zm0 14h3v2H3zm5 0h3v2H8zm5 0h3v2h-3zm5 0h3v2h-3z"),
	}
)

// kindCell draws the icon of a kind of symbol.
func kindCell(kind string) ui.Cell {
	icon, known := kindIcons[kind]
	if !known {
		icon = wordIcon
	}
	return ui.Cell{Icon: icon, Tone: semanticTone(kind)}
}
