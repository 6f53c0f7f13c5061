package scaffold

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

const table = "These templates matched your input: --type='item'\r\n\r\n" +
	"Template Name          Short Name            Language    Tags\r\n" +
	"---------------------  --------------------  ----------  ----------\r\n" +
	"Class                  class                 [C#],VB     Common\r\n" +
	"dotnet gitignore file  gitignore,.gitignore              Config\r\n" +
	"Module                 module                VB          Common/Old\r\n" +
	"画面                   page                  [C#]\r\n\r\n" +
	"Something else follows  here\r\n"

func TestTheTableOfTemplatesIsRead(t *testing.T) {
	got, err := parseTemplates(table)
	want := []Template{
		{"Class", "class", "C#", []string{"Common"}}, {"Class", "class", "VB", []string{"Common"}},
		{"dotnet gitignore file", "gitignore", "", []string{"Config"}}, {"Module", "module", "VB", []string{"Common", "Old"}},
		{"画面", "page", "C#", nil},
	}
	if difference := cmp.Diff(want, got); err != nil || difference != "" {
		t.Fatal(err, difference)
	}
	if !got[0].Named() || got[2].Named() {
		t.Error("a class wants a name, and .gitignore none")
	}
	if _, err := parseTemplates("No SDK was found."); err == nil {
		t.Error("a text without a table is accepted")
	}
}

func FuzzTemplates(f *testing.F) {
	f.Add(table)
	f.Fuzz(func(t *testing.T, table string) {
		if templates, err := parseTemplates(table); err != nil && templates != nil {
			t.Errorf("templates come with the error %v", err)
		}
	})
}
