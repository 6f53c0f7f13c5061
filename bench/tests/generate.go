package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"flightdeck/internal/store"
	"flightdeck/internal/testkit/benchkit"
	"flightdeck/internal/testkit/testframework"
)

const (
	testProjects, libraries = 20, 5
	testsOfClass            = 20
	// edited is a file that one class of tests runs, and editedTests is a part of the names of those tests.
	edited, editedTests = "Area3/Rules3.cs", ".Rules3Tests."
)

// generate writes a solution with so many tests. Several test projects share each library, and each library but the
// first uses the first.
func generate(dir string, tests int) {
	files := map[string]string{
		"nuget.config":  "<configuration><packageSources><clear/></packageSources></configuration>",
		"Area0/Sums.cs": "namespace Area0;\n\npublic static class Sums\n{\n    public static int Add(int a, int b) => a + b;\n}\n",
	}
	solution := "<Solution>\n"
	add := func(name, project string) {
		files[name+"/"+name+".csproj"] = project
		solution += fmt.Sprintf("  <Project Path=\"%s/%[1]s.csproj\" />\n", name)
	}
	add("Area0", testframework.Library())
	for library := 1; library < libraries; library++ {
		add(fmt.Sprint("Area", library), testframework.Library("../Area0/Area0.csproj"))
	}
	for project := range testProjects {
		area, suite := fmt.Sprint("Area", project%libraries), fmt.Sprint("Tests", project)
		add(suite, benchkit.Must(testframework.ProjectText(context.Background(), testframework.VSTest, "../"+area+"/"+area+".csproj")))
		for class := project; class < tests/testsOfClass; class += testProjects {
			files[fmt.Sprintf("%s/Rules%d.cs", area, class)] = rules(area, class, 0)
			files[fmt.Sprintf("%s/Rules%dTests.cs", suite, class)] = rulesTests(area, class)
		}
	}
	files["Many.slnx"] = solution + "</Solution>\n"
	for name, text := range files {
		benchkit.Check(store.Write(filepath.Join(dir, name), []byte(text)))
	}
}

// rules is a class to test. Its revision changes one line, and no result.
func rules(area string, class, revision int) string {
	var text strings.Builder
	fmt.Fprintf(&text, "namespace %s;\n\npublic static class Rules%d\n{\n", area, class)
	fmt.Fprintf(&text, "    private static int Limit(int value) => Math.Min(value, %d);\n", 100_000+revision)
	for i := range testsOfClass {
		fmt.Fprintf(&text, "\n    public static int Rule%d(int count)\n    {\n        var total = 0;\n", i)
		fmt.Fprintf(&text, "        for (var i = 0; i < count; i++)\n            total = Area0.Sums.Add(total, %d);\n", i)
		text.WriteString("        return Limit(total);\n    }\n")
	}
	return text.String() + "}\n"
}

func rulesTests(area string, class int) string {
	var text strings.Builder
	fmt.Fprintf(&text, "using Xunit;\n\nnamespace %s.Tests;\n\npublic class Rules%dTests\n{\n", area, class)
	for i := range testsOfClass {
		fmt.Fprintf(&text, "    [Fact]\n    public void Rule%d() => Assert.Equal(%d, Rules%d.Rule%d(100));\n\n", i, 100*i, class, i)
	}
	return text.String() + "}\n"
}
