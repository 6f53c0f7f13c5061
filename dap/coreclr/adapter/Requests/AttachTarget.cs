using System.Diagnostics;

namespace Flightdeck.Adapter.Requests;

/// <summary>The process that an attach request means.</summary>
internal static class AttachTarget
{
    public static int Find(Json arguments)
    {
        if (arguments.Member("processId") is not (null or "") || arguments.Text("processName") is not { Length: > 0 } name)
        {
            return arguments.RequiredNumber("processId");
        }
        int[] ids = Array.ConvertAll(Process.GetProcessesByName(name), process => process.Id);
        return ids is [var only] ? only : throw new DebugException(ids.Length == 0
            ? $"No process is called {name}."
            : $"Several processes are called {name}. Give one of these as processId: {string.Join(", ", ids)}.");
    }
}
