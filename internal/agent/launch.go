package agent

func (s *Server) addLaunchTools() {}
