package nuget

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"flightdeck/internal/dotnet"
)

// mostFound is how many packages each feed is asked for.
const mostFound = 50

// Found is a package in a feed.
type Found struct {
	ID, Version, Description, Feed string
}

type searchReport struct {
	Problems     []problem
	SearchResult []struct {
		SourceName string
		Problems   []problem
		Packages   []struct {
			ID, Version, LatestVersion, Description string
		}
	}
}

// search returns what the feeds that answered have, and the error of the first that did not.
func (c Client) search(ctx context.Context, prerelease bool, args ...string) (all []Found, err error) {
	if prerelease {
		args = append(args, "--prerelease")
	}
	var report searchReport
	if err := c.report(ctx, &report, append([]string{"package", "search"}, args...)...); err != nil {
		return nil, err
	}
	err = firstError(report.Problems)
	for _, result := range report.SearchResult {
		feed := dotnet.WithoutFeedSecrets(result.SourceName)
		if failure := firstError(result.Problems); failure != nil && err == nil {
			err = fmt.Errorf("the feed %s: %w", feed, failure)
		}
		for _, p := range result.Packages {
			description := strings.Join(strings.Fields(p.Description), " ")
			all = append(all, Found{p.ID, cmp.Or(p.LatestVersion, p.Version), description, feed})
		}
	}
	return all, err
}

// Search lists the packages that match some words, each at its newest version, in the feeds' order. A package with
// exactly that name comes first. If one feed fails, the error comes with what the others have.
func (c Client) Search(ctx context.Context, words string, prerelease bool) (found []Found, err error) {
	// dotnet would take words that start with a sign as an option, or as the name of a file of options.
	words = strings.TrimSpace(strings.TrimLeftFunc(words, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }))
	if words == "" {
		return nil, nil
	}
	all, err := c.search(ctx, prerelease, words, "--verbosity", "detailed", "--take", strconv.Itoa(mostFound))
	for _, p := range all {
		switch i := slices.IndexFunc(found, func(other Found) bool { return strings.EqualFold(other.ID, p.ID) }); {
		case i >= 0 && Compare(p.Version, found[i].Version) > 0:
			found[i] = p
		case i >= 0:
		case strings.EqualFold(p.ID, words):
			found = slices.Insert(found, 0, p)
		default:
			found = append(found, p)
		}
	}
	return found, err
}

// Versions lists the versions of a package, newest first. If one feed fails, the error comes with what the others have.
func (c Client) Versions(ctx context.Context, id string, prerelease bool) ([]Found, error) {
	if err := checkID(id); err != nil {
		return nil, err
	}
	all, err := c.search(ctx, prerelease, id, "--exact-match")
	slices.SortStableFunc(all, func(a, b Found) int { return Compare(b.Version, a.Version) })
	return slices.CompactFunc(all, func(a, b Found) bool { return Compare(a.Version, b.Version) == 0 }), err
}
