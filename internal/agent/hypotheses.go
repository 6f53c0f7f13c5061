package agent

func (s *Server) addHypothesisTools() {}
