package netcoredbgmcp

import (
	"context"
	"embed"
	"slices"
	"strings"
	"text/template"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

//go:embed prompts/*.md
var promptFiles embed.FS

func (s *Layer) addPrompts() {
	symptom := &mcp.PromptArgument{Name: "symptom", Description: "an exception type, or what goes wrong", Required: true}
	problem := &mcp.PromptArgument{Name: "problem", Description: "what happens, and what should", Required: true}
	for _, prompt := range []*mcp.Prompt{
		{Name: "debug", Description: "How to debug in Flightdeck, state by state"},
		{Name: "debug-gui", Description: "Debugging a program that has windows"},
		{Name: "debug-exception", Description: "From an exception to its cause"},
		{Name: "debug-backwards", Description: "From a wrong value to its cause, in one recorded run"},
		{Name: "debug-visual", Description: "When a window shows the wrong thing"},
		{Name: "debug-mistakes", Description: "Common mistakes, and what to do instead"},
		{Name: "investigate", Description: "A plan that suits a symptom", Arguments: []*mcp.PromptArgument{symptom}},
		{
			Name: "debug-scenario", Description: "The calls to make for a problem, in order",
			Arguments: []*mcp.PromptArgument{problem},
		},
	} {
		s.mcp.AddPrompt(prompt, func(_ context.Context, request *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
			return renderPrompt(prompt, request.Params.Arguments)
		})
	}
}

// promptInput is what a prompt's template sees.
type promptInput struct{ Argument string }

// Mentions reports whether the argument holds any of these lower-case words.
func (p promptInput) Mentions(words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(strings.ToLower(p.Argument), word) })
}

func renderPrompt(prompt *mcp.Prompt, arguments map[string]string) (*mcp.GetPromptResult, error) {
	var input promptInput
	for _, argument := range prompt.Arguments {
		input.Argument = arguments[argument.Name]
		if input.Argument == "" {
			return nil, &jsonrpc.Error{
				Code: jsonrpc.CodeInvalidParams, Message: prompt.Name + " needs the argument " + argument.Name,
			}
		}
	}
	source, err := template.ParseFS(promptFiles, "prompts/"+prompt.Name+".md")
	if err != nil {
		return nil, err
	}
	var text strings.Builder
	if err := source.Execute(&text, input); err != nil {
		return nil, err
	}
	message := &mcp.PromptMessage{Role: "user", Content: &mcp.TextContent{Text: text.String()}}
	return &mcp.GetPromptResult{Description: prompt.Description, Messages: []*mcp.PromptMessage{message}}, nil
}
