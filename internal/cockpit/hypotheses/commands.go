package hypotheses

import (
	"context"
	"fmt"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/hypotheses/ledger"
)

func (h *Hypotheses) declareCommands() {
	host.Declare(h.host.Commands, host.Command[host.NoArguments]{
		Tool: "list_hypotheses", Family: host.FamilyHypotheses, Access: host.Reads, Run: h.listHypotheses,
		Description: "The debugging hypotheses, each with its evidence: how often its probes were reached (hits), " +
			"how often their condition held (matches), and sample values. Counts cover all runs; last_run has the latest alone.",
	})
	host.Declare(h.host.Commands, host.Command[AddArguments]{
		ID: "hypothesis.add", Title: "Hypotheses: New Hypothesis", Keys: []string{"Ctrl+Alt+H"},
		Tool: "add_hypothesis", Family: host.FamilyHypotheses, Access: host.Changes, Run: h.addHypothesis,
		Description: "Records a guess at a bug's cause, which the person sees. While it is open, " +
			"every debug run evaluates its probes without stopping or touching the source. Add rival hypotheses, " +
			"run once, and compare their evidence.",
	})
	host.Declare(h.host.Commands, host.Command[UpdateArguments]{
		Tool: "update_hypothesis", Family: host.FamilyHypotheses, Access: host.Changes, Idempotent: true, Run: h.updateHypothesis,
		Enums: map[string][]string{"status": {string(ledger.Open), string(ledger.Rejected), string(ledger.Confirmed)}},
		Description: "Gives a verdict, or changes a hypothesis's text or probes. What is left out stays. " +
			"A changed probe starts with no evidence.",
	})
	host.Declare(h.host.Commands, host.Command[RemoveArguments]{
		Tool: "remove_hypothesis", Family: host.FamilyHypotheses, Access: host.Destroys, Run: h.removeHypothesis,
		Description: "Deletes a hypothesis and its evidence. To keep it as a record, reject it instead.",
	})
}

func (h *Hypotheses) listHypotheses(context.Context, host.Call, host.NoArguments) (host.Result, error) {
	if err := h.Reload(); err != nil {
		return host.Result{}, err
	}
	list := h.List()
	return host.Result{
		Message: fmt.Sprintf("Hypotheses: %d.", len(list)), Data: host.Object{"hypotheses": list},
		Next: []string{"add_hypothesis", "update_hypothesis", "debug_launch"},
	}, nil
}

// AddArguments describe a new hypothesis.
type AddArguments struct {
	Text   string         `json:"text" jsonschema:"the guess, in a sentence"`
	Probes []ledger.Probe `json:"probes,omitempty" jsonschema:"places at which it can be tested"`
}

func (h *Hypotheses) addHypothesis(ctx context.Context, call host.Call, in AddArguments) (host.Result, error) {
	if err := h.checkProbes(call, in.Probes); err != nil {
		return host.Result{}, err
	}
	id, err := h.Add(in.Text, in.Probes)
	if err != nil {
		return host.Result{}, err
	}
	return h.hypothesisReply(ctx, id), nil
}

// UpdateArguments name a hypothesis, and say what changes in it.
type UpdateArguments struct {
	ID     string          `json:"id" jsonschema:"from list_hypotheses"`
	Text   *string         `json:"text,omitempty" jsonschema:"the new text"`
	Status *ledger.Status  `json:"status,omitempty" jsonschema:"probes run only while it is open"`
	Probes *[]ledger.Probe `json:"probes,omitempty" jsonschema:"replaces all its probes"`
}

func (h *Hypotheses) updateHypothesis(ctx context.Context, call host.Call, in UpdateArguments) (host.Result, error) {
	if in.Probes != nil {
		if err := h.checkProbes(call, *in.Probes); err != nil {
			return host.Result{}, err
		}
	}
	if err := h.Change(in.ID, ledger.Change{Text: in.Text, Status: in.Status, Probes: in.Probes}); err != nil {
		return host.Result{}, err
	}
	return h.hypothesisReply(ctx, in.ID), nil
}

// RemoveArguments name a hypothesis to delete.
type RemoveArguments struct {
	ID string `json:"id" jsonschema:"from list_hypotheses"`
}

func (h *Hypotheses) removeHypothesis(_ context.Context, _ host.Call, in RemoveArguments) (host.Result, error) {
	if err := h.Remove(in.ID); err != nil {
		return host.Result{}, err
	}
	return host.Result{
		Message: fmt.Sprintf("Hypothesis %s is removed.", in.ID), Next: []string{"list_hypotheses"},
		Data: host.Object{"hypotheses": h.List()},
	}, nil
}

// checkProbes refuses paths that the agent may not name, and makes the others
// relative, so that the file works in every clone.
func (h *Hypotheses) checkProbes(call host.Call, probes []ledger.Probe) error {
	for i, probe := range probes {
		if probe.File == "" {
			return host.Fail(host.CodeInvalidArgument, "a probe needs a file")
		}
		file, err := call.Path(probe.File)
		if err != nil {
			return err
		}
		probes[i].File = h.host.Rel(file)
	}
	return nil
}

func (h *Hypotheses) hypothesisReply(ctx context.Context, id string) host.Result {
	_ = h.debugger.Sync(ctx) // so that a running program has the probes before the agent's next call
	hypothesis := h.Find(id)
	message := fmt.Sprintf("Hypothesis %s is %s.", id, hypothesis.Status)
	for _, probe := range hypothesis.Probes {
		if _, err := h.documents.Read(probe.File); err != nil {
			message += fmt.Sprintf(" Its probe cannot bind: %s.", h.host.Relative(err.Error()))
		}
	}
	return host.Result{
		Message: message, Data: host.Object{"hypothesis": hypothesis}, Next: []string{
			"debug_launch", "wait_for_stop", "list_hypotheses",
		},
	}
}
