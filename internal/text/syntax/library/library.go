// Package library colours the languages for which we have no lexer of our own.
package library

import (
	"context"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"

	"flightdeck/internal/text/syntax"
)

// kinds is searched for a token's own type, then for its subcategory, and then for its category.
var kinds = map[chroma.TokenType]syntax.Kind{
	chroma.Keyword: syntax.Keyword, chroma.OperatorWord: syntax.Keyword, chroma.NameTag: syntax.Keyword,
	chroma.GenericHeading: syntax.Keyword, chroma.GenericSubheading: syntax.Keyword, chroma.GenericStrong: syntax.Type,
	chroma.GenericEmph: syntax.Type, chroma.NameClass: syntax.Type, chroma.NameAttribute: syntax.Property,
	chroma.NameProperty: syntax.Property, chroma.NameVariable: syntax.Property, chroma.NameFunction: syntax.Function,
	chroma.NameBuiltin: syntax.Function, chroma.NameDecorator: syntax.Function, chroma.LiteralString: syntax.String,
	chroma.LiteralNumber: syntax.Number, chroma.Comment: syntax.Comment,
}

// Tokens gives the tokens of a text that overlap a range of it. Their offsets count from the start of the text, which is
// lexed from there, so this is work for the background.
func Tokens(ctx context.Context, language *syntax.Language, content string, from, to int) ([]syntax.Token, error) {
	next, err := lexers.Get(language.Library).Tokenise(&chroma.TokeniseOptions{State: "root"}, content)
	var tokens []syntax.Token
	for start := 0; err == nil && start < to; err = ctx.Err() {
		token := next()
		if token == chroma.EOF {
			break
		}
		end := min(start+len(token.Value), len(content))
		for _, class := range []chroma.TokenType{token.Type, token.Type.SubCategory(), token.Type.Category()} {
			if kind, known := kinds[class]; known && end > max(from, start) {
				tokens = append(tokens, syntax.Token{Start: start, End: end, Kind: kind})
				break
			}
		}
		start = end
	}
	return tokens, err
}
