package host_test

import (
	"testing"

	"flightdeck/internal/cockpit/host"
)

func TestOnlyARefusedCommandBringsTheTrustQuestionToTheFront(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	h := host.New(t.TempDir(), false, true)
	defer h.Close()
	h.Alerts.Inform("Saved.")
	refusal := h.Trust.Require()
	if alerts := h.Alerts.Get(); refusal == nil || alerts[0].Text != "Saved." {
		t.Errorf("after background work was refused with %v, the alerts are %+v", refusal, alerts)
	}
	h.Alerts.Notify(refusal)
	if alerts := h.Alerts.Get(); len(alerts[0].Choices) == 0 {
		t.Errorf("after a command was refused, the alerts are %+v", alerts)
	}
}
