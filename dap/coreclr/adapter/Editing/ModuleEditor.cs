using System.Reflection.Metadata.Ecma335;

namespace Flightdeck.Adapter.Editing;

/// <summary>Applies the edits of a session to the modules that they are for, including modules that load later.</summary>
internal sealed class ModuleEditor(ModuleSet modules)
{
    private readonly List<Delta> _deltas = [];
    private readonly Dictionary<string, byte[]> _files = [];
    private readonly Dictionary<Module, MergedMetadata> _merged = [];

    /// <summary>
    /// Applies one edit, which may change several modules, while the program is held. The files are the source files that
    /// it changes.
    /// </summary>
    public void Apply(List<Delta> deltas, List<string> files)
    {
        var targets = deltas.SelectMany(delta => modules.All.Where(module => IsFor(delta, module)), (delta, module) => (delta, module)).ToList();
        foreach (var (delta, module) in targets)
        {
            if (!Fits(delta, module))
            {
                throw new DebugException($"{module.Name} was loaded in a way that does not allow edits.");
            }
        }
        _deltas.AddRange(deltas);
        try
        {
            targets.ForEach(target => Apply(target.delta, target.module));
        }
        catch (CorException failure)
        {
            throw new HalfAppliedException($"The runtime refused the edit. {failure.Message}");
        }
        foreach (string file in files)
        {
            _files[file] = Files.TryRead(file) ?? [];
        }
        modules.All.FindAll(module => module.IsEditable).ForEach(module => AcceptFiles(module, files));
    }

    /// <summary>Does what would slow the first edit, on the smallest module.</summary>
    public void Rehearse()
    {
        if (modules.All.FindAll(module => module.IsEditable).MinBy(module => module.Reader.MetadataLength) is { } smallest)
        {
            smallest.Cor.ReadMetadata();
            var reader = smallest.Reader;
            Task.Run(() => new MergedMetadata(reader).Write());
        }
    }

    /// <summary>Gives a module that has just loaded the edits so far.</summary>
    public void CatchUp(Module module)
    {
        if (module.IsEditable)
        {
            _deltas.FindAll(delta => IsFor(delta, module) && Fits(delta, module)).ForEach(delta => Apply(delta, module));
            AcceptFiles(module, _files.Keys);
        }
    }

    private static bool IsFor(Delta delta, Module module) => module.IsUserCode && module.VersionId == delta.ModuleId;

    private static bool Fits(Delta delta, Module module) =>
        module.IsEditable && module.Image!.GetMetadata().Length == delta.OriginalSize;

    private void AcceptFiles(Module module, IEnumerable<string> files)
    {
        foreach (string file in files)
        {
            module.Symbols!.Named(SourceMap.FileName(file)).Find(document => document.Path == file)?.Accept(_files[file]);
        }
    }

    private void Apply(Delta delta, Module module)
    {
        var (known, reader) = (module.Reader.GetTableRowCount(TableIndex.MethodDef), delta.Reader);
        var merged = _merged.GetValueOrDefault(module);
        var original = module.Reader;
        // The runtime takes about as long to apply the delta as this does to merge it.
        var merging = Task.Run(() => (merged ??= new(original)).Add(reader));
        var symbols = module.Symbols!;
        var methods = delta.Methods().ToList();
        foreach (var (handle, _) in methods.Where(method => MetadataTokens.GetRowNumber(method.Handle) <= known))
        {
            module.Method(handle).Retire();
        }
        module.Cor.ApplyChanges(delta.Metadata, delta.Code);
        module.Advance(merging.Result);
        _merged[module] = merged!;
        var edited = symbols.Add(delta.Pdb);
        methods.ForEach(method => module.Replace(method.Handle, method.Body, edited));
        foreach (var (file, shifts) in delta.Moves)
        {
            symbols.Named(SourceMap.FileName(file)).Find(document => document.Path == file)?.Move(shifts);
        }
        delta.Statements.ForEach(statement => Remapping.Record(module, statement));
        // What is known of the calls between methods names their old code.
        Callees.Forget();
        Recursions.Forget();
        // The runtime marks methods as user code one by one, and knows the new ones only now.
        module.Cor.TryMarkAsUserCode();
    }
}

/// <summary>An edit has failed after it may have changed a part of the program.</summary>
internal sealed class HalfAppliedException(string message) : DebugException(message);
