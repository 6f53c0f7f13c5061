package atspi

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"flightdeck/internal/uiauto"
)

// Do implements uiauto.Node.
func (n *node) Do(ctx context.Context, action uiauto.Action) error {
	k, err := n.identify(ctx)
	switch {
	case err != nil:
		return err
	case action == uiauto.Focus && k.has("Component"):
		return n.focus(ctx, k)
	case action == uiauto.Reveal && k.has("Component"):
		return n.reveal(ctx, k)
	case action == uiauto.Invoke && k.role == rolePageTab && !n.app.avalonia:
		return n.selectInParent(ctx)
	case action == uiauto.Invoke && k.has("Action"):
		return n.perform(ctx, "click", "press", "activate", "jump", "toggle", "select")
	case action == uiauto.Toggle && k.has("Action"):
		return n.perform(ctx, "toggle", "click", "press")
	}
	return uiauto.ErrUnsupported
}

func (n *node) focus(ctx context.Context, k *kind) error {
	state, err := n.states(ctx)
	if err != nil || state.any(stateFocused) {
		return err
	} else if n.app.avalonia && !state.any(stateFocusable) { // it answers that it has taken the focus all the same
		return uiauto.ErrUnsupported
	} else if err := tell(ctx, n.object, "Component.GrabFocus"); err != nil || !k.has("EditableText") ||
		state.any(stateMultiLine) {
		return err
	}
	// A field selects its text when it gets the focus, so the first key would erase that text.
	length, err := property[int32](ctx, n.object, "Text", "CharacterCount")
	if err == nil {
		err = tell(ctx, n.object, "Text.SetCaretOffset", length)
	}
	return optional(err)
}

// findAction gives the index of the first of these actions that the object has, or -1.
func (n *node) findAction(ctx context.Context, wanted ...string) (int, error) {
	count, err := property[int32](ctx, n.object, "Action", "NActions")
	names := make([]string, max(0, count))
	for i := 0; i < len(names) && err == nil; i++ {
		names[i], err = ask[string](ctx, n.object, "Action.GetName", int32(i))
	}
	for _, want := range wanted {
		if i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, want) }); i >= 0 {
			return i, err
		}
	}
	return -1, err
}

func (n *node) perform(ctx context.Context, wanted ...string) error {
	index, err := n.findAction(ctx, wanted...)
	if err != nil || index < 0 {
		return cmp.Or(err, uiauto.ErrUnsupported)
	}
	// A click is used, because calling the action could block our only connection.
	if n.app.gtk3 && n.app.lines.address == "" {
		if state, err := n.states(ctx); err != nil || state.any(stateShowing) {
			return cmp.Or(err, uiauto.ErrUnsupported)
		}
	}
	if err := tell(ctx, n.object, "Action.DoAction", int32(index)); err != nil {
		return err
	}
	_, err = n.states(ctx) // the action is answered before its handler runs, but this request is answered after it
	if uiauto.Is(err, uiauto.CodeNotResponding) {
		return nil
	}
	return optional(err)
}

func (n *node) selectInParent(ctx context.Context) error {
	parent, parentErr := n.parent(ctx)
	index, err := ask[int32](ctx, n.object, "Accessible.GetIndexInParent")
	err = cmp.Or(parentErr, err)
	if err != nil {
		return err
	}
	return tell(ctx, parent, "Selection.SelectChild", index)
}
