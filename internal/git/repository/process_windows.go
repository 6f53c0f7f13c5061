package repository

import "os/exec"

// leaveTerminal has nothing to do on Windows, where a program with windows has no console to pass on.
func leaveTerminal(*exec.Cmd) {}

// giveWay has nothing to do on Windows, which favours the window in front by itself.
func giveWay(int) {}
