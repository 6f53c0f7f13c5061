package agent_test

import (
	"testing"

	"flightdeck/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }
