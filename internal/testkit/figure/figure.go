// Package figure prints a benchmark's result as a row of the table that `make bench` ends with.
// Anything else that a benchmark prints stays out of the table.
package figure

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Target bounds the ratio of our figure to the baseline's. The zero Target sets no bound.
type Target struct{ least, most float64 }

// AtMost is the target of a cost.
func AtMost(ratio float64) Target { return Target{most: ratio} }

// AtLeast is the target of a rate.
func AtLeast(ratio float64) Target { return Target{least: ratio} }

// Print prints our figure beside the figure of a peer or baseline, in the same unit.
// It panics if either one was not measured, so that the benchmark fails.
func Print(measure, unit string, ours float64, baseline string, theirs float64, target Target) {
	ratio, verdict := ours/theirs, ""
	requireMeasured(measure, ours, theirs, ratio)
	if target.most > 0 {
		verdict = "≤ " + round(target.most)
	} else if target.least > 0 {
		verdict = "≥ " + round(target.least)
	}
	if target.most > 0 && ratio > target.most || ratio < target.least {
		verdict += ", **missed**"
	}
	printRow(measure, round(ours)+" "+unit, baseline+": "+round(theirs), round(ratio), verdict)
}

// Absent prints our figure, and says that the peer is not installed.
func Absent(measure, unit string, ours float64, peer string) {
	requireMeasured(measure, ours)
	printRow(measure, round(ours)+" "+unit, peer+": absent", "", "")
}

// requireMeasured rejects what a division by zero samples, or by a baseline of zero, leaves.
func requireMeasured(measure string, values ...float64) {
	for _, value := range values {
		if math.IsNaN(value) || math.IsInf(value, 0) {
			panic(fmt.Sprintf("%s was not measured: the figures are %v", measure, values))
		}
	}
}

func printRow(cells ...string) {
	// The first line break ends whatever `go test` has begun to print.
	fmt.Printf("\n| %s |\n", strings.Join(cells, " | "))
}

// Limit prints our figure beside a fixed limit.
func Limit(measure, unit string, ours, limit float64) {
	Print(measure, unit, ours, "limit", limit, AtMost(1))
}

// Median is the middle sample.
func Median(samples []float64) float64 { return slices.Sorted(slices.Values(samples))[len(samples)/2] }

// round keeps three significant digits, and every digit before the decimal point.
func round(value float64) string {
	if math.Abs(value) >= 100 {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 3, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}
