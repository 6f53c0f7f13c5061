using Flightdeck.Roslyn.Loading;

namespace Flightdeck.Roslyn.Live;

/// <summary>The server's status. Serial rises with every change, and Compiled rises with every background compilation.</summary>
internal sealed record Status(
    int Serial, string State, string Progress, string Problem, IReadOnlyList<Fault> Faults, int Compiled)
{
    /// <summary>Says which errors are not shown although a build may report them.</summary>
    public string Withheld { get; init; } = "";

    /// <summary>Whether every project has been checked once.</summary>
    public bool Checked { get; init; }
}

/// <summary>Publishes the status to a client that waits for it to change.</summary>
internal sealed class Progress
{
    private readonly object gate = new();
    private Status status = new(1, "loading", "Loading the solution", "", [], 0);
    private TaskCompletionSource changed = new(TaskCreationOptions.RunContinuationsAsynchronously);

    public IReadOnlyList<Fault> Faults => Volatile.Read(ref status).Faults;

    public void Loading(string what) => Update(old => old with { Progress = what });

    public void Loaded(SolutionPlan plan, Fault? pinned)
    {
        List<Fault> faults = [.. new[] { pinned }.OfType<Fault>(), .. plan.Faults];
        // A feed that is down gives the same fault in every project, which is counted once.
        var others = faults.DistinctBy(fault => fault.Message).Count() - 1;
        var more = others > 0 ? $" ({others} more in Problems.)" : "";
        var problem = faults is [var first, ..] ? $"{$"{first.Id} {first.Text}".Trim()}{more}" : "";
        var state = faults.Count == 0 ? "ready" : "degraded";
        Update(old =>
            old with { State = state, Progress = "", Problem = problem, Faults = faults, Withheld = plan.Withheld() });
    }

    public void Checked()
    {
        if (!Volatile.Read(ref status).Checked)
        {
            Update(old => old with { Checked = true });
        }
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
