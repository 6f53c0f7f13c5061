package language

import (
	"context"
	"encoding/xml"
	"errors"
	"io"
	"strings"
	"time"

	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/store"
	"flightdeck/internal/store/keyed"
	"flightdeck/internal/text/syntax"
)

const (
	dataSource = "syntax"
	// largestChecked keeps a big data file from being parsed at each pause in typing.
	largestChecked = 1 << 20
)

// checkDataFiles keeps the first syntax error of each open JSON or XML file in Problems.
func (a *Analysis) checkDataFiles(ctx context.Context) error {
	changed := host.NewWakeup()
	changed.Signal()
	host.OnChange(a.host, a.documents.Topic, func([]documents.Document) { changed.Signal() })
	known := map[int][]host.Diagnostic{} // by the version of a text
	for changed.Wait(ctx, host.Never) {
		var all []host.Diagnostic
		now := map[int][]host.Diagnostic{}
		for _, document := range a.documents.Get() {
			found, isKnown := known[document.Version]
			if !isKnown {
				found = syntaxErrors(document)
			}
			now[document.Version], all = found, append(all, found...)
		}
		known = now
		if len(all) > 0 || len(a.host.Problems.From(dataSource)) > 0 {
			a.host.Problems.Replace(dataSource, all)
		}
		select {
		case <-time.After(squiggleDelay):
		case <-ctx.Done():
		}
	}
	return nil
}

func syntaxErrors(document documents.Document) []host.Diagnostic {
	var check func(file, content string) error
	switch language := syntax.For(document.File); {
	case document.Text.Len() > largestChecked || hasExtension(document.File, ".jsonl"):
		return nil
	case language == syntax.XML:
		check = checkXML
	case language.ID == "json":
		check = checkJSON
	default:
		return nil
	}
	content := document.Text.String()
	err := check(document.File, content)
	if err == nil || strings.TrimSpace(content) == "" {
		return nil
	}
	problem := store.AsProblem(document.File, err)
	line := min(max(problem.Line, 1), document.Text.Lines())
	start, end := document.Text.Position(document.Text.IndentEnd(line)), document.Text.Position(document.Text.LineEnd(line))
	return []host.Diagnostic{{
		Severity: host.SeverityError, Message: problem.Message, File: document.File,
		Line: line, Column: start.Column, EndLine: line, EndColumn: end.Column,
	}}
}

func checkJSON(file, content string) error {
	_, err := keyed.ParseJSONSyntax(file, []byte(content))
	return err
}

func checkXML(file, content string) error {
	decoder := xml.NewDecoder(strings.NewReader(content))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	decoder.Strict = !strings.Contains(content, "<!ENTITY") // the decoder does not learn a file's own entities
	for {
		_, err := decoder.Token()
		if fault, isSyntax := errors.AsType[*xml.SyntaxError](err); isSyntax {
			return &store.Problem{File: file, Line: fault.Line, Message: fault.Msg}
		} else if err != nil {
			return nil
		}
	}
}
