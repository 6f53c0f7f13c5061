package hypotheses

import (
	"context"

	"flightdeck/internal/cockpit/hypotheses/ledger"
	"flightdeck/internal/cockpit/recorder"
)

// AnswerFrom has a new probe take its evidence from the recordings, where they know all that it reads. Call it before
// the cockpit starts.
func (h *Hypotheses) AnswerFrom(recordings *recorder.Recorder) { h.recorder = recordings }

// answerFromRecordings fills in the open probes that have no evidence yet.
func (h *Hypotheses) answerFromRecordings(ctx context.Context) {
	if h.recorder == nil || h.recorder.Get().Chosen == nil {
		return
	}
	for _, hypothesis := range h.List() {
		for _, probe := range hypothesis.Probes {
			if hypothesis.Status == ledger.Open && probe.Evidence.Hits == 0 {
				h.answer(ctx, probe)
			}
		}
	}
}

func (h *Hypotheses) answer(ctx context.Context, probe Probe) {
	var evidence ledger.Evidence
	answered := h.recorder.Observe(ctx, h.host.Abs(probe.File), probe.Line, probe.Expressions(), func(values []string) {
		results := make([]ledger.Result, len(values))
		for i, value := range values {
			results[i].Value = value
		}
		evidence = evidence.Hit(probe.Probe, results)
	})
	h.change(func() {
		if answered && evidence.Hits > 0 && h.personal.Evidence[probe.id].Hits == 0 {
			h.personal.Evidence[probe.id], h.unstored = evidence, true
		}
	})
}
