package dap

import (
	"regexp"
	"strconv"
	"strings"
)

var hitConditionForm = regexp.MustCompile(`^(==?|>=|<=|>|<|%)?\s*(\d+)$`)

// ParseHitCondition gives the test that a hit condition stands for: 3 or ==3 is
// the third hit alone, %3 every third, and >=3, >3, <=3 and <3 compare. Hits
// count from 1, and the empty condition takes them all.
func ParseHitCondition(text string) (func(hit int) bool, error) {
	if text = strings.TrimSpace(text); text == "" {
		return func(int) bool { return true }, nil
	}
	invalid := failf("invalid_argument", "%q is not a hit condition: write 3 for the third hit, >=3 from then on, or %%3 for every third", text)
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
