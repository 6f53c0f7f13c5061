package workspace_test

import (
	"path/filepath"
	"testing"

	"flightdeck/internal/dotnet/workspace"
	"flightdeck/internal/testkit/rig"
)

func TestANewSourceFileHasItsNamespaceAndType(t *testing.T) {
	dir := rig.Dir(t, map[string]string{
		"My-App/My-App.csproj": "<Project/>", "My-App/Kept/A.cs": "namespace Chosen\r\n{\r\n}",
		"Old/Old.csproj": "<Project><PropertyGroup><RootNamespace>Acme</RootNamespace></PropertyGroup></Project>",
	})
	solution := workspace.Solution{Projects: []workspace.Project{
		{File: filepath.Join(dir, "My-App", "My-App.csproj")}, {File: filepath.Join(dir, "Old", "Old.csproj"), Frameworks: []string{"net472"}},
	}}
	for file, want := range map[string]string{
		"My-App/2 Go/IStore.cs": "namespace My_App._2_Go;\n\npublic interface IStore\n{\n\t\n}\n",
		"My-App/Item.razor.cs":  "namespace My_App;\n\npublic partial class Item\n{\n\t\n}\n",
		"My-App/Kept/B.cs":      "namespace Chosen\n{\n\tpublic class B\n\t{\n\t\t\n\t}\n}\n",
		"Old/C.cs":              "namespace Acme\n{\n\tpublic class C\n\t{\n\t\t\n\t}\n}\n",
		"My-App/notes.txt":      "",
		"script.cs":             "",
	} {
		if got := solution.NewSource(filepath.Join(dir, file)); got != want {
			t.Errorf("%s: got %q, want %q", file, got, want)
		}
	}
}
