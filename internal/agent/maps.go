package agent

func (s *Server) addMapTools() {}
