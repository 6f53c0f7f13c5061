package agent_test

import (
	"testing"

	"flightdeck/internal/testkit/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }
