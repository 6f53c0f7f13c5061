package vstest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"flightdeck/internal/dotnet/testrun"
)

// testCase reads a test case, and keeps its text, since adapters store their own data in it.
type testCase struct{ testrun.Case }

func (t *testCase) UnmarshalJSON(text []byte) error {
	var sent struct {
		ID                                            string
		FullyQualifiedName, DisplayName, CodeFilePath string
		LineNumber                                    int
		Properties                                    []struct {
			Key   struct{ ID string }
			Value json.RawMessage
		}
	}
	if err := json.Unmarshal(text, &sent); err != nil {
		return err
	}
	t.Case = testrun.Case{
		ID: sent.ID, DisplayName: cmp.Or(sent.DisplayName, sent.FullyQualifiedName), File: sent.CodeFilePath,
		Line: max(sent.LineNumber, 0), Raw: bytes.Clone(text),
	}
	class, method := testrun.SplitName(sent.FullyQualifiedName)
	if named, hasOwnName := strings.CutSuffix(sent.FullyQualifiedName, "."+sent.DisplayName); hasOwnName && strings.Contains(sent.DisplayName, ".") {
		class, method = named, sent.DisplayName // NUnit ends the full name with a test's own name, dots and all
	}
	for _, property := range sent.Properties {
		switch property.Key.ID {
		case "TestCase.ManagedType": // NUnit.ClassName is of no use, since it names the class that declares the method
			var named string
			_ = json.Unmarshal(property.Value, &named)
			if named != "" && !strings.HasPrefix(class, named+"(") { // only the full name has a fixture's arguments
				class = named
			}
		case "TestCase.ManagedMethod", "NUnit.MethodName":
			_ = json.Unmarshal(property.Value, &method)
		case "NUnit.TestCategory", "MSTestDiscoverer.TestCategory":
			var categories []string
			_ = json.Unmarshal(property.Value, &categories)
			for _, category := range categories {
				t.Traits = append(t.Traits, testrun.Trait(category, ""))
			}
		case "TestObject.Traits":
			var traits []struct{ Key, Value string }
			_ = json.Unmarshal(property.Value, &traits)
			for _, trait := range traits {
				t.Traits = append(t.Traits, testrun.Trait(trait.Key, trait.Value))
			}
		}
	}
	t.SetNames(class, method)
	return nil
}

// progress is the news of a run.
type progress struct {
	ActiveTests    []testCase
	NewTestResults []struct {
		TestCase                                             testCase
		Outcome                                              int
		DisplayName, ErrorMessage, ErrorStackTrace, Duration string
		Messages                                             []struct{ Text string }
	}
}

// outcomes lacks "not found", which is no result. NUnit gives "none" for an inconclusive or an explicit test.
var outcomes = map[int]testrun.Outcome{0: testrun.Skipped, 1: testrun.Passed, 2: testrun.Failed, 3: testrun.Skipped}

func (p progress) report(listener testrun.Listener) {
	for _, sent := range p.NewTestResults {
		result := testrun.Result{
			Case: sent.TestCase.Case, DisplayName: sent.DisplayName, Outcome: outcomes[sent.Outcome],
			Duration: parseTimeSpan(sent.Duration), Message: sent.ErrorMessage, Stack: sent.ErrorStackTrace,
		}
		for _, message := range sent.Messages {
			result.Output += message.Text
		}
		if result.Outcome != 0 {
			listener.Ended(result)
		}
	}
	for _, active := range p.ActiveTests {
		listener.Started(active.Case)
	}
}

// parseTimeSpan reads .NET's form of a duration, which is [days.]hours:minutes:seconds.
func parseTimeSpan(text string) time.Duration {
	parts := strings.Split(text, ":")
	if len(parts) != 3 {
		return 0
	}
	days, hours, hasDays := strings.Cut(parts[0], ".")
	if !hasDays {
		days, hours = "0", days
	}
	wholeDays, _ := strconv.Atoi(days)
	rest, _ := time.ParseDuration(hours + "h" + parts[1] + "m" + parts[2] + "s")
	return max(time.Duration(wholeDays)*24*time.Hour+rest, 0)
}
