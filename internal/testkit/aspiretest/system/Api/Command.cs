using System.Collections;
using System.Data;
using System.Data.Common;
using System.Diagnostics.CodeAnalysis;

namespace Api;

/// <summary>A command of no database, which has only its text and its parameters.</summary>
internal sealed class Command(string text, params (string Name, object Value)[] values) : DbCommand
{
    [AllowNull]
    public override string CommandText { get; set; } = text;
    public override int CommandTimeout { get; set; }
    public override CommandType CommandType { get; set; }
    public override bool DesignTimeVisible { get; set; }
    public override UpdateRowSource UpdatedRowSource { get; set; }
    protected override DbConnection? DbConnection { get; set; }
    protected override DbTransaction? DbTransaction { get; set; }
    protected override DbParameterCollection DbParameterCollection { get; } =
        new ParameterList(Array.ConvertAll(values, value => new Parameter { ParameterName = value.Name, Value = value.Value }));

    public override void Cancel() => throw new NotSupportedException();
    public override int ExecuteNonQuery() => throw new NotSupportedException();
    public override object? ExecuteScalar() => throw new NotSupportedException();
    public override void Prepare() => throw new NotSupportedException();
    protected override DbParameter CreateDbParameter() => throw new NotSupportedException();
    protected override DbDataReader ExecuteDbDataReader(CommandBehavior behavior) => throw new NotSupportedException();

    private sealed class Parameter : DbParameter
    {
        [AllowNull]
        public override string ParameterName { get; set; } = "";
        [AllowNull]
        public override string SourceColumn { get; set; } = "";
        public override object? Value { get; set; }
        public override DbType DbType { get; set; }
        public override ParameterDirection Direction { get; set; }
        public override bool IsNullable { get; set; }
        public override bool SourceColumnNullMapping { get; set; }
        public override int Size { get; set; }

        public override void ResetDbType() => throw new NotSupportedException();
    }

    private sealed class ParameterList(Parameter[] all) : DbParameterCollection
    {
        public override int Count => all.Length;
        public override object SyncRoot => all;

        public override IEnumerator GetEnumerator() => all.GetEnumerator();
        public override int Add(object value) => throw new NotSupportedException();
        public override void AddRange(Array values) => throw new NotSupportedException();
        public override void Clear() => throw new NotSupportedException();
        public override bool Contains(object value) => throw new NotSupportedException();
        public override bool Contains(string value) => throw new NotSupportedException();
        public override void CopyTo(Array array, int index) => throw new NotSupportedException();
        public override int IndexOf(object value) => throw new NotSupportedException();
        public override int IndexOf(string parameterName) => throw new NotSupportedException();
        public override void Insert(int index, object value) => throw new NotSupportedException();
        public override void Remove(object value) => throw new NotSupportedException();
        public override void RemoveAt(int index) => throw new NotSupportedException();
        public override void RemoveAt(string parameterName) => throw new NotSupportedException();
        protected override DbParameter GetParameter(int index) => all[index];
        protected override DbParameter GetParameter(string parameterName) => throw new NotSupportedException();
        protected override void SetParameter(int index, DbParameter value) => throw new NotSupportedException();
        protected override void SetParameter(string parameterName, DbParameter value) => throw new NotSupportedException();
    }
}
