package agent

func (s *Server) addDebugTools() {}

// state is the debugger's state, which every result carries.
func (s *Server) state() string { return "idle" }

// nextActions lists the tools that are of use in a state.
func nextActions(string) []string { return []string{"debug_launch"} }
