using Flightdeck.Adapter.Control;

namespace Flightdeck.Adapter.Requests;

internal static class Capabilities
{
    private const string Supported =
        "ConfigurationDoneRequest FunctionBreakpoints ConditionalBreakpoints HitConditionalBreakpoints LogPoints "
        + "BreakpointLocationsRequest EvaluateForHovers ClipboardContext SetVariable SetExpression "
        + "ValueFormattingOptions CompletionsRequest ExceptionInfoRequest ExceptionFilterOptions GotoTargetsRequest "
        + "StepInTargetsRequest ModulesRequest RestartRequest TerminateRequest DelayedStackTraceLoading ANSIStyling "
        + "FlightdeckObservers FlightdeckRunCode";

    public static Json Describe()
    {
        var capabilities = new Json
        {
            ["supportTerminateDebuggee"] = true,
            ["completionTriggerCharacters"] = new[] { "." },
            ["exceptionBreakpointFilters"] = new[]
            {
                Filter(ExceptionFilters.All, "All Exceptions", "Stop where an exception is thrown.", false),
                Filter(ExceptionFilters.UserUnhandled, "User-Unhandled Exceptions",
                    "Stop when an exception escapes your code into a library.", true),
            },
        };
        foreach (string feature in Supported.Split(' '))
        {
            capabilities["supports" + feature] = true;
        }
        return capabilities;
    }

    private static Json Filter(string id, string label, string description, bool isDefault) => new()
    {
        ["filter"] = id,
        ["label"] = label,
        ["description"] = description,
        ["default"] = isDefault,
        ["supportsCondition"] = true,
        ["conditionDescription"] = "Exception types, separated by commas. Those after a ! are left out.",
    };
}
