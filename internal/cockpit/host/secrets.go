package host

import "flightdeck/internal/secret"

// Secrets says whether passwords, keys and tokens are shown, in the windows and to agents alike.
type Secrets struct {
	// Revealed is off at every start, and only the person can switch it on.
	Revealed *Topic[bool]

	revealed Publisher[bool]
}

func newSecrets(commands *Commands) *Secrets {
	s := &Secrets{}
	s.Revealed = &s.revealed.Topic
	DeclareImmediate(commands, "secrets.reveal", "Services: Reveal or Mask Secrets", func() {
		s.revealed.Update(func(revealed bool) bool { return !revealed })
	})
	return s
}

// Veil masks what is about to be shown, unless the person has revealed secrets.
func (s *Secrets) Veil() secret.Veil { return secret.Veil{Lifted: s.Revealed.Get()} }
