package changes_test

import (
	"strings"
	"testing"

	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/rig"
)

func TestLongRazorAndAMovedProject(t *testing.T) {
	rig.OnlyLong(t)
	library := strings.Replace(rig.ConsoleProject(t), "Exe", "Library", 1)
	const tool = "public class Tool { public int Work() => 1; }\n"
	files := map[string]string{
		"nuget.config":   rig.NoFeeds,
		"Web/Web.csproj": strings.Replace(library, "Microsoft.NET.Sdk", "Microsoft.NET.Sdk.Web", 1),
		"Web/Counter.razor": "<p>@count</p>\n\n@code {\n    int count;\n\n    void Add()\n    {\n-        count++;\n+        count += 2;\n    }\n\n" +
			"    void Reset() => count = 0;\n}\n",
		"Web/Title.razor":  "-<h1>Old</h1>\n+<h1>New</h1>\n@code {\n    int Size() => 1;\n}\n",
		"Web/Fresh.razor":  "+<Counter />\n+@code {\n+    int seen;\n+}\n",
		"Web/Gone.razor":   "-<p>Gone</p>\n",
		"Old/Tools.csproj": "-" + library, "Old/Tool.cs": "-" + tool, "New/Tools.csproj": "+" + library, "New/Tool.cs": "+" + tool,
	}
	dir := rig.Dir(t, nil)
	put(t, dir, files, '-')
	git(t, dir, "init")
	commitAll(t, dir)
	put(t, dir, files, '+')
	agent, c := agenttest.Open(t, dir)
	workspace{c, agent}.expect(t, "",
		"New/Tool.cs:1 moved Tool [class Tool] was in Old/Tool.cs",
		"Web/Counter.razor:6 body Web.Counter.Add [void Counter.Add()] untested [8]",
		"Web/Fresh.razor:3 added Web.Fresh.seen [int Fresh.seen]",
		"New/Tools.csproj added", "Old/Tools.csproj removed",
		"Web/Fresh.razor added markup", "Web/Gone.razor removed markup", "Web/Title.razor modified markup",
		"added Web.Fresh -> Web.Counter cycle=false")
}
