package nuget

import (
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"flightdeck/internal/store/charset"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/text"
)

func TestVersionsAreOrderedAsNuGetOrdersThem(t *testing.T) {
	rising := strings.Fields("1.0.0-2 1.0.0-10 1.0.0-alpha 1.0.0-Beta 1.0.0-beta.2 1.0.0-beta.11 1.0 1.0.0.1 1.2.0 1.10.0")
	for i, a := range rising {
		for j, b := range rising {
			if order := Compare(a, b); order < 0 != (i < j) || order > 0 != (i > j) {
				t.Errorf("%s and %s compare as %d", a, b, order)
			}
		}
	}
	if !sameRequest("1.0", "[1.0.0+build, )") || !sameRequest("[1.0.0]", "[1.0.0, 1.0.0]") || sameRequest("1.*", "1.0.0") {
		t.Error("requests are told apart wrongly")
	}
}

// In each case, OLD is a version that must change, and every 1.0.0 one that must not.
func TestAVersionIsChangedWhereItIsWritten(t *testing.T) {
	items := func(content string) string { return "<ItemGroup>" + content + "</ItemGroup>" }
	properties := func(content string) string { return "<PropertyGroup>" + content + "</PropertyGroup>" }
	const reference, project = `<PackageReference Include="Acme"/>`, "src/A.csproj"
	for name, c := range map[string]struct {
		requested, problem string
		files              map[string]string
	}{
		"an attribute": {files: map[string]string{project: "<!-- é <PackageReference Include='Acme' Version='1.0.0'/> -->\r\n" + items(
			`<PackageReference Condition="'$(A)' != 'Version=&quot;1.0.0&quot;'" Version = 'OLD' Include="acme"/>`+
				`<PackageReference Include="Acme.Other" Version="1.0.0"/>`)}},
		"an element": {files: map[string]string{
			project: items("<PackageReference Include='Acme'><Version>\r\n OLD </Version></PackageReference>")}},
		"a pin": {requested: "[1.0.0]", files: map[string]string{project: items(`<PackageReference Include="Acme" Version="[OLD]"/>`)}},
		"one framework of two": {files: map[string]string{project: items(`<PackageReference Include="Acme" Version="OLD"/>`) +
			items(`<PackageReference Include="Acme" Version="0.9.0"/>`)}},
		"an import": {files: map[string]string{project: "", "Directory.Build.props": items(`<PackageReference Include="Acme" Version="OLD"/>`)}},
		"an override": {files: map[string]string{
			project:     items(`<PackageReference Include="Acme" VersionOverride="OLD"/>`),
			centralFile: items(`<PackageVersion Include="Acme" Version="1.0.0"/>`)}},
		"a global reference": {files: map[string]string{project: "", centralFile: items(`<GlobalPackageReference Include="Acme" Version="OLD"/>`)}},
		"properties of the central file's import": {requested: "[1.0.0]", files: map[string]string{
			project:              items(reference) + properties("<Version>1.0.0</Version>"),
			centralFile:          `<Import Project="eng/Versions.props"/>` + items(`<PackageVersion Include="Acme" Version="[$(AcmeVersion)]"/>`),
			"eng/Versions.props": properties("<AcmeVersion>$(Shared)</AcmeVersion><Shared>OLD</Shared><Shared>$(AcmeVersion)</Shared>")}},
		"a computed version": {problem: "A.csproj:1: the version of Acme is computed", files: map[string]string{
			project: items(`<PackageReference Include="Acme" Version="$(Major).0.0"/>`)}},
		"no version": {problem: "no file of A.csproj gives", files: map[string]string{project: items(reference)}},
	} {
		t.Run(name, func(t *testing.T) {
			with := func(version string) map[string]string {
				files := maps.Clone(c.files)
				for name, content := range files {
					files[name] = "\ufeff<Project>" + strings.ReplaceAll(content, "OLD", version) + "</Project>"
				}
				return files
			}
			dir := rig.Dir(t, with("1.0.0"))
			expect := func(files map[string]string) {
				for name, want := range files {
					if got := rig.Read(t, filepath.Join(dir, name)); got != want {
						t.Errorf("%s holds %q, not %q", name, got, want)
					}
				}
			}
			p := Package{ID: "Acme", Requested: "1.0.0", Projects: []string{filepath.Join(dir, project)}}
			if c.requested != "" {
				p.Requested = c.requested
			}
			change := Client{}.Begin()
			err := change.SetVersions([]Update{{p, "2.0.0-rc.1"}})
			if (err == nil) != (c.problem == "") || !strings.Contains(fmt.Sprint(err), c.problem) {
				t.Fatalf("the error is %v", err)
			}
			expect(with("2.0.0-rc.1"))
			rig.Must(t, change.Undo())
			expect(with("1.0.0"))
		})
	}
}

func TestUndoLeavesAFileThatWasEditedMeanwhile(t *testing.T) {
	dir := rig.Dir(t, map[string]string{"A.csproj": `<Project><PackageReference Include="Acme" Version="1.0"/></Project>`})
	file, change := filepath.Join(dir, "A.csproj"), Client{}.Begin()
	rig.Must(t, change.SetVersions([]Update{{Package{ID: "Acme", Requested: "1.0.0", Projects: []string{file}}, "2.0.0"}}))
	rig.Write(t, file, "mine")
	if err := change.Undo(); err == nil || rig.Read(t, file) != "mine" {
		t.Errorf("the undo gave %v, and left %q", err, rig.Read(t, file))
	}
}

func TestANameOrAVersionIsNeverAnOption(t *testing.T) {
	for _, bad := range [][2]string{{"--source", "1.0.0"}, {"@file", "1.0.0"}, {"Acme", "--force"}, {"Acme", `1"/><Exec`}, {"A;B", "1"}} {
		if err := (Client{}).Begin().Add(t.Context(), "A.csproj", bad[0], bad[1]); err == nil || !strings.Contains(err.Error(), "is not") {
			t.Errorf("%q gave %v", bad, err)
		}
	}
}

func TestAFileKeepsItsForm(t *testing.T) {
	encode := func(content string) []byte {
		data, err := text.Encoding{Charset: charset.UTF16LE, BOM: true}.Encode(text.New(content))
		rig.Must(t, err)
		return data
	}
	got := keepForm(encode("<P>\r\n\t<A x='é'\r\n\t   y='2'/>\r\n\t<B/>\r\n</P>\r\n"), []byte("<P>\n\t<N />\n\t<A x='é' y='2' />\n\t<B />\n</P>"))
	if want := encode("<P>\r\n\t<N />\r\n\t<A x='é'\r\n\t   y='2'/>\r\n\t<B/>\r\n</P>\r\n"); string(got) != string(want) {
		t.Errorf("the file is %q, not %q", got, want)
	}
}

func TestAFeedsPasswordStaysOutOfAnError(t *testing.T) {
	cause := causeIn("info : Restoring\nerror: Unable to load the service index for source https://me:secret@localhost/v3/index.json?key=secret.\n")
	if strings.Contains(cause, "secret") || !strings.HasPrefix(cause, "Unable to load") {
		t.Errorf("the cause is %q", cause)
	}
}

func FuzzDeclarationsPointAtTheirText(f *testing.F) {
	f.Add("<P><PropertyGroup><V>\r\n1 </V></PropertyGroup><PackageVersion Include='a;b' Version=\"$(V)\"><Version><![CDATA[1]]></Version></PackageVersion></P>")
	f.Fuzz(func(t *testing.T, content string) {
		d := declarations{map[string][]value{}, map[string][]value{}, map[string]string{}}
		d.read("f", content)
		for id := range d.versions {
			for _, p := range d.placesOf(id) {
				if content[p.start:p.end] != p.text {
					t.Errorf("%+v is not in %q", p, content)
				}
			}
		}
	})
}
