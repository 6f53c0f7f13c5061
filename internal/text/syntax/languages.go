// Package syntax colours source text one line at a time. A line's colours depend only on its text and on a small State,
// so a keystroke never lexes a whole file. The general highlighting libraries cannot work that way, so the languages
// that one of them colours get their colours a moment later. The package knows only the shape of tokens, and leaves their meaning to Roslyn.
package syntax

import (
	"path/filepath"
	"slices"
	"strings"
)

// Language describes how one kind of file is written.
type Language struct {
	Name string
	// ID is VS Code's name for the language, which snippets use.
	ID string
	// Library, if set, names the lexer of the package library that colours the language.
	Library     string
	LineComment string
	// BlockComment opens and closes a comment, in a language that has no LineComment.
	BlockComment [2]string
	// Quotes are the characters that are typed in pairs.
	Quotes string
	// ColonIndents is set where a line that ends in a colon opens a block.
	ColonIndents bool
	// Markup is set for XML and similar languages.
	Markup bool

	extensions string
	words      map[string]Kind
	regions    []region
	directive  byte // starts a preprocessor line
	keyMark    byte // follows the key of a key-value pair
	embedded   *Language
}

// region is a kind of string or comment. In a list of regions, a longer opener must come before any prefix of it.
type region struct {
	open, close string // without a close, the region runs to the end of the line
	kind        Kind
	escapes     bool // a backslash escapes the next character
	doubled     bool // a doubled close is an escape, and does not end the region
	multiline   bool
	raw         bool   // closed by as many quotes as opened it
	hole        string // opens code that runs to the matching brace
	character   bool   // the region must hold exactly one character
}

func words(keywords, control string) map[string]Kind {
	kinds := map[string]Kind{}
	for kind, list := range map[Kind]string{Keyword: keywords, Control: control} {
		for word := range strings.FieldsSeq(list) {
			kinds[word] = kind
		}
	}
	return kinds
}

var (
	slashComment = region{open: "//", kind: Comment}
	starComment  = region{open: "/*", close: "*/", kind: Comment, multiline: true}
	hashComment  = region{open: "#", kind: Comment}
	doubleQuoted = region{open: `"`, close: `"`, kind: String, escapes: true}
	singleQuoted = region{open: `'`, close: `'`, kind: String, escapes: true}
	character    = region{open: `'`, close: `'`, kind: String, escapes: true, character: true}
	tripleDouble = region{open: `"""`, close: `"""`, kind: String, escapes: true, multiline: true}
	tripleSingle = region{open: `'''`, close: `'''`, kind: String, multiline: true}
	xmlRegions   = []region{
		{open: "<!--", close: "-->", kind: Comment, multiline: true},
		{open: "<![CDATA[", close: "]]>", kind: String, multiline: true},
	}
	dotnetStrings = []region{
		{open: `$$"""`, close: `"`, kind: String, multiline: true, raw: true},
		{open: `$"""`, close: `"`, kind: String, multiline: true, raw: true, hole: "{"},
		{open: `"""`, close: `"`, kind: String, multiline: true, raw: true},
		{open: `$@"`, close: `"`, kind: String, multiline: true, doubled: true, hole: "{"},
		{open: `@$"`, close: `"`, kind: String, multiline: true, doubled: true, hole: "{"},
		{open: `@"`, close: `"`, kind: String, multiline: true, doubled: true},
		{open: `$"`, close: `"`, kind: String, escapes: true, hole: "{"},
		doubleQuoted, character,
	}
)

// CSharp is the language that Roslyn's features apply to.
var CSharp = &Language{
	Name: "C#", ID: "csharp", extensions: ".cs .csx", LineComment: "//", Quotes: `"'`, directive: '#',
	regions: append([]region{slashComment, starComment}, dotnetStrings...),
	words: words(`abstract and as async base bool byte char checked class const decimal default delegate double dynamic enum
		event explicit extern false fixed float get global implicit in init int interface internal is lock long nameof namespace
		new nint not nuint null object operator or out override params partial private protected public readonly record ref
		required sbyte scoped sealed set short sizeof stackalloc static string struct this true typeof uint ulong unchecked
		unsafe ushort using var virtual void volatile where with`,
		`await break case catch continue do else finally for foreach goto if return switch throw try when while yield`),
}

// Plain is the language of any other file.
var Plain = &Language{Name: "Plain text"}

// XML is the language of project files too.
var XML = &Language{
	Name: "XML", ID: "xml", BlockComment: [2]string{"<!--", "-->"}, Quotes: `"`, Markup: true, regions: xmlRegions,
	extensions: ".xml .csproj .fsproj .vbproj .proj .props .targets .slnx .config .resx .nuspec .xaml .axaml .svg .runsettings",
}

// Razor is markup with C# in it.
var Razor = &Language{
	Name: "Razor", ID: "razor", extensions: ".razor .cshtml", BlockComment: [2]string{"@*", "*@"}, Quotes: `"`, Markup: true,
	embedded: CSharp,
	regions:  append([]region{{open: "@*", close: "*@", kind: Comment, multiline: true}}, xmlRegions...),
}

var languages = []*Language{CSharp, XML, Razor, {
	Name: "F#", ID: "fsharp", extensions: ".fs .fsi .fsx", LineComment: "//", Quotes: `"`, directive: '#',
	regions: append([]region{
		slashComment, {open: "(*)", kind: Text, character: true}, {open: "(*", close: "*)", kind: Comment, multiline: true},
	}, dotnetStrings...),
	words: words(`abstract and as assert base begin class default delegate downcast end exception extern false fun function
		global in inherit inline interface internal lazy let member module mutable namespace new not null of open or override
		private public rec static struct true type upcast use val void`,
		`async do done downto elif else finally for if match return task then to try when while with yield`),
}, {
	Name: "Go", ID: "go", extensions: ".go", LineComment: "//", Quotes: "\"'`",
	regions: []region{slashComment, starComment, doubleQuoted, character,
		{open: "`", close: "`", kind: String, multiline: true}},
	words: words(`any bool byte chan const error false float32 float64 func import int int8 int16 int32 int64 interface iota map nil
		package rune string struct true type uint uint8 uint16 uint32 uint64 uintptr var`,
		`break case continue default defer else fallthrough for go goto if range return select switch`),
}, {
	Name: "Python", ID: "python", extensions: ".py .pyi .pyw", LineComment: "#", Quotes: `"'`, ColonIndents: true,
	regions: []region{hashComment, tripleDouble, tripleSingle, doubleQuoted, singleQuoted},
	words: words(`False None True and as async class def del from global import in is lambda nonlocal not or self`,
		`assert await break case continue elif else except finally for if match pass raise return try while with yield`),
}, {
	Name: "JavaScript", ID: "javascript", extensions: ".js .mjs .cjs .jsx .ts .mts .cts .tsx", LineComment: "//", Quotes: "\"'`",
	regions: []region{
		slashComment, starComment, doubleQuoted, singleQuoted,
		{open: "`", close: "`", kind: String, escapes: true, multiline: true, hole: "${"},
	},
	words: words(`as async class const delete enum export extends false from function implements import in instanceof interface
		let new null of private public readonly static super this true type typeof undefined var void`,
		`await break case catch continue default do else finally for if return switch throw try while yield`),
}, {
	Name: "JSON", ID: "json", extensions: ".json .jsonc .jsonl .slnf .webmanifest", LineComment: "//", Quotes: `"`, keyMark: ':',
	regions: []region{slashComment, starComment, doubleQuoted}, words: words("true false null", ""),
}, {
	Name: "TOML", ID: "toml", extensions: ".toml .editorconfig .globalconfig .ini", LineComment: "#", Quotes: `"'`, keyMark: '=',
	directive: '[',
	regions:   []region{hashComment, tripleDouble, tripleSingle, doubleQuoted, {open: "'", close: "'", kind: String}},
	words:     words("true false inf nan", ""),
}, {
	Name: "YAML", ID: "yaml", extensions: ".yaml .yml", LineComment: "#", Quotes: `"`, keyMark: ':', ColonIndents: true,
	regions: []region{hashComment, doubleQuoted}, words: words("true false null", ""),
}, {
	Name: "HTML", ID: "html", Library: "html", extensions: ".html .htm", BlockComment: XML.BlockComment, Quotes: `"`,
	Markup: true, regions: xmlRegions,
},
	{Name: "CSS", ID: "css", Library: "css", extensions: ".css", BlockComment: [2]string{"/*", "*/"}, Quotes: `"'`},
	{Name: "SCSS", ID: "scss", Library: "scss", extensions: ".scss .less", LineComment: "//", Quotes: `"'`},
	{Name: "SQL", ID: "sql", Library: "tsql", extensions: ".sql", LineComment: "--", Quotes: `'`},
	{Name: "Markdown", ID: "markdown", Library: "markdown", extensions: ".md .markdown", BlockComment: XML.BlockComment},
	{Name: "Shell", ID: "shellscript", Library: "bash", extensions: ".sh .bash .zsh", LineComment: "#", Quotes: `"`},
	{Name: "PowerShell", ID: "powershell", Library: "powershell", extensions: ".ps1 .psm1", LineComment: "#", Quotes: `"`},
	{Name: "Dockerfile", ID: "dockerfile", Library: "docker", extensions: ".dockerfile", LineComment: "#", Quotes: `"`},
}

// For picks a language by a file's name.
func For(file string) *Language {
	extension := strings.ToLower(filepath.Ext(file))
	for _, language := range languages {
		if slices.Contains(strings.Fields(language.extensions), extension) {
			return language
		}
	}
	if name, _, _ := strings.Cut(strings.ToLower(filepath.Base(file)), "."); name == "dockerfile" || name == "containerfile" {
		return For(".dockerfile")
	}
	return Plain
}
