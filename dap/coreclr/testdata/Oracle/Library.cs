// A library with namesakes of other assemblies' types, and internals that must not win over what is public.
namespace Tax
{
    public static class Rate
    {
        public const int Floor = 2;

        public static int Percent() => 19;
    }

    public sealed class Receipt
    {
        public int Total = 119;
    }
}

namespace Data
{
    public interface ILine;

    public class Line : ILine
    {
        internal int Depth = -1;

        private int Width => -2;

        public string Describe(object what) => "public " + what;

        protected virtual string Guard(int what) => "protected " + what;

        internal string Describe(int what) => "internal " + what;

        private string Run() => "private";
    }

    public static class Queries
    {
        public static string Scalar(this ILine line) => "public";

        public static string Run(this ILine line) => "extension";
    }

    internal static class Commands
    {
        internal static string Scalar(this Line line) => "internal";
    }

    internal static class Math
    {
        public static int Max(int a, int b) => -1;
    }
}

namespace Oracle
{
    public static class Twin
    {
        public static string Home => "library";
    }
}
