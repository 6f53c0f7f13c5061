// Package figure prints a benchmark's result as a row of the one table that
// `make bench` ends with. Whatever else a benchmark prints stays out of it.
package figure

import (
	"fmt"
	"math"
	"slices"
	"strconv"
)

// Target bounds the ratio of our figure to the baseline's. The zero Target is none.
type Target struct{ least, most float64 }

// AtMost is the target of a cost.
func AtMost(ratio float64) Target { return Target{most: ratio} }

// AtLeast is the target of a rate.
func AtLeast(ratio float64) Target { return Target{least: ratio} }

// Print prints our figure beside a peer's or baseline's, in the same unit.
func Print(measure, unit string, ours float64, baseline string, theirs float64, target Target) {
	ratio, verdict := ours/theirs, ""
	if target.most > 0 {
		verdict = "≤ " + round(target.most)
	} else if target.least > 0 {
		verdict = "≥ " + round(target.least)
	}
	if target.most > 0 && ratio > target.most || ratio < target.least {
		verdict += ", **missed**"
	}
	// The line break ends whatever `go test` has begun to print.
	fmt.Printf("\n| %s | %s %s | %s: %s | %s | %s |\n", measure, round(ours), unit, baseline, round(theirs), round(ratio), verdict)
}

// Limit prints our figure beside a fixed limit.
func Limit(measure, unit string, ours, limit float64) {
	Print(measure, unit, ours, "limit", limit, AtMost(1))
}

// Median is the middle sample.
func Median(samples []float64) float64 { return slices.Sorted(slices.Values(samples))[len(samples)/2] }

// round keeps three digits, and all those before the point.
func round(value float64) string {
	if math.Abs(value) >= 100 {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 3, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}
