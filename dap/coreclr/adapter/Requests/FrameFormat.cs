using Flightdeck.Adapter.Expressions;

namespace Flightdeck.Adapter.Requests;

/// <summary>Names a frame as the protocol's StackFrameFormat asks.</summary>
internal static class FrameFormat
{
    public static string Name(Frame frame, Json format)
    {
        var display = format.Flag("parameterValues") ? ValueRequests.DisplayFor(frame.Thread, []) : null;
        string Parameter(string type, string name)
        {
            string declared =
                $"{(format.Flag("parameterTypes", true) ? type : "")} {(format.Flag("parameterNames", true) ? name : "")}".Trim();
            return display == null || name == "" ? declared
                : (declared == "" ? "" : declared + " = ") + Evaluator.Describe(
                    display, frame.Scope, Identifiers.Escape(name), new Style { Hexadecimal = format.Flag("hex") });
        }

        bool parameters = format.Flag("parameters", true);
        string method = TypeNames.Method(frame.Method!, frame.TypeParameters, parameters ? Parameter : (_, _) => "");
        return (format.Flag("module") ? frame.Method!.Module.Name + "!" : "")
            + (parameters ? method : method[..method.LastIndexOf('(')])
            + (format.Flag("line") && frame.Statement is { } statement ? $" Line {statement.Line}" : "");
    }
}
