using Flightdeck.Adapter.Control;

namespace Flightdeck.Adapter.Requests;

/// <summary>
/// Serves source that the client cannot read from a file, and looks for the source of the frames that the user looks
/// at.
/// </summary>
internal sealed class SourceRequests(Session session)
{
    private readonly Dictionary<int, Action<string?>> _awaited = [];
    private int _lastId;

    public void Follow(Runner runner)
    {
        var debuggee = runner.Debuggee;
        debuggee.Libraries.Fetch = (need, done) => Fetch(debuggee.Options.Libraries, need, done);
        debuggee.SymbolsChanged += module =>
            session.Client.Event("module", new() { ["reason"] = "changed", ["module"] = StackRequests.Describe(module) });
    }

    /// <summary>
    /// Answers a source request, at once if the source is embedded and otherwise when its download is over.
    /// </summary>
    public void Answer(Json request)
    {
        var document = session.Places.Referenced(request.Object("arguments"));
        void Respond(string? failure)
        {
            byte[]? content = failure != null ? null
                : document.IsEmbedded ? document.ReadEmbedded()
                : Files.TryRead(document.LocalPath!);
            var body = content == null ? null : new Json { ["content"] = Files.Text(content) };
            session.Client.Respond(request, body,
                body != null ? null : $"{document.Name} cannot be shown: {failure ?? "its copy has gone"}.");
        }

        if (document.IsEmbedded || document.LocalPath != null)
        {
            Respond(null);
        }
        else
        {
            session.Running.Debuggee.Libraries.Download(document, Respond);
        }
    }

    /// <summary>The client has met a need, or says why it could not.</summary>
    public Json? Fetched(Json arguments)
    {
        _awaited.Remove(arguments.RequiredNumber("id"), out var done);
        (done ?? throw new DebugException("\"id\" names nothing that the adapter has asked for."))(
            arguments.Text("failure") is { Length: > 0 } failure ? failure : null);
        return null;
    }

    /// <summary>
    /// Starts to get a frame's source if it has none. The client is told to read the stack again when it has arrived.
    /// </summary>
    public void Show(Frame? frame)
    {
        var debuggee = frame?.Thread.Debuggee;
        if (frame?.Method is not { } method || (debuggee!.Options.JustMyCode && !method.IsSteppable))
        {
            return;
        }
        debuggee.Libraries.Seek(method, frame.Offset, failure =>
        {
            if (failure == null)
            {
                session.Client.Event("invalidated", new() { ["areas"] = new[] { "stacks" } });
            }
            else if (debuggee.Options.Libraries.ClientFetches)
            {
                session.Client.Event("flightdeck/noSource",
                    new() { ["module"] = method.Module.Name, ["reason"] = failure });
            }
            else
            {
                session.Client.Output("console", $"There is no source for {method.Module.Name}: {failure}.\n");
            }
        });
    }

    private void Fetch(LibraryOptions options, Json need, Action<string?> done)
    {
        if (options.ClientFetches)
        {
            _awaited[++_lastId] = done;
            session.Client.Event("flightdeck/fetch", new() { ["id"] = _lastId, ["need"] = need });
        }
        else
        {
            FetchProcess.Start(new() { ["need"] = need, ["servers"] = options.Servers },
                failure => session.Mailbox.Post(() => done(failure)));
        }
    }
}
