namespace Flightdeck.Roslyn.Source;

/// <summary>A point in a file. Lines and columns count from 1, columns in UTF-16 units.</summary>
internal record Position(string File, int Line, int Column);

/// <summary>A range of a file. The end is exclusive.</summary>
internal sealed record Place(string File, int Line, int Column, int EndLine, int EndColumn)
{
    public static readonly Place Nowhere = new("", 0, 0, 0, 0);

    /// <summary>The start of a line of a file, or of its first line if the line is not known.</summary>
    public static Place StartOf(string file, int line) => new(file, Math.Max(line, 1), 1, Math.Max(line, 1), 1);
}

/// <summary>An answer that carries the fields of a place among its own.</summary>
internal abstract class Located(Place at)
{
    public string File => at.File;

    public int Line => at.Line;

    public int Column => at.Column;

    public int EndLine => at.EndLine;

    public int EndColumn => at.EndColumn;
}
