package agent

func (s *Server) addPrompts() {}
