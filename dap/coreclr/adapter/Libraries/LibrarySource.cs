namespace Flightdeck.Adapter.Libraries;

/// <summary>
/// Gets symbols and source for code that was built elsewhere. It tries embedded source, then a symbol server and Source
/// Link, and last the decompiler. Nothing here waits: the work is done outside the adapter, which hears when it is over.
/// </summary>
internal sealed class LibrarySource(Debuggee debuggee)
{
    /// <summary>The needs that have been sent, by their file in the cache.</summary>
    private readonly Dictionary<string, Attempt> _attempts = [];

    private PackageSymbols? _packages;

    /// <summary>
    /// Sends a need's description away. The answer is null or a reason, and comes on the session thread.
    /// </summary>
    public Action<Json, Action<string?>> Fetch { get; set; } = (_, _) => { };

    /// <summary>Whether a step in may end in a library whose symbols have yet to be fetched.</summary>
    public bool FetchesForSteps => !debuggee.Options.JustMyCode && (Options.DownloadsSymbols || Options.Decompiles);

    private LibraryOptions Options => debuggee.Options.Libraries;

    /// <summary>
    /// Gives a module that has just loaded the symbols that this machine has for it, and asks early for those of a
    /// package.
    /// </summary>
    public void Prepare(Module module)
    {
        if (debuggee.Options.JustMyCode || !LacksSymbols(module))
        {
            return;
        }
        var symbols = LibraryCache.Symbols(module);
        if (OpenOriginal(module) is { } original)
        {
            module.Use(original);
        }
        else if (!ServerMayHave(symbols)
            && Open(module, LibraryCache.Decompiled(module), SymbolOrigin.Decompiler) is { } decompiled)
        {
            module.Use(decompiled);
        }
        else if (Options.DownloadsUnasked && !module.IsFramework && symbols != null)
        {
            Request(symbols, () => Use(module, symbols, SymbolOrigin.Server));
        }
    }

    /// <summary>Whether a module has no symbols, but may get some if a step stops in it.</summary>
    public bool MayGetSymbols(Module module) =>
        FetchesForSteps && LacksSymbols(module)
        && (ServerMayHave(LibraryCache.Symbols(module)) || (Options.Decompiles && IsOpen(LibraryCache.Decompiled(module))));

    /// <summary>
    /// If a breakpoint's file is a copy that came from cached symbols of a module, makes the module use those symbols.
    /// </summary>
    public void UseSymbolsOfCopy(Module module, string copy)
    {
        bool Describes(Symbols? symbols) =>
            symbols?.Named(SourceMap.FileName(copy)).Exists(document => document.MatchesFile(copy)) == true;

        if (module.Image == null || Describes(module.Symbols))
        {
            return;
        }
        var found = OpenOriginal(module);
        found = Describes(found) ? found : Open(module, LibraryCache.Decompiled(module), SymbolOrigin.Decompiler);
        if (Describes(found))
        {
            debuggee.UseSymbols(module, found!);
        }
    }

    /// <summary>The document's file on this machine, which may be a copy in the cache, or null.</summary>
    public string? FileOf(Document document)
    {
        // Another editor asks for embedded source by its reference, and shows that read-only.
        if (debuggee.Sources.FileOf(document) == null && (Options.ClientFetches || !document.IsEmbedded))
        {
            string? copy = LibraryCache.Source(document)?.File;
            document.LocalPath = copy != null && document.MatchesFile(copy)
                ? copy
                : document.IsEmbedded ? LibraryCache.Extract(document) : null;
        }
        document.Symbols.IsInUse |= document.LocalPath != null || document.IsEmbedded;
        return document.LocalPath;
    }

    public bool CanDownload(Document document) =>
        document.Url is { } url && Options.Downloads(url) && IsOpen(LibraryCache.Source(document));

    /// <summary>Downloads a document's source, and calls back with null or with the reason for failing.</summary>
    public void Download(Document document, Action<string?> done)
    {
        var need = LibraryCache.Source(document)!;
        Request(need, () => done(FileOf(document) != null
            ? null
            : _attempts[need.File].Failure ?? "the file is not the one that was compiled"));
    }

    /// <summary>
    /// Tries each way in turn to get source for a place that has none. It calls back only if it had to try: with null
    /// once the source is there, or else with the reasons why it is not.
    /// </summary>
    public void Seek(MethodDef method, int offset, Action<string?> done) => Seek(method, offset, done, []);

    private static bool LacksSymbols(Module module) =>
        module is { Symbols: null, Image: not null } && !module.Name.StartsWith("Flightdeck.", StringComparison.Ordinal);

    private static Symbols? Open(Module module, Need? need, SymbolOrigin origin) =>
        need != null && Files.TryRead(need.File) is { } pdb ? Symbols.FromBytes(module, pdb, origin) : null;

    /// <summary>The compiler's own PDB for a module that did not come with it, if this machine has it.</summary>
    private Symbols? OpenOriginal(Module module)
    {
        _packages ??= debuggee.Modules.Program is { } program ? new(program.Path) : null;
        return _packages?.Open(module) ?? Open(module, LibraryCache.Symbols(module), SymbolOrigin.Server);
    }

    private void Seek(MethodDef method, int offset, Action<string?> done, List<Need> tried)
    {
        var module = method.Module;
        var document = method.Symbols.StatementAt(offset)?.Document;
        bool isFound = document != null && (FileOf(document) != null || document.IsEmbedded);
        // The compiler makes some methods from no source at all.
        if (isFound || (document == null && !LacksSymbols(module)))
        {
            if (tried.Count > 0)
            {
                done(null);
            }
            return;
        }

        void Try(Need need, Action use) => Request(need, () =>
        {
            use();
            Seek(method, offset, done, [.. tried, need]);
        });
        bool IsUntried(Need? need) => IsOpen(need) && !tried.Exists(other => other.File == need!.File);

        Need? symbols = LibraryCache.Symbols(module), decompiled = LibraryCache.Decompiled(module);
        var source = document == null ? null : LibraryCache.Source(document);
        // Decompiled code replaces all of a module's symbols, so it must not displace real source that is being shown.
        bool mayDecompile = (Options.ClientFetches || Options.Decompiles) && module.Symbols?.IsInUse != true;
        if (document == null && Options.DownloadsSymbols && IsUntried(symbols))
        {
            Try(symbols!, () => Use(module, symbols, SymbolOrigin.Server));
        }
        else if (document != null && CanDownload(document) && IsUntried(source))
        {
            Try(source!, () => { });
        }
        else if (mayDecompile && IsUntried(decompiled))
        {
            Try(decompiled!, () => Use(module, decompiled, SymbolOrigin.Decompiler));
        }
        else if (tried.Count > 0)
        {
            done(string.Join("; ", tried.ConvertAll(need => _attempts[need.File].Failure).OfType<string>()
                .DefaultIfEmpty("its symbols cannot be used")));
        }
    }

    private bool ServerMayHave(Need? symbols) =>
        Options.DownloadsSymbols && IsOpen(symbols) && !LibraryCache.IsKnownMissing(symbols!);

    /// <summary>Whether a need is still worth waiting for. Each need is tried once in a session.</summary>
    private bool IsOpen(Need? need) => need != null && _attempts.GetValueOrDefault(need.File) is not { Waiting: null };

    private bool Use(Module module, Need? need, SymbolOrigin origin)
    {
        bool replaces = module.Symbols == null
            || (origin == SymbolOrigin.Decompiler
                && module.Symbols is { IsInUse: false, Origin: not SymbolOrigin.Decompiler });
        if (!replaces || !debuggee.Modules.All.Contains(module) || Open(module, need, origin) is not { } symbols)
        {
            return false;
        }
        debuggee.UseSymbols(module, symbols);
        return true;
    }

    /// <summary>Sends a need unless it has been sent, and calls back when it has been answered.</summary>
    private void Request(Need need, Action answered)
    {
        if (_attempts.TryGetValue(need.File, out var earlier))
        {
            earlier.Waiting?.Add(answered);
            if (earlier.Waiting == null)
            {
                answered();
            }
            return;
        }
        var attempt = _attempts[need.File] = new Attempt { Waiting = [answered] };
        Fetch(need.Description, failure =>
        {
            var waiting = attempt.Waiting;
            (attempt.Waiting, attempt.Failure) = (null, failure);
            waiting?.ForEach(action => action());
        });
    }

    private sealed class Attempt
    {
        /// <summary>The callbacks that wait for the answer. The list is null once the answer has come.</summary>
        public List<Action>? Waiting { get; set; }

        public string? Failure { get; set; }
    }
}
