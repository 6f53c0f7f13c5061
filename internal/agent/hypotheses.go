package agent

import (
	"context"
	"fmt"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/hypotheses"
)

func (s *Server) addHypothesisTools() {
	add(s, tool[none]{
		name: "list_hypotheses", access: reads, run: s.listHypotheses,
		description: "The debugging hypotheses, each with its evidence: how often its probes were reached (hits), " +
			"how often their condition held (matches), and sample values. Counts cover all runs; last_run has the latest alone.",
	})
	add(s, tool[addHypothesisArguments]{
		name: "add_hypothesis", access: changes, run: s.addHypothesis,
		description: "Records a guess at a bug's cause, which the person sees. While it is open, every debug run evaluates its probes " +
			"without stopping or touching the source. Add rival hypotheses, run once, and compare their evidence.",
	})
	add(s, tool[updateHypothesisArguments]{
		name: "update_hypothesis", access: changes, idempotent: true, run: s.updateHypothesis,
		enums:       map[string][]string{"status": {string(hypotheses.Open), string(hypotheses.Rejected), string(hypotheses.Confirmed)}},
		description: "Gives a verdict, or changes a hypothesis's text or probes. What is left out stays. A changed probe starts with no evidence.",
	})
	add(s, tool[hypothesisArguments]{
		name: "remove_hypothesis", access: destroys, run: s.removeHypothesis,
		description: "Deletes a hypothesis and its evidence. To keep it as a record, reject it instead.",
	})
}

func (s *Server) listHypotheses(context.Context, *call, none) (reply, error) {
	if err := s.c.Hypotheses.Reload(); err != nil {
		return reply{}, err
	}
	list := s.c.Hypotheses.List()
	return reply{
		message: fmt.Sprintf("Hypotheses: %d.", len(list)), data: map[string]any{"hypotheses": list},
		next: []string{"add_hypothesis", "update_hypothesis", "debug_launch"},
	}, nil
}

type addHypothesisArguments struct {
	Text   string             `json:"text" jsonschema:"the guess, in a sentence"`
	Probes []hypotheses.Probe `json:"probes,omitempty" jsonschema:"places at which it can be tested"`
}

func (s *Server) addHypothesis(ctx context.Context, _ *call, in addHypothesisArguments) (reply, error) {
	if err := s.checkProbes(in.Probes); err != nil {
		return reply{}, err
	}
	id, err := s.c.Hypotheses.Add(in.Text, in.Probes)
	if err != nil {
		return reply{}, err
	}
	return s.hypothesisReply(ctx, id), nil
}

type updateHypothesisArguments struct {
	ID     string              `json:"id" jsonschema:"from list_hypotheses"`
	Text   *string             `json:"text,omitempty" jsonschema:"the new text"`
	Status *hypotheses.Status  `json:"status,omitempty" jsonschema:"probes run only while it is open"`
	Probes *[]hypotheses.Probe `json:"probes,omitempty" jsonschema:"replaces all its probes"`
}

func (s *Server) updateHypothesis(ctx context.Context, _ *call, in updateHypothesisArguments) (reply, error) {
	if in.Probes != nil {
		if err := s.checkProbes(*in.Probes); err != nil {
			return reply{}, err
		}
	}
	if err := s.c.Hypotheses.Change(in.ID, hypotheses.Change{Text: in.Text, Status: in.Status, Probes: in.Probes}); err != nil {
		return reply{}, err
	}
	return s.hypothesisReply(ctx, in.ID), nil
}

type hypothesisArguments struct {
	ID string `json:"id" jsonschema:"from list_hypotheses"`
}

func (s *Server) removeHypothesis(_ context.Context, _ *call, in hypothesisArguments) (reply, error) {
	if err := s.c.Hypotheses.Remove(in.ID); err != nil {
		return reply{}, err
	}
	return reply{
		message: fmt.Sprintf("Hypothesis %s is removed.", in.ID), next: []string{"list_hypotheses"},
		data: map[string]any{"hypotheses": s.c.Hypotheses.List()},
	}, nil
}

// checkProbes refuses paths that the agent may not name, and makes the others
// relative, so that the file works in every clone.
func (s *Server) checkProbes(probes []hypotheses.Probe) error {
	for i, probe := range probes {
		if probe.File == "" {
			return cockpit.Fail("invalid_arguments", "a probe needs a file")
		}
		file, err := s.c.Agents.Path(probe.File)
		if err != nil {
			return err
		}
		probes[i].File = s.c.Rel(file)
	}
	return nil
}

func (s *Server) hypothesisReply(ctx context.Context, id string) reply {
	_ = s.c.Debug.Sync(ctx) // a running program has the probes before the agent's next move
	hypothesis := s.c.Hypotheses.Find(id)
	message := fmt.Sprintf("Hypothesis %s is %s.", id, hypothesis.Status)
	for _, probe := range hypothesis.Probes {
		if _, err := s.c.Documents.Read(probe.File); err != nil {
			message += fmt.Sprintf(" Its probe cannot bind: %s.", s.explain(err))
		}
	}
	return reply{message: message, data: map[string]any{"hypothesis": hypothesis}, next: []string{"debug_launch", "wait_for_stop", "list_hypotheses"}}
}
