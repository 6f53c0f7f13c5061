package languageview

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"flightdeck/internal/text"
	"flightdeck/manager/roslyn"
	"flightdeck/ui"
	"flightdeck/ui/editor"
)

// signatureDelay turns a burst of keys into one request to Roslyn.
const signatureDelay = 80 * time.Millisecond

// signatureHelp shows the parameters of the call that is being typed.
type signatureHelp struct {
	card
	request ui.Request
	wanted  bool
	help    roslyn.SignatureHelp
	chosen  string // the overload that the person stepped to
}

func newSignatureHelp(v *assistant) *signatureHelp { return &signatureHelp{card: card{owner: v}} }

func (s *signatureHelp) commands() []ui.Command {
	showing := func() bool { return s.object != nil && s.owner.editors.Typing() }
	overloaded := func() bool { return showing() && len(s.help.Signatures) > 1 }
	return []ui.Command{
		{
			ID: "code.signature", Title: "Code: Show Parameters", Keys: []string{"Ctrl+Shift+Space"},
			Run: s.owner.onCode(func(*editor.View) { s.ask() }),
		},
		{
			ID: "code.closeSignature", Title: "Code: Close Parameters", Keys: []string{"Escape"}, Hidden: true,
			When: showing, Run: s.dismiss,
		},
		{
			ID: "code.nextOverload", Title: "Code: Next Overload", Keys: []string{"Alt+Down"}, Hidden: true,
			When: overloaded, Run: func() { s.step(1) },
		},
		{
			ID: "code.previousOverload", Title: "Code: Previous Overload", Keys: []string{"Alt+Up"}, Hidden: true,
			When: overloaded, Run: func() { s.step(-1) },
		},
	}
}

func (s *signatureHelp) dismiss() {
	s.request.Cancel()
	s.wanted, s.chosen = false, ""
	s.hide()
}

func (s *signatureHelp) typed(r rune) {
	if view := s.owner.editors.Active().View(); (r == '(' || r == ',') && s.owner.assisted(view) &&
		!view.State().InProse(view.State().Primary().Caret) {
		s.ask()
	}
}

func (s *signatureHelp) moved() {
	if s.wanted {
		s.ask()
	}
}

func (s *signatureHelp) ask() {
	s.wanted = true
	at := caretOf(s.owner.editors.Active().View())
	ui.LoadAfter(s.owner.Surface, &s.request, signatureDelay, func(ctx context.Context) (roslyn.SignatureHelp, error) {
		return s.owner.analysis.SignatureHelp(ctx, at)
	}, func(help roslyn.SignatureHelp, _ error) {
		if len(help.Signatures) == 0 {
			s.dismiss()
			return
		}
		if i := slices.IndexFunc(help.Signatures, func(o roslyn.Signature) bool { return o.Label == s.chosen }); i >= 0 {
			help.Active = i
		}
		s.help = help
		s.draw()
	})
}

func (s *signatureHelp) step(by int) {
	if count := len(s.help.Signatures); s.object != nil {
		s.help.Active = (s.help.Active + by + count) % count
		s.chosen = s.help.Signatures[s.help.Active].Label
		s.draw()
	}
}

func (s *signatureHelp) draw() {
	pane, width := s.owner.editors.Active(), s.owner.textWidth()
	signature := s.help.Signatures[min(max(s.help.Active, 0), len(s.help.Signatures)-1)]
	marked, prose := activeParameter(signature)
	rows := slices.Concat(codeLines(signature.Label, marked, width), proseLines(prose, ui.Ink, width))
	if count := len(s.help.Signatures); count > 1 {
		hint := fmt.Sprintf("%d of %d overloads; %s shows the next", s.help.Active+1, count,
			s.owner.Commands.Key("code.nextOverload"))
		rows = append(rows, proseLines(hint, ui.Muted, width)...)
	}
	state := pane.View().State()
	s.show(ui.Column(2, rows...), pane, state.Text.IndentEnd(state.Text.LineAt(state.Primary().Caret)))
}

// activeParameter finds the parameter in the signature's label, and what to say about it.
func activeParameter(signature roslyn.Signature) (marked text.Selection, prose string) {
	at := max(strings.IndexAny(signature.Label, "(["), 0)
	for i, parameter := range signature.Parameters {
		found := strings.Index(signature.Label[at:], parameter.Label)
		if found < 0 {
			break
		}
		at += found + len(parameter.Label)
		if i == signature.ActiveParameter {
			marked, prose = text.Selection{Anchor: at - len(parameter.Label), Caret: at}, parameter.Documentation
		}
	}
	if prose == "" {
		prose, _, _ = strings.Cut(signature.Documentation, "\n")
	}
	return marked, prose
}
