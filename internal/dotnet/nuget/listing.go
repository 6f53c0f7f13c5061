package nuget

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Package is one version of a package, with the projects that use it.
type Package struct {
	ID string
	// Requested is what the project files ask for, such as "1.*". It is empty for a package that only others need.
	Requested, Resolved string
	Projects            []string
	// Latest is a newer version, if the feeds have one.
	Latest     string
	Advisories []Advisory
}

// Indirect reports whether only other packages or projects ask for the package.
func (p Package) Indirect() bool { return p.Requested == "" }

// Advisory is a known vulnerability.
type Advisory struct{ Severity, AdvisoryURL string }

var severities = []string{"Low", "Moderate", "High", "Critical"}

// Severity is that of the worst advisory, or "" if there is none.
func (p Package) Severity() string {
	if len(p.Advisories) == 0 {
		return ""
	}
	return slices.MaxFunc(p.Advisories, func(a, b Advisory) int {
		return cmp.Compare(slices.Index(severities, a.Severity), slices.Index(severities, b.Severity))
	}).Severity
}

type listedPackage struct {
	ID, RequestedVersion, ResolvedVersion, LatestVersion, AutoReferenced string
	Vulnerabilities                                                      []Advisory
}

type listReport struct {
	Problems []problem
	Projects []struct {
		Path       string
		Frameworks []struct{ TopLevelPackages, TransitivePackages []listedPackage }
	}
}

// Question is something to ask about the packages of restored projects.
type Question []string

// The questions. Only Installed needs no feed.
var (
	Installed          = Question{}
	Outdated           = Question{"--outdated"}
	OutdatedPrerelease = Question{"--outdated", "--include-prerelease"}
	Vulnerable         = Question{"--vulnerable", "--include-transitive"}
)

// List asks about solutions or projects that have been restored. It leaves out the packages that the SDK adds by
// itself. If a project cannot be listed, the error comes with the packages of the others.
func (c Client) List(ctx context.Context, units []string, question Question) (all []Package, first error) {
	restores, err := c.listRestores(ctx)
	if err != nil {
		return nil, err
	}
	for _, unit := range units {
		args := append([]string{"list", unit, "package"}, question...)
		if restores {
			args = append(args, "--no-restore")
		}
		var report listReport
		err := c.report(ctx, &report, args...)
		first, all = cmp.Or(first, err, firstError(report.Problems)), Merge(all, report.packages())
	}
	return all, first
}

// listRestores reports whether the SDK that global.json chooses would restore before it lists.
func (c Client) listRestores(ctx context.Context) (bool, error) {
	const firstThatRestores = 10
	version, err := c.run(ctx, "--version")
	major, _, _ := strings.Cut(strings.TrimSpace(version), ".")
	number, _ := strconv.Atoi(major)
	return number >= firstThatRestores, err
}

func (r listReport) packages() (all []Package) {
	for _, project := range r.Projects {
		for _, framework := range project.Frameworks {
			for _, p := range slices.Concat(framework.TopLevelPackages, framework.TransitivePackages) {
				if p.AutoReferenced == "true" {
					continue
				}
				if strings.Contains(p.RequestedVersion, "$(") { // SDK 8 does not expand a central version
					p.RequestedVersion = p.ResolvedVersion
				}
				listed := Package{
					ID: p.ID, Requested: plainRequest(p.RequestedVersion), Resolved: p.ResolvedVersion,
					Projects: []string{filepath.Clean(project.Path)}, Advisories: p.Vulnerabilities,
				}
				// In place of a version, dotnet may say in words that no feed has the package.
				if validVersion.MatchString(p.LatestVersion) && Compare(p.LatestVersion, p.ResolvedVersion) > 0 {
					listed.Latest = p.LatestVersion
				}
				all = append(all, listed)
			}
		}
	}
	return all
}

func comparePackages(a, b Package) int {
	return cmp.Or(strings.Compare(strings.ToLower(a.ID), strings.ToLower(b.ID)), Compare(a.Resolved, b.Resolved),
		strings.Compare(a.Requested, b.Requested))
}

// Merge joins what two lists say about the same packages, in the order of the names. It changes neither list.
func Merge(a, b []Package) (merged []Package) {
	all := slices.Concat(a, b)
	slices.SortStableFunc(all, comparePackages)
	for _, p := range all {
		if len(merged) == 0 || comparePackages(merged[len(merged)-1], p) != 0 {
			merged = append(merged, p)
			continue
		}
		last := &merged[len(merged)-1]
		last.Projects = slices.Compact(slices.Sorted(slices.Values(slices.Concat(last.Projects, p.Projects))))
		last.Latest = cmp.Or(last.Latest, p.Latest)
		if len(last.Advisories) == 0 {
			last.Advisories = p.Advisories
		}
	}
	return merged
}
