package solutionview

import (
	"path/filepath"
	"slices"
	"strings"

	"flightdeck/internal/dotnet/workspace"
	"flightdeck/ui"
)

func icon(name string, tone ui.Tone, path string) ui.Cell {
	return ui.Cell{Icon: ui.NewIcon("explorer-"+name, path), Tone: tone}
}

var (
	folderIcon     = icon("folder", ui.Muted, "M3 5h7l2 2h9v12H3z")
	groupIcon      = icon("group", ui.Muted, "M3 5h7l2 2h9v12H3zm2 4v8h14V9z")
	dependencyIcon = icon("dependency", ui.Muted, "m12 3 8 4.5v9L12 21l-8-4.5v-9zm0 2.3L7.1 8l4.9 2.8L16.9 8z")
	plainIcon      = icon("file", ui.Muted, "M5 3h9l5 5v13H5zm2 2v14h10V9h-4V5z")
	projectIcons   = map[workspace.Kind]ui.Cell{
		workspace.KindLibrary: icon("library", ui.CodeKeyword, "M3 4h4v16H3zm5.5 0h4v16h-4zM14 5.2l3.6-1L22 19l-3.6 1z"),
		workspace.KindConsole: icon("console", ui.CodeKeyword, "M2 4h20v16H2zm3 4v2.2L8 12l-3 1.8V16l6-4zm7 7v2h6v-2z"),
		workspace.KindWeb:     icon("web", ui.CodeKeyword, "M2 4h20v16H2zm2 5v9h16V9z"),
		workspace.KindTest:    icon("test", ui.CodeKeyword, "M8 3h8v2h-1v5l6 11H3l6-11V5H8zm3 2v5.5L9.1 14h5.8L13 10.5V5z"),
	}
	fileIcons = byEnding(map[string]ui.Cell{
		".cs .csx .fs .fsx .vb": icon("source", ui.CodeType,
			"M9 4h2L9 20H7zm6 0h2l-2 16h-2zM5 8h15v2H5zm-1 6h15v2H4z"),
		".razor .cshtml .html .xaml .axaml .xml .resx": icon("markup", ui.CodeString,
			"M8.6 5.6 10 7l-5 5 5 5-1.4 1.4L2.2 12zm6.8 0 6.4 6.4-6.4 6.4L14 17l5-5-5-5z"),
		".json .jsonc .yml .yaml .toml .proto": icon("data", ui.CodeMethod,
			"M6 4h4v2H8v5l-1 1 1 1v5h2v2H6v-6l-2-2 2-2zm12 0v6l2 2-2 2v6h-4v-2h2v-5l1-1-1-1V6h-2V4z"),
		".csproj .fsproj .vbproj .props .targets .sln .slnx .slnf .config .editorconfig .ini .env": icon("settings", ui.Muted,
			"M3 6h18v2H3zm0 10h18v2H3zM7 3h3v8H7zm7 10h3v8h-3z"),
		".js .mjs .ts .tsx .jsx .py .go .sh .ps1 .cmd .sql": icon("script", ui.CodeNumber,
			"M4.4 6 11 12l-6.6 6L3 16.5 8 12 3 7.5zM12 17h9v2h-9z"),
		".css .scss .less": icon("style", ui.CodeKeyword, "m12 3 6 10v4l-3 4H9l-3-4v-4z"),
		".md .txt .rst":    icon("text", ui.Muted, "M4 5h16v2H4zm0 4h16v2H4zm0 4h16v2H4zm0 4h10v2H4z"),
		".png .jpg .jpeg .gif .svg .ico .webp": icon("picture", ui.CodeNumber,
			"M3 4h18v16H3zm2 2v10l4-5 3 3 3-5 4 6V6z"),
	})
)

func byEnding(icons map[string]ui.Cell) map[string]ui.Cell {
	each := map[string]ui.Cell{}
	for endings, cell := range icons {
		for ending := range strings.FieldsSeq(endings) {
			each[ending] = cell
		}
	}
	return each
}

// icon draws the kind of a row's file or project.
func (e *tree) icon(row workspace.Node) ui.Cell {
	switch row.Kind {
	case workspace.NodeFolder:
		return folderIcon
	case workspace.NodeProject:
		projects := e.solution.Get().Projects
		i := slices.IndexFunc(projects, func(p workspace.Project) bool { return p.File == row.Project })
		if i >= 0 && projectIcons[projects[i].Kind].Icon != nil {
			return projectIcons[projects[i].Kind]
		}
		return projectIcons[workspace.KindLibrary]
	case workspace.NodeGroup, workspace.NodeDependencies:
		return groupIcon
	case workspace.NodeDependency:
		return dependencyIcon
	}
	if cell, known := fileIcons[strings.ToLower(filepath.Ext(row.Name))]; known {
		return cell
	}
	return plainIcon
}

// sharedStart counts the bytes with which a row's name begins as that of the sibling above or below it does.
func (e *tree) sharedStart(index int) int {
	row := e.rows[index]
	var siblings []string
	for _, step := range []int{-1, 1} {
		i := index + step
		for i >= 0 && i < len(e.rows) && e.rows[i].Depth > row.Depth {
			i += step
		}
		if i >= 0 && i < len(e.rows) && e.rows[i].Depth == row.Depth {
			siblings = append(siblings, e.rows[i].Name)
		}
	}
	return ui.SharedStart(row.Name, siblings...)
}
