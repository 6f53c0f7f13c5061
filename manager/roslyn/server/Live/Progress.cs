using Flightdeck.Roslyn.Loading;

namespace Flightdeck.Roslyn.Live;

/// <summary>The server's status. Serial moves with every change, and Compiled with every background compilation.</summary>
internal sealed record Status(
    int Serial, string State, string Progress, string Problem, IReadOnlyList<Fault> Faults, int Compiled);

/// <summary>Publishes the status to a client that waits for it to change.</summary>
internal sealed class Progress
{
    private readonly object gate = new();
    private Status status = new(1, "loading", "Loading the solution", "", [], 0);
    private TaskCompletionSource changed = new(TaskCreationOptions.RunContinuationsAsynchronously);

    public void Loading(string what) => Update(old => old with { Progress = what });

    public void Loaded(SolutionPlan plan, Fault? pinned)
    {
        List<Fault> faults = [.. new[] { pinned }.OfType<Fault>(), .. plan.Faults];
        var more = faults.Count > 1 ? $" ({faults.Count - 1} more in Problems.)" : "";
        var problem = faults is [var first, ..] ? $"{first.Message}. {first.Fix}.{more}" : "";
        var state = faults.Count == 0 ? "ready" : "degraded";
        Update(old => old with { State = state, Progress = "", Problem = problem, Faults = faults });
    }

    public void Failed(string problem) => Update(old => old with { State = "failed", Progress = "", Problem = problem });

    public void Compiled() => Update(old => old with { Compiled = old.Compiled + 1 });

    public async Task<Status> After(int serial, CancellationToken cancel)
    {
        Task next;
        lock (gate)
        {
            next = status.Serial == serial ? changed.Task : Task.CompletedTask;
        }
        await next.WaitAsync(cancel);
        return Volatile.Read(ref status);
    }

    private void Update(Func<Status, Status> change)
    {
        lock (gate)
        {
            status = change(status) with { Serial = status.Serial + 1 };
            changed.SetResult();
            changed = new(TaskCreationOptions.RunContinuationsAsynchronously);
        }
    }
}
