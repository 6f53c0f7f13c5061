package nuget

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// Compare orders two versions as NuGet does. That differs from semantic versioning: a version may have one to four
// numbers, and the letter case of a prerelease label does not count.
func Compare(a, b string) int {
	aNumbers, aLabels := split(a)
	bNumbers, bLabels := split(b)
	if order := slices.Compare(aNumbers[:], bNumbers[:]); order != 0 {
		return order
	}
	if len(aLabels) == 0 || len(bLabels) == 0 {
		return cmp.Compare(len(bLabels), len(aLabels)) // a release follows its prereleases
	}
	return slices.CompareFunc(aLabels, bLabels, compareLabels)
}

func split(version string) (numbers [4]int, labels []string) {
	version, _, _ = strings.Cut(strings.ToLower(version), "+")
	release, label, labelled := strings.Cut(version, "-")
	for i, number := range strings.SplitN(release, ".", len(numbers)) {
		numbers[i], _ = strconv.Atoi(number)
	}
	if labelled {
		labels = strings.Split(label, ".")
	}
	return numbers, labels
}

func compareLabels(a, b string) int {
	aNumber, aErr := strconv.Atoi(a)
	bNumber, bErr := strconv.Atoi(b)
	switch {
	case aErr == nil && bErr == nil:
		return cmp.Compare(aNumber, bNumber)
	case aErr == nil:
		return -1
	case bErr == nil:
		return 1
	}
	return strings.Compare(a, b)
}

// sameRequest reports whether two texts ask for the same versions, as "1.0" and "[1.0.0, )" do.
func sameRequest(a, b string) bool {
	a, b = plainRequest(a), plainRequest(b)
	return strings.EqualFold(a, b) || validVersion.MatchString(a) && validVersion.MatchString(b) && Compare(a, b) == 0
}

// plainRequest writes a range in its shortest form.
func plainRequest(request string) string {
	request = strings.ReplaceAll(request, " ", "")
	inner, closed := strings.CutPrefix(request, "[")
	lower, upper, bounded := strings.Cut(inner, ",")
	switch {
	case closed && bounded && upper == ")":
		return lower
	case closed && bounded && upper == lower+"]":
		return "[" + upper
	}
	return request
}
