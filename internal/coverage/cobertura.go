package coverage

import (
	"encoding/xml"
	"maps"
	"slices"
	"strings"
	"time"

	"flightdeck/internal/store"
)

// coberturaStart is how every export begins.
const coberturaStart = xml.Header + "<!-- Written by Flightdeck -->\n"

// Tally counts the lines that have a statement, and those of them that have run.
type Tally struct{ Lines, Covered int }

// Add counts a line.
func (t *Tally) Add(line Line) {
	t.Lines++
	t.Covered += min(line.Covered(), 1)
}

// Rate is the covered share of the lines. Where there is no line, nothing is left to cover.
func (t Tally) Rate() float64 {
	if t.Lines == 0 {
		return 1
	}
	return float64(t.Covered) / float64(t.Lines)
}

// Tested gives the files of the code under test, in order. Those are all files if the tests have no other assembly.
func Tested(report map[string]*File) []*File {
	all := slices.SortedFunc(maps.Values(report), func(a, b *File) int { return strings.Compare(a.Path, b.Path) })
	if tested := slices.DeleteFunc(slices.Clone(all), func(f *File) bool { return f.OfTests }); len(tested) > 0 {
		return tested
	}
	return all
}

// A group is a package, a class or a method of the export. Branches are not measured.
type group struct {
	Name       string  `xml:"name,attr,omitempty"`
	File       string  `xml:"filename,attr,omitempty"`
	Signature  *string `xml:"signature,attr"`
	LineRate   float64 `xml:"line-rate,attr"`
	BranchRate float64 `xml:"branch-rate,attr"`
	Complexity int     `xml:"complexity,attr"`

	Classes []*group       `xml:"classes>class,omitempty"`
	Methods []*group       `xml:"methods>method,omitempty"`
	Lines   []exportedLine `xml:"lines>line,omitempty"`

	tally Tally
}

type exportedLine struct {
	Number int  `xml:"number,attr"`
	Hits   int  `xml:"hits,attr"`
	Branch bool `xml:"branch,attr"`
}

// Cobertura writes the coverage of some files in that format. A line's hits are the number of tests that have run it.
func Cobertura(root string, files []*File, at time.Time) ([]byte, error) {
	var total Tally
	var packages []*group
	known := map[[4]string]*group{}
	find := func(in *[]*group, key [4]string, made group) *group {
		if known[key] == nil {
			known[key] = &made
			*in = append(*in, &made)
		}
		return known[key]
	}
	for _, file := range files {
		for _, line := range file.Lines() {
			first := line.Statements[0]
			class, _, _ := strings.Cut(first.Type, "`")
			p := find(&packages, [4]string{file.Module}, group{Name: file.Module})
			c := find(&p.Classes, [4]string{file.Module, file.Path, first.Type}, group{Name: first.Type, File: store.Display(root, file.Path)})
			m := find(&c.Methods, [4]string{file.Module, file.Path, first.Type, first.Member},
				group{Name: strings.TrimPrefix(first.Member, class+"."), Signature: new("")})
			exported := exportedLine{Number: line.Number, Hits: max(len(slices.Collect(line.Tests)), min(line.Covered(), 1))}
			c.Lines, m.Lines = append(c.Lines, exported), append(m.Lines, exported)
			total.Add(line)
			for _, g := range []*group{p, c, m} {
				g.tally.Add(line)
				g.LineRate = g.tally.Rate()
			}
		}
	}
	data, err := xml.MarshalIndent(struct {
		XMLName         xml.Name `xml:"coverage"`
		LineRate        float64  `xml:"line-rate,attr"`
		BranchRate      float64  `xml:"branch-rate,attr"`
		LinesCovered    int      `xml:"lines-covered,attr"`
		LinesValid      int      `xml:"lines-valid,attr"`
		BranchesCovered int      `xml:"branches-covered,attr"`
		BranchesValid   int      `xml:"branches-valid,attr"`
		Complexity      int      `xml:"complexity,attr"`
		Version         string   `xml:"version,attr"`
		Timestamp       int64    `xml:"timestamp,attr"`
		Source          string   `xml:"sources>source"`
		Packages        []*group `xml:"packages>package"`
	}{
		LineRate: total.Rate(), LinesCovered: total.Covered, LinesValid: total.Lines, Version: "1.9", Timestamp: at.Unix(),
		Source: root, Packages: packages,
	}, "", "  ")
	return slices.Concat([]byte(coberturaStart), data, []byte("\n")), err
}
