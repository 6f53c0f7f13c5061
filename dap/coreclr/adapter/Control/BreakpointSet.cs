using Flightdeck.Adapter.Editing;

namespace Flightdeck.Adapter.Control;

/// <summary>
/// The client's breakpoints. They outlive a restart, and bind to each module as it loads, before any of it runs.
/// </summary>
internal sealed class BreakpointSet
{
    private readonly List<Breakpoint> _all = [];
    private List<MethodDef> _oldCode = [];
    private Debuggee? _debuggee;
    private string? _obstacle;
    private int _lastId;

    public event Action<Breakpoint>? Changed;

    public int NextId() => ++_lastId;

    public void Follow(Debuggee debuggee)
    {
        _debuggee = debuggee;
        _oldCode = [];
        _all.ForEach(breakpoint => Update(breakpoint, breakpoint.Reset));
        debuggee.ModuleChanged += (module, loaded) =>
            _all.ForEach(breakpoint =>
                Update(breakpoint, loaded ? () => Bind(breakpoint, module) : () => Unbind(breakpoint, module)));
        debuggee.SymbolsChanged += module =>
            _all.ForEach(breakpoint => Update(breakpoint, () => BindToSymbols(breakpoint, module)));
    }

    /// <summary>
    /// Gives this reason to every unbound breakpoint, including those that are set later. Null withdraws the reason.
    /// </summary>
    public void Explain(string? obstacle)
    {
        _obstacle = obstacle;
        _all.ForEach(breakpoint => Update(breakpoint, () => breakpoint.Obstacle = obstacle));
    }

    /// <summary>Replaces the breakpoints of one file. A null path replaces the breakpoints on functions.</summary>
    public List<Breakpoint> Replace(string? path, List<Breakpoint> wanted)
    {
        var old = _all.FindAll(breakpoint => breakpoint.Path == path);
        var result = wanted.ConvertAll(breakpoint =>
        {
            if (old.Find(existing => existing.TryUpdate(breakpoint)) is { } kept)
            {
                old.Remove(kept);
                return kept;
            }
            breakpoint.Obstacle = _obstacle;
            _all.Add(breakpoint);
            Bind(breakpoint);
            return breakpoint;
        });
        foreach (var breakpoint in old)
        {
            _all.Remove(breakpoint);
            Unbind(breakpoint, null);
        }
        return result;
    }

    /// <summary>Binds a breakpoint to the modules that are loaded now.</summary>
    public void Bind(Breakpoint breakpoint)
    {
        foreach (var module in _debuggee?.Modules.All ?? [])
        {
            if (_debuggee!.Hold())
            {
                Bind(breakpoint, module);
            }
        }
    }

    /// <summary>
    /// Binds every breakpoint again after an edit. Frames that stay in the given old code stop at them too.
    /// </summary>
    public void Rebind(List<MethodDef> oldCode)
    {
        _oldCode = oldCode;
        foreach (var breakpoint in _all)
        {
            var before = (breakpoint.Message, breakpoint.Statement?.Line);
            var traps = breakpoint.Traps.ToList();
            breakpoint.Traps.Clear();
            (breakpoint.Statement, breakpoint.Problem) = (null, null);
            Bind(breakpoint);
            traps.ForEach(trap => KeepIfStillSet(breakpoint, trap));
            if (before != (breakpoint.Message, breakpoint.Statement?.Line))
            {
                Changed?.Invoke(breakpoint);
            }
        }
    }

    /// <summary>Removes a breakpoint's traps from one module, or from all.</summary>
    public void Unbind(Breakpoint breakpoint, Module? module)
    {
        foreach (var trap in breakpoint.Traps.FindAll(trap => module == null || trap.Module == module))
        {
            _debuggee!.Remove(trap);
            breakpoint.Traps.Remove(trap);
        }
    }

    /// <summary>
    /// Without symbols the adapter has to guess the module. It takes the program itself, or a module that is named like
    /// a folder of the file or a part of the function's name.
    /// </summary>
    private static bool MayHold(Module module, Breakpoint breakpoint) =>
        module.Image != null && (module == module.Set.Program
            || (breakpoint.Path ?? breakpoint.Function!).Contains(module.AssemblyName, StringComparison.Ordinal));

    /// <summary>A thread may have hit the old trap already, and be waiting for that to be judged.</summary>
    private void KeepIfStillSet(Breakpoint breakpoint, Trap old)
    {
        int same = breakpoint.Traps.FindIndex(trap =>
            (trap.Statement!.Method, trap.Statement.Offset) == (old.Statement!.Method, old.Statement.Offset));
        _debuggee!.Remove(same < 0 ? old : breakpoint.Traps[same]);
        if (same >= 0)
        {
            breakpoint.Traps[same] = old;
        }
    }

    private void Update(Breakpoint breakpoint, Action change)
    {
        string? before = breakpoint.Message;
        change();
        if (breakpoint.Message != before)
        {
            Changed?.Invoke(breakpoint);
        }
    }

    private static bool IsInLibrarySource(Breakpoint breakpoint) =>
        breakpoint.Path != null && LibraryCache.Holds(breakpoint.Path);

    private static string WhyHidden(MethodDef method) =>
        $"This method is marked [{method.Mark}], so the debugger does not stop in it."
            + (method.Mark == DebuggerMarks.Hidden ? "" : " Set justMyCode to false to stop here.");

    private void Bind(Breakpoint breakpoint, Module module)
    {
        if (breakpoint.Invalid != null || module.IsExpression)
        {
            return;
        }
        if (IsInLibrarySource(breakpoint))
        {
            _debuggee!.Libraries.UseSymbolsOfCopy(module, breakpoint.Path!);
        }
        else if (module.Symbols == null && !module.IsFramework && MayHold(module, breakpoint))
        {
            breakpoint.Problem ??= $"No symbols have been loaded for this code. {module.Name}: {module.SymbolStatus}";
        }
        BindToSymbols(breakpoint, module);
    }

    private void BindToSymbols(Breakpoint breakpoint, Module module)
    {
        if (module.Symbols == null || breakpoint.Invalid != null || breakpoint.Traps.Exists(trap => trap.Module == module))
        {
            return;
        }
        foreach (var statement in breakpoint.Path == null
            ? Placement.In(module, breakpoint.Function!)
            : Statements(breakpoint, breakpoint.Path, module))
        {
            if (!module.IsSteppable && IsInLibrarySource(breakpoint))
            {
                module.IsOpenedByBreakpoint = true;
                module.DisableOptimisation();
                _debuggee!.AllowSteps(module);
            }
            if (!module.IsSteppable)
            {
                breakpoint.Problem = $"{module.Name} is optimised code, which Just My Code skips. "
                    + "Build it in the Debug configuration, or set justMyCode to false.";
                return;
            }
            if (statement.Method.IsHidden)
            {
                breakpoint.Problem = WhyHidden(statement.Method);
                continue;
            }
            try
            {
                breakpoint.Traps.Add(_debuggee!.SetTrap(statement.Method, statement.Offset, breakpoint));
                breakpoint.Traps[^1].Statement = statement;
                breakpoint.Statement ??= statement;
            }
            catch (CorException failure)
            {
                breakpoint.Problem = module.IsOptimised
                    ? $"{module.Name} is optimised code, and this statement was optimised away."
                    : failure.Message;
            }
        }
    }

    private List<Statement> Statements(Breakpoint breakpoint, string path, Module module)
    {
        var statements = new List<Statement>();
        foreach (var document in Placement.Documents(module, path, _debuggee!.Sources))
        {
            if (_debuggee.Options.RequireExactSource && Placement.HasChanged(document, path))
            {
                breakpoint.Problem = $"The source file has changed since {module.Name} was built. "
                    + "Rebuild, or set requireExactSource to false.";
                continue;
            }
            statements.AddRange(Placement.At(document, breakpoint.Line, breakpoint.Column));
            breakpoint.Problem = statements.Count == 0 ? "There is no executable code at or after this line." : null;
        }
        if (statements is [var first, ..])
        {
            statements.AddRange(_oldCode.Where(method => method.Module == module)
                .Select(method => method.Symbols.Points.Find(point =>
                    point.Document == first.Document && Remapping.Shown(point).Line == first.Line))
                .OfType<Statement>());
        }
        return statements;
    }
}
