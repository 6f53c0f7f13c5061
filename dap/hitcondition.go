package dap

import (
	"regexp"
	"strconv"
	"strings"
)

var hitConditionForm = regexp.MustCompile(`^(==?|>=|<=|>|<|%)?\s*(\d+)$`)

// ParseHitCondition returns the test that a hit condition stands for. 3 or ==3 accepts only the third hit, %3 accepts
// every third hit, and >=3, >3, <=3 and <3 compare the number of the hit. Hits count from 1. The empty condition
// accepts every hit.
func ParseHitCondition(text string) (func(hit int) bool, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return func(int) bool { return true }, nil
	}
	invalid := failf("invalid_argument",
		"%q is not a hit condition: write 3 for the third hit, >=3 from then on, or %%3 for every third", text)
	parts := hitConditionForm.FindStringSubmatch(text)
	if parts == nil {
		return nil, invalid
	}
	n, err := strconv.Atoi(parts[2])
	if err != nil || n == 0 && !strings.HasPrefix(parts[1], ">") {
		return nil, invalid
	}
	return func(hit int) bool {
		switch parts[1] {
		case ">=":
			return hit >= n
		case ">":
			return hit > n
		case "<=":
			return hit <= n
		case "<":
			return hit < n
		case "%":
			return hit%n == 0
		}
		return hit == n
	}, nil
}
